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
    blockDim: 36
    dim1Len: 4096
    dim2Len: 32
    dim3Len: 128
    dim3LenAlign: 128
    tasksPerCore: 113
    tailCore: 28
    subMode: 0
    dim1OnceMax: 3
    dim2OnceMax: 32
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
    time_us: 30.0132
    stock_time_us: 30.8556
    fingerprints:
      kernel: 72f3a82f1148
      chip: c460dd183a78
      timing: 744fa7e4acaa
    searched: 7fabac1d44d0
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
    time_us: 3.0741
    stock_time_us: 5.6786
    fingerprints:
      kernel: 72f3a82f1148
      chip: c460dd183a78
      timing: 744fa7e4acaa
    searched: 5f2329dff0de
- name: bert-keys
  op: transpose
  chip: Ascend910B2
  cache: cold
  dtype: float16
  shape: [384, 128, 64]
  perm: [0, 2, 1]
  tiling:
    tilingKey: 20
    blockDim: 26
    dim1Len: 0
    dim2Len: 0
    dim3Len: 0
    dim3LenAlign: 0
    tasksPerCore: 14
    tailCore: 0
    subMode: 0
    dim1OnceMax: 0
    dim2OnceMax: 0
    doubleBuffer: 2
    tasksTail: 20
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
    time_us: 11.3172
    stock_time_us: 12.6196
    fingerprints:
      kernel: 72f3a82f1148
      chip: c460dd183a78
      timing: 744fa7e4acaa
    searched: 2408b53444f8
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
    time_us: 13.4055
    stock_time_us: 21.8094
    fingerprints:
      kernel: 72f3a82f1148
      chip: c460dd183a78
      timing: 744fa7e4acaa
    searched: 04c0dbb63ee4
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
    dim1OnceMax: 79
    dim2OnceMax: 16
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
    time_us: 48.1596
    stock_time_us: 104.0667
    fingerprints:
      kernel: 72f3a82f1148
      chip: c460dd183a78
      timing: 744fa7e4acaa
    searched: d605f66983c4
- name: swin-heads
  op: transpose
  chip: Ascend910B2
  cache: cold
  dtype: bfloat16
  shape: [2048, 49, 3, 32]
  perm: [0, 2, 1, 3]
  tiling:
    tilingKey: 221
    blockDim: 43
    dim1Len: 49
    dim2Len: 3
    dim3Len: 32
    dim3LenAlign: 32
    tasksPerCore: 47
    tailCore: 27
    subMode: 0
    dim1OnceMax: 49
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
    time_us: 22.1054
    stock_time_us: 22.1428
    fingerprints:
      kernel: 72f3a82f1148
      chip: c460dd183a78
      timing: 744fa7e4acaa
    searched: e524e06ad403
