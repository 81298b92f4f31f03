# What the Atlas A2 and A3 parts share. Each part's own file adds to this.
# A constant is `measured` if it was read off, or fitted to, published runs on real parts; `vendor`
# if it comes from the vendor's documents or models; and a `guess` if the data hardly shows it.
# Each guess has a `range`, and so does each constant on which the sources disagree.
format: 1
ub_bytes: 196608
ub_reported_bytes: 196352  # what the platform query tells the host
l1_bytes: 524288
timing:
  # Launch
  # One author's operators; another's start as fast as a direct launch
  launch_us: {value: 2.02, basis: measured, range: [1.1, 2.3]}
  launch_per_core_us: {value: 0.115, basis: measured, range: [0.044, 0.125]}
  launch_free_cores: {value: 4, basis: measured}
  launch_per_tiling_kib_us: {value: 1.01, basis: measured}
  launch_per_core_tiling_kib_us: {value: 0.0181, basis: measured, range: [0, 0.03]}
  direct_launch_us: {value: 0.685, basis: measured}
  direct_launch_per_core_us: {value: 0.0438, basis: measured}
  direct_entry_us: {value: 0.428, basis: measured, range: [0.3, 0.8]}
  wave_us: {value: 0.353, basis: guess, range: [0.2, 1]}
  sync_all_us: {value: 0.717, basis: guess, range: [0.5, 2]}

  # Transfers of one core
  hbm_load_latency_ns: {value: 197, basis: measured}
  l2_load_latency_ns: {value: 68.7, basis: measured, range: [50, 110]}
  store_latency_ns: {value: 139, basis: measured}
  hbm_load_gb_per_s: {value: 91, basis: measured}
  l2_load_bytes_per_cycle: {value: 78.4, basis: measured, range: [64, 110]}
  store_bytes_per_cycle: {value: 64, basis: measured}
  transfer_cycles: {value: 20, basis: measured}
  load_burst_ns: {value: 3.58, basis: measured}
  store_burst_ns: {value: 5.75, basis: measured}
  short_load_burst_ns: {value: 33.9, basis: measured, range: [12, 45]}
  short_store_burst_ns: {value: 50.5, basis: measured}
  unaligned_load_line_ns: {value: 38.8, basis: measured}
  unaligned_store_line_ns: {value: 14.8, basis: guess, range: [5, 35]}
  # The vendor reports up to 30% less bandwidth
  off_line_slowdown: {value: 0.0873, basis: guess, range: [0, 0.43]}
  bypass_burst_ns: {value: 5.95, basis: measured}
  lockstep_factor: {value: 1.78, basis: measured}
  atomic_latency_ns: {value: 80.3, basis: guess, range: [0, 200]}
  l1_load_bytes_per_cycle: {value: 110, basis: measured}
  l1_load_row_ns: {value: 3.1, basis: measured}

  # What the cores share
  unaligned_burst_bytes: {value: 603, basis: measured}
  # For each store to one 512 B line
  line_store_ns: {value: 51.5, basis: measured, range: [25, 60]}
  # How sharply a core's time meets that of a shared resource
  saturation_exponent: {value: 6, basis: guess, range: [3, 12]}
  # How early transfers queue for HBM
  contention_exponent: {value: 2.77, basis: guess, range: [1.8, 4]}

  # Vector unit: start-up, then cycles for each repeat
  vector_startup_cycles: {value: 22, basis: measured}
  reduce_startup_cycles: {value: 83.9, basis: measured, range: [30, 110]}
  write_conflict_cycles: {value: 0.774, basis: measured}
  # About half of a library call's arithmetic has two sources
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
  sum_32bit_cycles: {value: 3, basis: measured, range: [3, 7]}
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
  queue_call_cycles: {value: 40.1, basis: measured, range: [13, 50]}
  address_list_cycles: {value: 32, basis: guess, range: [16, 250]}
  ub_access_cycles: {value: 12.9, basis: measured}
  # Of a load after a load, a store after a store, and any store to the UB
  next_access_share: {value: 0.423, basis: measured, range: [0.38, 0.55]}
  # Pooling kernels show the least, and transposes that divide for each address the most
  gm_near_access_ns: {value: 7, basis: measured, range: [4, 16]}
  gm_far_access_ns: {value: 88.9, basis: measured}
