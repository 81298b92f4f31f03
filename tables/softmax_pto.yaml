format: 1
cases:
- name: ragged
  op: custom
  chip: Ascend910B2
  cache: cold
  source: ../specs/softmax_pto/softmax.cpp
  entry: softmax<tileRows, cols>
  include: []
  defines: {}
  vars:
    rows: 3001
    cols: 250
  args:
  - name: x
    dtype: float32
    shape: [rows, cols]
  - name: y
    dtype: float32
    shape: [rows, cols]
    output: true
  reference: ../specs/softmax_pto/reference.py:softmax
  space:
    blockDim:
      range: [1, vector_cores]
    tileRows:
      each: [8, 16, 32, 64]
  stock:
    blockDim: 8
    tileRows: 8
  derive: {}
  time_limit: 20.0
  tiling:
    tilingKey: 0
    blockDim: 32
    rows: 3001
    tileRows: 32
  result:
    ok: true
    checked: full
    time_us: 12.3445
    stock_time_us: 35.4658
    gain_range: [2.4641, 3.9338]
    gain_rests_on: unaligned_store_line_ns
    fingerprints:
      kernel: b46e50672964
      chip: 4c274d3d7772
      timing: be5f94f342d9
      reference: e8aaba3007bd
    searched: 90acc0b4ac20
