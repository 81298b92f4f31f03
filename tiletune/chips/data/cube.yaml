# The cube core, and the library calls that attention makes on the vector core.
format: 1
timing:
  # Cycles for each block of 16 x 16 x 16
  mmad_16bit_cycles: {value: 1, basis: vendor}
  mmad_32bit_cycles: {value: 4, basis: vendor}
  fixpipe_bytes_per_cycle: {value: 116, basis: measured}
  # A multiply: the message from the vector core, filling the cube's pipes, and the way back
  matmul_issue_cycles: {value: 200, basis: guess, range: [100, 400]}
  matmul_startup_cycles: {value: 500, basis: guess, range: [250, 1000]}
  matmul_latency_ns: {value: 430, basis: measured}

  # Cycles for each repeat of 64 values, summed over a call's passes, and the barriers between
  # them. Softmax: maximum, subtract, exp (2) and sum, then two reductions for each row.
  softmax_cycles: {value: 5, basis: guess, range: [4, 8]}
  softmax_barriers: {value: 10, basis: guess, range: [7, 14]}
  softmax_row_cycles: {value: 14, basis: vendor}
  # The same where the rows are no multiple of 8, or the columns none of 64
  ragged_softmax_cycles: {value: 7, basis: guess, range: [5, 11]}
  ragged_softmax_barriers: {value: 14, basis: guess, range: [10, 20]}
  # Widen the mask, compare it, select
  mask_cycles: {value: 2, basis: guess, range: [1.5, 4]}
  mask_barriers: {value: 2, basis: guess, range: [1, 3]}
  empty_rows_cycles: {value: 1, basis: guess, range: [0.5, 2]}
  empty_rows_barriers: {value: 1, basis: guess, range: [0, 2]}
