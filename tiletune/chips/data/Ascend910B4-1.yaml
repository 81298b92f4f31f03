# Sizes and clock: platform_config/Ascend910B4-1.ini of CANN 8.1.RC1.
format: 1
family: A2
vector_cores: 40
cube_cores: 20
l2_bytes: 176160768
clock_mhz: 1650  # as msprof shows it; the file says 1500
timing:
  # Published streams read at 850 GB/s, and move 1080 in all. Warm ones run freely at 3600.
  hbm_gb_per_s: {value: 950, basis: measured, range: [850, 1100]}
  l2_gb_per_s: {value: 5000, basis: guess, range: [3600, 6000]}
