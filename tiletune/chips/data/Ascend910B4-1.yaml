# Sizes and clock: platform_config/Ascend910B4-1.ini of CANN 8.1.RC1.
format: 1
family: A2
vector_cores: 40
cube_cores: 20
l2_bytes: 176160768
clock_mhz: 1650  # as msprof shows it; the file says 1500
timing:
  # Taken from the 910B4, which has the same clock.
  hbm_gb_per_s: {value: 950, basis: guess}
  l2_gb_per_s: {value: 3200, basis: guess}
