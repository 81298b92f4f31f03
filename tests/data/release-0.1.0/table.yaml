format: 1
cases:
- name: elementwise-float16-65536-add
  op: elementwise
  chip:
    base: Ascend910B4
    timing:
      launch_per_core_us:
        value: 0.07
        basis: measured
      triton_launch_us:
        value: 1.4
        basis: measured
  cache: cold
  dtype: float16
  shape: [65536]
  function: add
  tiling:
    blockDim: 16
    tileLength: 4096
    bufferNum: 2
  result:
    ok: true
    checked: full
    time_us: 3.6522
    stock_time_us: 3.6522
    measured_us: 4.5
    measurements:
    - tiling:
        blockDim: 16
        tileLength: 4096
        bufferNum: 2
      measured_us: 4.5
    - tiling:
        blockDim: 14
        tileLength: 2432
        bufferNum: 2
      measured_us: 4.5
    - tiling:
        blockDim: 17
        tileLength: 4096
        bufferNum: 2
      measured_us: 4.5
    fingerprints:
      kernel: 8aa036e96022
      chip: 4f52044854a3
      timing: 744fa7e4acaa
    searched: f4f1206e86c6
