format: 1
cases:
- name: llama-prefill
  op: transpose
  chip: Ascend910B2
  cache: cold
  dtype: float16
  shape: [4096, 32, 128]
  perm: [1, 0, 2]
  tiling:
    tilingKey: 121
    blockDim: 48
    dim1Len: 4096
    dim2Len: 32
    dim3Len: 128
    dim3LenAlign: 128
    tasksPerCore: 85
    tailCore: 16
    subMode: 0
    dim1OnceMax: 5
    dim2OnceMax: 38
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
    time_us: 33.6507
    stock_time_us: 33.6507
    gain_range: [1.0, 1.0]
    fingerprints:
      kernel: 66f0bceaecf4
      chip: 4c274d3d7772
      timing: be5f94f342d9
    searched: 8f23781b9390
- name: llama-decode
  op: transpose
  chip: Ascend910B2
  cache: cold
  dtype: float16
  shape: [16, 32, 128]
  perm: [1, 0, 2]
  tiling:
    tilingKey: 121
    blockDim: 4
    dim1Len: 16
    dim2Len: 32
    dim3Len: 128
    dim3LenAlign: 128
    tasksPerCore: 8
    tailCore: 0
    subMode: 1
    dim1OnceMax: 16
    dim2OnceMax: 4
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
    time_us: 3.0858
    stock_time_us: 5.9441
    gain_range: [1.1913, 2.488]
    gain_rests_on: launch_per_core_us
    fingerprints:
      kernel: 66f0bceaecf4
      chip: 4c274d3d7772
      timing: be5f94f342d9
    searched: 872fba45722a
- name: bert-keys
  op: transpose
  chip: Ascend910B2
  cache: cold
  dtype: float16
  shape: [384, 128, 64]
  perm: [0, 2, 1]
  tiling:
    tilingKey: 20
    blockDim: 48
    dim1Len: 0
    dim2Len: 0
    dim3Len: 0
    dim3LenAlign: 0
    tasksPerCore: 8
    tailCore: 0
    subMode: 0
    dim1OnceMax: 0
    dim2OnceMax: 0
    doubleBuffer: 2
    tasksTail: 0
    inputH: 128
    inputW: 64
    inputH16Align: 128
    inputWAlign: 64
    hOnce: 128
    tasksOnceMax: 2
    transLoop: 2
    repeatH: 8
  result:
    ok: true
    checked: full
    time_us: 13.2017
    stock_time_us: 13.2017
    gain_range: [1.0, 1.0]
    fingerprints:
      kernel: 66f0bceaecf4
      chip: 4c274d3d7772
      timing: be5f94f342d9
    searched: 76bf6e79a776
- name: resnet-maps
  op: transpose
  chip: Ascend910B2
  cache: cold
  dtype: float16
  shape: [16384, 7, 7]
  perm: [0, 2, 1]
  tiling:
    tilingKey: 20
    blockDim: 48
    dim1Len: 0
    dim2Len: 0
    dim3Len: 0
    dim3LenAlign: 0
    tasksPerCore: 341
    tailCore: 0
    subMode: 0
    dim1OnceMax: 0
    dim2OnceMax: 0
    doubleBuffer: 2
    tasksTail: 16
    inputH: 7
    inputW: 7
    inputH16Align: 16
    inputWAlign: 16
    hOnce: 256
    tasksOnceMax: 73
    transLoop: 2
    repeatH: 1
  result:
    ok: true
    checked: full
    time_us: 13.7346
    stock_time_us: 22.2009
    gain_range: [1.2311, 2.2028]
    gain_rests_on: trans5hd_conflict_cycles
    fingerprints:
      kernel: 66f0bceaecf4
      chip: 4c274d3d7772
      timing: be5f94f342d9
    searched: 5bcacff8cce2
- name: hd-frame
  op: transpose
  chip: Ascend910B2
  cache: cold
  dtype: float32
  shape: [1080, 1920, 3]
  perm: [1, 0, 2]
  tiling:
    tilingKey: 140
    blockDim: 48
    dim1Len: 1080
    dim2Len: 1920
    dim3Len: 3
    dim3LenAlign: 8
    tasksPerCore: 40
    tailCore: 0
    subMode: 1
    dim1OnceMax: 47
    dim2OnceMax: 31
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
    time_us: 47.5377
    stock_time_us: 103.7529
    gain_range: [1.5194, 3.1796]
    gain_rests_on: trans5hd_conflict_cycles
    fingerprints:
      kernel: 66f0bceaecf4
      chip: 4c274d3d7772
      timing: be5f94f342d9
    searched: 29b95cb2b51d
- name: swin-heads
  op: transpose
  chip: Ascend910B2
  cache: cold
  dtype: bfloat16
  shape: [2048, 49, 3, 32]
  perm: [0, 2, 1, 3]
  tiling:
    tilingKey: 221
    blockDim: 48
    dim1Len: 49
    dim2Len: 3
    dim3Len: 32
    dim3LenAlign: 32
    tasksPerCore: 42
    tailCore: 32
    subMode: 0
    dim1OnceMax: 255
    dim2OnceMax: 3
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
    time_us: 23.3692
    stock_time_us: 23.3692
    gain_range: [1.0, 1.0]
    fingerprints:
      kernel: 66f0bceaecf4
      chip: 4c274d3d7772
      timing: be5f94f342d9
    searched: f07b83b1d15b
