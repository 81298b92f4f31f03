format: 1
cases:
- name: residual-add
  op: elementwise
  chip: Ascend910B2
  cache: cold
  dtype: float16
  shape: [4096, 4096]
  function: add
  tiling:
    blockDim: 48
    tileLength: 8192
    bufferNum: 2
  result:
    ok: true
    checked: full
    time_us: 58.5595
    stock_time_us: 59.848
    gain_range: [1.0001, 1.1301]
    gain_rests_on: queue_call_cycles
    fingerprints:
      kernel: 6b2373350fd8
      chip: 4c274d3d7772
      timing: be5f94f342d9
    searched: 7ee5ab44732f
- name: gate-mul
  op: elementwise
  chip: Ascend910B2
  cache: cold
  dtype: bfloat16
  shape: [512, 11008]
  function: mul
  tiling:
    blockDim: 32
    tileLength: 9728
    bufferNum: 2
  result:
    ok: true
    checked: full
    time_us: 24.0756
    stock_time_us: 25.3046
    gain_range: [0.9914, 1.0797]
    gain_rests_on: launch_per_core_us
    fingerprints:
      kernel: 6b2373350fd8
      chip: 4c274d3d7772
      timing: be5f94f342d9
    searched: e1777c37167d
- name: decode-add
  op: elementwise
  chip: Ascend910B2
  cache: warm
  dtype: bfloat16
  shape: [8, 4096]
  function: add
  tiling:
    blockDim: 6
    tileLength: 5632
    bufferNum: 2
  result:
    ok: true
    checked: full
    time_us: 3.036
    stock_time_us: 3.1297
    gain_range: [0.9819, 1.0616]
    gain_rests_on: launch_per_core_us
    fingerprints:
      kernel: 6b2373350fd8
      chip: 4c274d3d7772
      timing: be5f94f342d9
    searched: eb2963de8aaa
- name: logits-exp
  op: elementwise
  chip: Ascend910B2
  cache: cold
  dtype: float32
  shape: [32, 50257]
  function: exp
  tiling:
    blockDim: 22
    tileLength: 8192
    bufferNum: 2
  result:
    ok: true
    checked: full
    time_us: 10.1076
    stock_time_us: 12.645
    gain_range: [1.0512, 1.3613]
    gain_rests_on: launch_per_core_us
    fingerprints:
      kernel: 6b2373350fd8
      chip: 4c274d3d7772
      timing: be5f94f342d9
    searched: e75f8d394c45
