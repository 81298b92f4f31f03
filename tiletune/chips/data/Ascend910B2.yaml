# Sizes and clock: platform_config/Ascend910B2.ini of CANN 8.1.RC1.
format: 1
family: A2
vector_cores: 48
cube_cores: 24
l2_bytes: 201326592
clock_mhz: 1800
timing:
  # Taken from the 910B1.
  hbm_gb_per_s: {value: 1350, basis: guess}
  l2_gb_per_s: {value: 5400, basis: guess}
