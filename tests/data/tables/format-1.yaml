# Written by the first release. Every later one must open it, so never write it again.
format: 1
cases:
- name: matrices
  op: transpose
  chip: Ascend910B2
  cache: cold
  dtype: float16
  shape: [1, 30, 68]
  perm: [0, 2, 1]
  tiling:
    tilingKey: 20
    blockDim: 1
    dim1Len: 0
    dim2Len: 0
    dim3Len: 0
    dim3LenAlign: 0
    tasksPerCore: 0
    tailCore: 0
    subMode: 0
    dim1OnceMax: 0
    dim2OnceMax: 0
    doubleBuffer: 2
    tasksTail: 1
    inputH: 30
    inputW: 68
    inputH16Align: 32
    inputWAlign: 80
    hOnce: 256
    tasksOnceMax: 8
    transLoop: 1
    repeatH: 2
  result:
    ok: true
    checked: full
    time_us: 4.061
    stock_time_us: 4.061
    fingerprints:
      kernel: 5265ffdf318b
      chip: b280ab3da0a5
      timing: 37ffd0d42c69
    searched: 9a9e06dd62b5
- name: heads
  op: transpose
  chip:
    base: Ascend910B4
    vector_cores: 32
  cache: warm
  dtype: float32
  shape: [64, 8, 128]
  perm: [1, 0, 2]
  tiling:
    tilingKey: 141
    blockDim: 6
    dim1Len: 64
    dim2Len: 8
    dim3Len: 128
    dim3LenAlign: 128
    tasksPerCore: 10
    tailCore: 4
    subMode: 0
    dim1OnceMax: 4
    dim2OnceMax: 8
    doubleBuffer: 2
    tasksTail: 0
    inputH: 0
    inputW: 0
    inputH16Align: 0
    inputWAlign: 0
    hOnce: 0
    tasksOnceMax: 0
    transLoop: 0
    repeatH: 0
  result:
    ok: true
    checked: full
    time_us: 3.3136
    stock_time_us: 5.6421
    fingerprints:
      kernel: 5265ffdf318b
      chip: 1d725fe2ef03
      timing: 37ffd0d42c69
    searched: 3e13d9993162
- name: '1.10'
  op: elementwise
  chip: Ascend910B2
  cache: cold
  dtype: bfloat16
  shape: [8, 4096]
  function: add
  tiling:
    blockDim: 5
    tileLength: 3328
    bufferNum: 2
  result:
    ok: true
    checked: full
    time_us: 3.1366
    stock_time_us: 3.2762
    fingerprints:
      kernel: 8aa036e96022
      chip: b280ab3da0a5
      timing: 37ffd0d42c69
    searched: 6e448112bcc8
