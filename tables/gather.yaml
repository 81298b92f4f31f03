format: 1
cases:
- name: logits_subset_llama2
  op: gather
  chip: Ascend910B2
  cache: cold
  index_dtype: int64
  index_values: random
  dtype: float32
  shape: [64, 32000]
  indices: [256]
  tiling:
    blockDim: 22
    tileLength: 256
    tmpBytes: 131072
    bufferNum: 2
    path: full_load
  result:
    ok: true
    checked: full
    time_us: 11.1256
    stock_time_us: 11.2856
    fingerprints:
      kernel: 276afd886eed
      chip: c460dd183a78
      timing: 744fa7e4acaa
    searched: 9f7853183ae5
- name: logits_subset_gpt2
  op: gather
  chip: Ascend910B2
  cache: cold
  index_dtype: int32
  index_values: random
  dtype: float16
  shape: [32, 50257]
  indices: [1000]
  tiling:
    blockDim: 16
    tileLength: 1008
    tmpBytes: 104544
    bufferNum: 2
    path: full_load
  result:
    ok: true
    checked: full
    time_us: 6.886
    stock_time_us: 7.6616
    fingerprints:
      kernel: 276afd886eed
      chip: c460dd183a78
      timing: 744fa7e4acaa
    searched: bbcd02ce53c2
- name: logits_draft_vocab_llama3
  op: gather
  chip: Ascend910B2
  cache: cold
  index_dtype: int64
  index_values: random
  dtype: bfloat16
  shape: [8, 128256]
  indices: [32000]
  tiling:
    blockDim: 48
    tileLength: 224
    tmpBytes: 1792
    bufferNum: 2
    path: index_in_ub
  result:
    ok: true
    checked: full
    time_us: 554.6145
    stock_time_us: 833.9302
    fingerprints:
      kernel: 276afd886eed
      chip: c460dd183a78
      timing: 744fa7e4acaa
    searched: 172258da8bac
- name: logits_choices_qwen
  op: gather
  chip: Ascend910B2
  cache: cold
  index_dtype: int64
  index_values: random
  dtype: float32
  shape: [128, 151936]
  indices: [4]
  tiling:
    blockDim: 26
    tileLength: 8
    tmpBytes: 32
    bufferNum: 2
    path: index_in_ub
  result:
    ok: true
    checked: full
    time_us: 7.3433
    stock_time_us: 7.9881
    fingerprints:
      kernel: 276afd886eed
      chip: c460dd183a78
      timing: 744fa7e4acaa
    searched: 7de64ec039d5
- name: label_logits_flat_llama2
  op: gather
  chip: Ascend910B2
  cache: cold
  index_dtype: int64
  index_values: random
  dtype: float32
  shape: [65536000]
  indices: [2048]
  tiling:
    blockDim: 43
    tileLength: 48
    tmpBytes: 384
    bufferNum: 2
    path: index_in_ub
  result:
    ok: true
    checked: full
    time_us: 11.4155
    stock_time_us: 11.4485
    fingerprints:
      kernel: 276afd886eed
      chip: c460dd183a78
      timing: 744fa7e4acaa
    searched: fa45f5f352d3
- name: moe_gate_weights_flat
  op: gather
  chip: Ascend910B2
  cache: cold
  index_dtype: int32
  index_values: random
  dtype: float32
  shape: [1048576]
  indices: [4096, 8]
  tiling:
    blockDim: 48
    tileLength: 683
    tmpBytes: 136192
    bufferNum: 2
    path: index_in_ub
  result:
    ok: true
    checked: full
    time_us: 76.2622
    stock_time_us: 76.2622
    fingerprints:
      kernel: 276afd886eed
      chip: c460dd183a78
      timing: 744fa7e4acaa
    searched: f7f5e6cac0d8
- name: moe_expert_id_remap
  op: gather
  chip: Ascend910B2
  cache: cold
  index_dtype: int32
  index_values: random
  dtype: int32
  shape: [256]
  indices: [4096, 8]
  tiling:
    blockDim: 8
    tileLength: 4096
    tmpBytes: 81920
    bufferNum: 2
    path: full_load
  result:
    ok: true
    checked: full
    time_us: 3.635
    stock_time_us: 3.635
    fingerprints:
      kernel: 276afd886eed
      chip: c460dd183a78
      timing: 744fa7e4acaa
    searched: 6c20dddf8714
- name: relative_position_bias_swin
  op: gather
  chip: Ascend910B2
  cache: cold
  index_dtype: int64
  index_values: random
  dtype: float32
  shape: [12, 169]
  indices: [49, 49]
  tiling:
    blockDim: 12
    tileLength: 2401
    tmpBytes: 81920
    bufferNum: 2
    path: full_load
  result:
    ok: true
    checked: full
    time_us: 3.7194
    stock_time_us: 3.7194
    fingerprints:
      kernel: 276afd886eed
      chip: c460dd183a78
      timing: 744fa7e4acaa
    searched: 81dc2f6bdd1b
- name: relative_position_bias_t5
  op: gather
  chip: Ascend910B2
  cache: cold
  index_dtype: int64
  index_values: random
  dtype: bfloat16
  shape: [12, 32]
  indices: [512, 512]
  tiling:
    blockDim: 48
    tileLength: 10928
    tmpBytes: 131200
    bufferNum: 1
    path: full_load
  result:
    ok: true
    checked: full
    time_us: 22.3538
    stock_time_us: 31.2765
    fingerprints:
      kernel: 276afd886eed
      chip: c460dd183a78
      timing: 744fa7e4acaa
    searched: 99c5ba4a9d1b
- name: channel_permute_gptq
  op: gather
  chip: Ascend910B2
  cache: cold
  index_dtype: int32
  index_values: random
  dtype: float16
  shape: [512, 4096]
  indices: [4096]
  tiling:
    blockDim: 47
    tileLength: 4096
    tmpBytes: 81920
    bufferNum: 2
    path: full_load
  result:
    ok: true
    checked: full
    time_us: 17.2148
    stock_time_us: 17.2148
    fingerprints:
      kernel: 276afd886eed
      chip: c460dd183a78
      timing: 744fa7e4acaa
    searched: b70720d798ca
