# What the Atlas A2 and A3 parts share. Each part's own file adds to this.
# A constant is `measured` if it was read off, or fitted to, published runs on real parts; `vendor`
# if it comes from the vendor's documents or models; and a `guess` if the data hardly shows it.
format: 1
ub_bytes: 196608
ub_reported_bytes: 196352  # what the platform query tells the host
l1_bytes: 524288
timing:
  # Launch
  launch_us: {value: 2.03, basis: measured, range: [1.1, 2.3]}
  launch_per_core_us: {value: 0.105, basis: measured, range: [0.044, 0.125]}
  launch_free_cores: {value: 4, basis: measured}
  launch_per_tiling_kib_us: {value: 1.03, basis: measured}
  launch_per_core_tiling_kib_us: {value: 0.0248, basis: measured, range: [0, 0.03]}
  direct_launch_us: {value: 0.68, basis: measured}
  direct_launch_per_core_us: {value: 0.044, basis: measured}
  direct_entry_us: {value: 0.45, basis: measured, range: [0.3, 0.8]}
  wave_us: {value: 0.565, basis: guess, range: [0.2, 1]}
  sync_all_us: {value: 0.881, basis: guess, range: [0.5, 2]}

  # Transfers of one core
  hbm_load_latency_ns: {value: 203, basis: measured}
  l2_load_latency_ns: {value: 66.5, basis: measured, range: [50, 110]}
  store_latency_ns: {value: 113, basis: measured}
  hbm_load_gb_per_s: {value: 91, basis: measured}
  l2_load_bytes_per_cycle: {value: 80.9, basis: measured, range: [64, 110]}
  store_bytes_per_cycle: {value: 64, basis: measured}
  transfer_cycles: {value: 20, basis: measured}
  load_burst_ns: {value: 3.11, basis: measured}
  store_burst_ns: {value: 5.76, basis: measured}
  short_load_burst_ns: {value: 34.3, basis: measured, range: [12, 45]}
  short_store_burst_ns: {value: 50.7, basis: measured}
  unaligned_load_line_ns: {value: 37.4, basis: measured}
  unaligned_store_line_ns: {value: 13.3, basis: guess, range: [5, 35]}
  off_line_slowdown: {value: 0.1, basis: guess, range: [0, 0.43]}
  bypass_burst_ns: {value: 5.58, basis: measured}
  lockstep_factor: {value: 1.84, basis: measured}
  atomic_latency_ns: {value: 85.3, basis: guess, range: [0, 200]}
  l1_load_bytes_per_cycle: {value: 110, basis: measured}
  l1_load_row_ns: {value: 2.93, basis: measured}

  # What the cores share
  unaligned_burst_bytes: {value: 611, basis: measured}
  line_store_ns: {value: 50, basis: measured, range: [25, 60]}
  saturation_exponent: {value: 6, basis: guess, range: [3, 12]}
  contention_exponent: {value: 2.32, basis: guess, range: [1.8, 4]}

  # Vector unit: start-up, then cycles for each repeat
  vector_startup_cycles: {value: 22, basis: measured}
  reduce_startup_cycles: {value: 77, basis: measured, range: [30, 110]}
  write_conflict_cycles: {value: 0.77, basis: measured}
  library_conflict_share: {value: 0.4, basis: guess, range: [0, 0.6]}
  vector_least_cycles: {value: 3, basis: measured}
  add_cycles: {value: 1, basis: measured}
  copy_cycles: {value: 1, basis: measured}
  cast_cycles: {value: 1, basis: vendor}
  exp_16bit_cycles: {value: 4, basis: measured}
  exp_32bit_cycles: {value: 2, basis: measured}
  div_16bit_cycles: {value: 4, basis: vendor}
  div_32bit_cycles: {value: 2, basis: vendor}
  reduce_cycles: {value: 7, basis: vendor}
  sum_32bit_cycles: {value: 3, basis: measured}
  reduce_block_16bit_cycles: {value: 7, basis: vendor}
  reduce_block_32bit_cycles: {value: 1, basis: vendor}
  gather_16bit_cycles: {value: 24, basis: vendor}
  gather_32bit_cycles: {value: 12, basis: vendor}
  gather_block_cycles: {value: 3, basis: vendor}
  sort_cycles: {value: 16, basis: vendor}  # for 32 pairs
  transpose_cycles: {value: 14, basis: measured}
  trans5hd_cycles: {value: 2, basis: vendor}
  trans5hd_conflict_cycles: {value: 1, basis: guess, range: [0.5, 1.5]}
  ub_copy_burst_cycles: {value: 1, basis: guess, range: [1, 4]}

  # Scalar unit
  issue_cycles: {value: 2, basis: measured}
  queue_call_cycles: {value: 37.7, basis: measured, range: [20, 50]}
  address_list_cycles: {value: 32, basis: guess, range: [16, 250]}
  ub_access_cycles: {value: 12.5, basis: measured}
  ub_next_access_cycles: {value: 6.3, basis: measured}
  gm_near_access_ns: {value: 8, basis: measured}
  gm_far_access_ns: {value: 88.4, basis: measured}
