# Sizes and clock: platform_config/Ascend910B1.ini of CANN 8.1.RC1.
format: 1
family: A2
vector_cores: 48
cube_cores: 24
l2_bytes: 201326592
clock_mhz: 1850
timing:
  # The vendor's data_copy sample streams at these rates.
  hbm_gb_per_s: {value: 1480, basis: measured}
  l2_gb_per_s: {value: 5200, basis: measured, range: [5000, 6000]}
