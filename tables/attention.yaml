format: 1
cases:
- name: bloom-slopes
  op: flash_attention
  chip: Ascend910B2
  cache: cold
  dtype: bfloat16
  layout: BNSD
  n1: 16
  s1: 2048
  d: 128
  seq_lens_q: []
  seq_lens_kv: []
  mask: compressed
  sparse_mode: 2
  pre_tokens: 2147483647
  next_tokens: 2147483647
  pse_shape: slope_n
  pse_type: 2
  q_start_idx: 0
  kv_start_idx: 0
  inner_precise: 0
  tiling:
    s1BaseSize: 128
    s2BaseSize: 128
    nRatio: 7
    coreNum: 48
    splitFactorSize: 12
    sparseStartIdx: [0, 0, 12, 12, 24, 24, 32, 32, 44, 44, 56, 56, 64, 64, 76, 76, 88, 88, 96, 96, 108, 108, 120, 120, 128, 128, 140, 140, 152, 152, 160, 160, 172, 172, 184, 184, 192, 192, 204, 204, 216, 216, 224, 224, 236, 236, 248, 248]
    template: s1s2_bn2gs1
    preTokens: 2048
    nextTokens: 0
    s1SparseValidSize: 2048
    s2SparseValidSize: 0
    sparseType: 3
    implMode: 0
    pseShapeType: 3
    pseEncodeType: 0
    pseBSize: 1
    pseS1Size: 0
    pseS2Size: 0
    bmm1Nz: 0
    enableL1Reuse: 1
    needL1Carry: 0
    s1OuterSize: 16
    s2OuterSize: 3
    pseAlibiBaseS1: 128
    pseAlibiBaseS2: 1024
    totalSize: 256
    splitFactorTailSize: 4
    blockDim: 24
    workspace: 85983232
    vec1S1BaseSize: 8
    vec2S1BaseSize: 64
  result:
    ok: true
    checked: full
    time_us: 209.0325
    stock_time_us: 223.4256
    gain_range: [1.0329, 1.0944]
    gain_rests_on: l2_gb_per_s
    fingerprints:
      kernel: 8c68dea31c36
      chip: 4c274d3d7772
      timing: be5f94f342d9
    searched: 4fe25ae52af6
- name: bloom-table
  op: flash_attention
  chip: Ascend910B2
  cache: cold
  dtype: bfloat16
  layout: SBH
  n1: 4
  s1: 2048
  d: 128
  seq_lens_q: []
  seq_lens_kv: []
  mask: compressed
  sparse_mode: 2
  pre_tokens: 2147483647
  next_tokens: 2147483647
  pse_shape: 1nhs
  pse_type: 0
  q_start_idx: 0
  kv_start_idx: 0
  inner_precise: 0
  tiling:
    s1BaseSize: 128
    s2BaseSize: 128
    nRatio: 7
    coreNum: 48
    splitFactorSize: 2
    sparseStartIdx: [0, 4, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16, 20, 22, 23, 24, 25, 26, 27, 28, 29, 30, 31, 32, 36, 38, 39, 40, 41, 42, 43, 44, 45, 46, 47, 48, 52, 54, 55, 56, 57, 58, 59, 60, 61, 62, 63]
    template: s1s2_bn2gs1
    preTokens: 2048
    nextTokens: 0
    s1SparseValidSize: 2048
    s2SparseValidSize: 0
    sparseType: 3
    implMode: 0
    pseShapeType: 0
    pseEncodeType: 17
    pseBSize: 1
    pseS1Size: 1024
    pseS2Size: 2048
    bmm1Nz: 0
    enableL1Reuse: 0
    needL1Carry: 0
    s1OuterSize: 16
    s2OuterSize: 3
    pseAlibiBaseS1: 0
    pseAlibiBaseS2: 0
    totalSize: 64
    splitFactorTailSize: 2
    blockDim: 24
    workspace: 73400320
    vec1S1BaseSize: 8
    vec2S1BaseSize: 64
  result:
    ok: true
    checked: full
    time_us: 63.3816
    stock_time_us: 72.8535
    gain_range: [1.081, 1.2435]
    gain_rests_on: saturation_exponent
    fingerprints:
      kernel: 8c68dea31c36
      chip: 4c274d3d7772
      timing: be5f94f342d9
    searched: d56dc1cddfc3
