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
    blockDim: 32
    tileLength: 256
    tmpBytes: 131072
    bufferNum: 2
    path: full_load
  result:
    ok: true
    checked: full
    time_us: 11.9989
    stock_time_us: 11.9989
    gain_range: [1.0, 1.0]
    fingerprints:
      kernel: db3b4da0310e
      chip: 4c274d3d7772
      timing: be5f94f342d9
    searched: b066842f5c7b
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
    blockDim: 32
    tileLength: 1000
    tmpBytes: 104544
    bufferNum: 2
    path: full_load
  result:
    ok: true
    checked: full
    time_us: 8.1522
    stock_time_us: 8.1522
    gain_range: [1.0, 1.0]
    fingerprints:
      kernel: db3b4da0310e
      chip: 4c274d3d7772
      timing: be5f94f342d9
    searched: ed91756d3e66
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
    time_us: 566.8908
    stock_time_us: 851.9964
    gain_range: [1.4985, 1.5133]
    fingerprints:
      kernel: db3b4da0310e
      chip: 4c274d3d7772
      timing: be5f94f342d9
    searched: 61e0a53bb0c5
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
    blockDim: 32
    tileLength: 8
    tmpBytes: 0
    bufferNum: 2
    path: all_gm
  result:
    ok: true
    checked: full
    time_us: 7.5008
    stock_time_us: 8.4367
    gain_range: [0.9898, 1.1935]
    gain_rests_on: launch_per_core_us
    fingerprints:
      kernel: db3b4da0310e
      chip: 4c274d3d7772
      timing: be5f94f342d9
    searched: 7e73aaa54dc0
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
    blockDim: 48
    tileLength: 43
    tmpBytes: 136192
    bufferNum: 2
    path: index_in_ub
  result:
    ok: true
    checked: full
    time_us: 11.991
    stock_time_us: 11.991
    gain_range: [1.0, 1.0]
    fingerprints:
      kernel: db3b4da0310e
      chip: 4c274d3d7772
      timing: be5f94f342d9
    searched: 9f217a9747b2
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
    time_us: 78.1613
    stock_time_us: 78.1613
    gain_range: [1.0, 1.0]
    fingerprints:
      kernel: db3b4da0310e
      chip: 4c274d3d7772
      timing: be5f94f342d9
    searched: 781a63fd21f3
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
    time_us: 3.6808
    stock_time_us: 3.6808
    gain_range: [1.0, 1.0]
    fingerprints:
      kernel: db3b4da0310e
      chip: 4c274d3d7772
      timing: be5f94f342d9
    searched: 710486a5a117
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
    time_us: 3.8281
    stock_time_us: 3.8281
    gain_range: [1.0, 1.0]
    fingerprints:
      kernel: db3b4da0310e
      chip: 4c274d3d7772
      timing: be5f94f342d9
    searched: 428a5a9a0e10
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
    time_us: 22.7126
    stock_time_us: 32.0155
    gain_range: [1.2811, 1.616]
    gain_rests_on: off_line_slowdown
    fingerprints:
      kernel: db3b4da0310e
      chip: 4c274d3d7772
      timing: be5f94f342d9
    searched: f0724c717435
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
    time_us: 17.732
    stock_time_us: 17.732
    gain_range: [1.0, 1.0]
    fingerprints:
      kernel: db3b4da0310e
      chip: 4c274d3d7772
      timing: be5f94f342d9
    searched: 00b9b9d042eb
