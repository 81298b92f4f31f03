# Sizes and clock: platform_config/Ascend910_9381.ini of CANN 8.1.RC1.
format: 1
family: A3
vector_cores: 48
cube_cores: 24
l2_bytes: 201326592
clock_mhz: 1800
timing:
  # Taken from the 910B2.
  hbm_gb_per_s: {value: 1330, basis: guess, range: [1270, 1500]}
  l2_gb_per_s: {value: 5200, basis: guess, range: [4300, 6000]}
