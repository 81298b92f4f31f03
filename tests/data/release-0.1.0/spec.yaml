op: elementwise
function: add
dtype: float16
shape: [65536]
chip:
  base: Ascend910B4
  timing:
    triton_launch_us: {value: 1.4, basis: measured}
    launch_per_core_us: {value: 0.07, basis: measured}
