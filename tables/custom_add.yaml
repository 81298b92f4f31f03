format: 1
cases:
- name: ragged
  op: custom
  chip: Ascend910B2
  cache: cold
  source: ../specs/custom_add/add_custom.cpp
  entry: add_custom
  struct:
    file: ../specs/custom_add/add_tiling.h
    name: AddTilingData
  include: []
  defines: {}
  vars:
    n: 100003
  args:
  - name: x
    dtype: float16
    shape: [n]
  - name: y
    dtype: float16
    shape: [n]
  - name: z
    dtype: float16
    shape: [n]
    output: true
  reference: ../specs/custom_add/reference.py:add
  space:
    blockDim:
      range: [1, vector_cores]
    tileLength:
      range: [16, 16384, 16]
    bufferNum:
      each: [1, 2]
  derive:
    totalLength: n
    perCore: align_up(ceil_div(n, blockDim), 16)
  time_limit: 20.0
  tiling:
    tilingKey: 0
    blockDim: 8
    totalLength: 100003
    perCore: 12512
    tileLength: 8208
    bufferNum: 2
  result:
    ok: true
    checked: full
    time_us: 3.6298
    fingerprints:
      kernel: 2f1ba642e1b8
      chip: 4c274d3d7772
      timing: be5f94f342d9
      reference: 883639a78b4b
    searched: 0e4ba47114bc
- name: large
  op: custom
  chip: Ascend910B2
  cache: cold
  source: ../specs/custom_add/add_custom.cpp
  entry: add_custom
  struct:
    file: ../specs/custom_add/add_tiling.h
    name: AddTilingData
  include: []
  defines: {}
  vars:
    n: 8 * 1024 * 1024
  args:
  - name: x
    dtype: float16
    shape: [n]
  - name: y
    dtype: float16
    shape: [n]
  - name: z
    dtype: float16
    shape: [n]
    output: true
  reference: ../specs/custom_add/reference.py:add
  space:
    blockDim:
      range: [1, vector_cores]
    tileLength:
      range: [16, 16384, 16]
    bufferNum:
      each: [1, 2]
  derive:
    totalLength: n
    perCore: align_up(ceil_div(n, blockDim), 16)
  time_limit: 20.0
  tiling:
    tilingKey: 0
    blockDim: 25
    totalLength: 8388608
    perCore: 335552
    tileLength: 8208
    bufferNum: 2
  result:
    ok: true
    checked: full
    time_us: 32.4962
    fingerprints:
      kernel: 2f1ba642e1b8
      chip: 4c274d3d7772
      timing: be5f94f342d9
      reference: 883639a78b4b
    searched: 3747d6b77ea9
