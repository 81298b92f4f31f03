# Sizes and clock: platform_config/Ascend910_9362.ini of CANN 8.1.RC1.
format: 1
family: A3
vector_cores: 40
cube_cores: 20
l2_bytes: 176160768
clock_mhz: 1500
timing:
  # Taken from the 910B4-1, which has the same sizes.
  hbm_gb_per_s: {value: 950, basis: guess, range: [780, 1100]}
  l2_gb_per_s: {value: 4500, basis: guess, range: [3000, 6000]}
