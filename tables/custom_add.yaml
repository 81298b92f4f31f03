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
  auto_sync: true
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
    blockDim: 7
    totalLength: 100003
    perCore: 14288
    tileLength: 9440
    bufferNum: 2
  result:
    ok: true
    checked: full
    time_us: 3.499
    fingerprints:
      kernel: 0527a18745ee
      chip: c460dd183a78
      timing: 744fa7e4acaa
    searched: 25388bc7439a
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
  auto_sync: true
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
    blockDim: 35
    totalLength: 8388608
    perCore: 239680
    tileLength: 6752
    bufferNum: 2
  result:
    ok: true
    checked: full
    time_us: 29.5838
    fingerprints:
      kernel: 0527a18745ee
      chip: c460dd183a78
      timing: 744fa7e4acaa
    searched: 7d96087b6a98
