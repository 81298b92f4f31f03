# Sizes and clock: platform_config/Ascend910B4.ini of CANN 8.1.RC1.
format: 1
family: A2
vector_cores: 40
cube_cores: 20
l2_bytes: 100663296
clock_mhz: 1650  # as msprof shows it; the file says 1500
timing:
  # From published row reductions; the part behind them is inferred.
  hbm_gb_per_s: {value: 785, basis: measured}
  l2_gb_per_s: {value: 3000, basis: measured, range: [2550, 3600]}