- name: llama-gqa
  op: flash_attention
  chip: Ascend910B2
  cache: cold
  dtype: bfloat16
  layout: BSND
  n1: 64
  n2: 8
  s1: 8192
  d: 128
  seq_lens_q: []
  seq_lens_kv: []
  mask: compressed
  sparse_mode: 2
  pre_tokens: 2147483647
  next_tokens: 2147483647
  pse_shape: none
  pse_type: 1
  q_start_idx: 0
  kv_start_idx: 0
  inner_precise: 0
  tiling:
    s1BaseSize: 128
    s2BaseSize: 128
    nRatio: 8
    coreNum: 48
    splitFactorSize: 172
    sparseStartIdx: [0, 101, 180, 257, 357, 436, 513, 613, 692, 769, 869, 948, 1025, 1125, 1204, 1281, 1381, 1460, 1537, 1637, 1716, 1793, 1893, 1972, 2049, 2149, 2228, 2305, 2405, 2484, 2561, 2661, 2740, 2817, 2917, 2996, 3073, 3173, 3252, 3329, 3429, 3508, 3585, 3685, 3764, 3841, 3941, 4020]
    template: s1s2_bn2gs1
    preTokens: 8192
    nextTokens: 0
    s1SparseValidSize: 8192
    s2SparseValidSize: 0
    sparseType: 3
    implMode: 0
    pseShapeType: 1
    pseEncodeType: 0
    pseBSize: 0
    pseS1Size: 0
    pseS2Size: 0
    bmm1Nz: 0
    enableL1Reuse: 1
    needL1Carry: 0
    s1OuterSize: 64
    s2OuterSize: 8
    pseAlibiBaseS1: 0
    pseAlibiBaseS2: 0
    totalSize: 4096
    splitFactorTailSize: 140
    blockDim: 24
    workspace: 79691776
    vec1S1BaseSize: 8
    vec2S1BaseSize: 64
  result:
    ok: true
    checked: sampled
    time_us: 7235.4861
    stock_time_us: 7235.4861
    gain_range: [1.0, 1.0]
    fingerprints:
      kernel: 8c68dea31c36
      chip: 4c274d3d7772
      timing: be5f94f342d9
    searched: eb9b91ecb2c1
- name: packed
  op: flash_attention
  chip: Ascend910B2
  cache: cold
  dtype: bfloat16
  layout: TND
  n1: 8
  n2: 2
  d: 128
  seq_lens_q: [2048, 1500, 700]
  seq_lens_kv: [2048, 1500, 700]
  mask: compressed
  sparse_mode: 3
  pre_tokens: 2147483647
  next_tokens: 2147483647
  pse_shape: none
  pse_type: 1
  q_start_idx: 0
  kv_start_idx: 0
  inner_precise: 0
  tiling:
    s1BaseSize: 256
    s2BaseSize: 128
    nRatio: 8
    coreNum: 48
    splitFactorSize: 3
    sparseStartIdx: [0, 4, 6, 7, 10, 13, 15, 18, 21, 23, 26, 29, 31, 34, 37, 39, 42, 45, 47, 50, 53, 55, 58, 61, 63, 66, 69, 72, 75, 78, 81, 84, 87, 90, 93, 96, 99, 102, 105, 108, 111, 115, 120, 125, 130, 135, 136, 136]
    template: var_len
    preTokens: 2048
    nextTokens: 0
    s1SparseValidSize: 2048
    s2SparseValidSize: 0
    sparseType: 7
    implMode: 0
    pseShapeType: 1
    pseEncodeType: 0
    pseBSize: 0
    pseS1Size: 0
    pseS2Size: 0
    bmm1Nz: 0
    enableL1Reuse: 0
    needL1Carry: 0
    s1OuterSize: 8
    s2OuterSize: 2
    pseAlibiBaseS1: 0
    pseAlibiBaseS2: 0
    totalSize: 136
    splitFactorTailSize: 1
    blockDim: 24
    workspace: 192937984
    vec1S1BaseSize: 8
    vec2S1BaseSize: 64
  result:
    ok: true
    checked: full
    time_us: 149.441
    stock_time_us: 191.6446
    gain_range: [1.1725, 1.3433]
    gain_rests_on: l2_gb_per_s
    fingerprints:
      kernel: 8c68dea31c36
      chip: 4c274d3d7772
      timing: be5f94f342d9
    searched: 464097c758d2
