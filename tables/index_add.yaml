format: 1
cases:
- name: moe_combine_mixtral
  op: index_add
  chip: Ascend910B2
  cache: cold
  index_dtype: int64
  index_values: random
  dtype: bfloat16
  shape: [4096, 4096]
  axis: 0
  indices: 8192
  alpha: 1.0
  deterministic: true
  tiling:
    variant: gm
    blockDim: 32
    tileOuter: 1
    tileIndex: 371
    tileInner: 128
    splitIndex: 0
    bufferNum: 2
  result:
    ok: true
    checked: full
    time_us: 1831.3598
    stock_time_us: 2054.0469
    fingerprints:
      kernel: 9760656e8a9f
      chip: c460dd183a78
      timing: 744fa7e4acaa
    searched: 93ff75c81ea5
- name: moe_combine_deepseek_v3_prefill
  op: index_add
  chip: Ascend910B2
  cache: cold
  index_dtype: int32
  index_values: random
  dtype: float32
  shape: [2048, 7168]
  axis: 0
  indices: 16384
  alpha: 1.0
  deterministic: true
  tiling:
    variant: gm
    blockDim: 48
    tileOuter: 1
    tileIndex: 160
    tileInner: 152
    splitIndex: 0
    bufferNum: 2
  result:
    ok: true
    checked: full
    time_us: 3727.506
    stock_time_us: 4112.5632
    fingerprints:
      kernel: 9760656e8a9f
      chip: c460dd183a78
      timing: 744fa7e4acaa
    searched: 81d761484062
- name: moe_combine_deepseek_v3_decode
  op: index_add
  chip: Ascend910B2
  cache: cold
  index_dtype: int32
  index_values: random
  dtype: bfloat16
  shape: [16, 7168]
  axis: 0
  indices: 128
  alpha: 2.5
  deterministic: true
  tiling:
    variant: ub
    blockDim: 32
    tileOuter: 1
    tileIndex: 128
    tileInner: 224
    splitIndex: 0
    bufferNum: 1
  result:
    ok: true
    checked: full
    time_us: 19.8326
    stock_time_us: 42.5278
    fingerprints:
      kernel: 9760656e8a9f
      chip: c460dd183a78
      timing: 744fa7e4acaa
    searched: 1bf1b62ec228
- name: moe_combine_qwen3_30b_decode
  op: index_add
  chip: Ascend910B2
  cache: cold
  index_dtype: int64
  index_values: random
  dtype: float16
  shape: [64, 2048]
  axis: 0
  indices: 512
  alpha: 1.0
  deterministic: true
  tiling:
    variant: ub
    blockDim: 43
    tileOuter: 1
    tileIndex: 512
    tileInner: 48
    splitIndex: 0
    bufferNum: 1
  result:
    ok: true
    checked: full
    time_us: 21.7529
    stock_time_us: 130.4831
    fingerprints:
      kernel: 9760656e8a9f
      chip: c460dd183a78
      timing: 744fa7e4acaa
    searched: c968c797f307
- name: embedding_grad_gpt2
  op: index_add
  chip: Ascend910B2
  cache: cold
  index_dtype: int64
  index_values: random
  dtype: float32
  shape: [50257, 768]
  axis: 0
  indices: 8192
  alpha: 1.0
  deterministic: true
  tiling:
    variant: gm
    blockDim: 12
    tileOuter: 1
    tileIndex: 371
    tileInner: 64
    splitIndex: 0
    bufferNum: 2
  result:
    ok: true
    checked: full
    time_us: 1829.118
    stock_time_us: 2053.9355
    fingerprints:
      kernel: 9760656e8a9f
      chip: c460dd183a78
      timing: 744fa7e4acaa
    searched: bc7b0018d464
- name: embedding_grad_llama2_7b
  op: index_add
  chip: Ascend910B2
  cache: cold
  index_dtype: int64
  index_values: random
  dtype: float32
  shape: [32000, 4096]
  axis: 0
  indices: 4096
  alpha: 1.0
  deterministic: true
  tiling:
    variant: gm
    blockDim: 47
    tileOuter: 1
    tileIndex: 272
    tileInner: 88
    splitIndex: 0
    bufferNum: 2
  result:
    ok: true
    checked: full
    time_us: 923.5045
    stock_time_us: 1028.8328
    fingerprints:
      kernel: 9760656e8a9f
      chip: c460dd183a78
      timing: 744fa7e4acaa
    searched: 9e950f3f4d89
- name: embedding_sgd_bert
  op: index_add
  chip: Ascend910B2
  cache: cold
  index_dtype: int32
  index_values: random
  dtype: float16
  shape: [30522, 768]
  axis: 0
  indices: 4096
  alpha: -0.01
  deterministic: true
  tiling:
    variant: gm
    blockDim: 6
    tileOuter: 1
    tileIndex: 377
    tileInner: 128
    splitIndex: 0
    bufferNum: 2
  result:
    ok: true
    checked: full
    time_us: 972.2073
    stock_time_us: 1049.2384
    fingerprints:
      kernel: 9760656e8a9f
      chip: c460dd183a78
      timing: 744fa7e4acaa
    searched: c898c9c00090
- name: position_embedding_grad_bert
  op: index_add
  chip: Ascend910B2
  cache: cold
  index_dtype: int64
  index_values: random
  dtype: float32
  shape: [512, 768]
  axis: 0
  indices: 2048
  alpha: 1.0
  deterministic: true
  tiling:
    variant: ub
    blockDim: 48
    tileOuter: 1
    tileIndex: 2048
    tileInner: 16
    splitIndex: 0
    bufferNum: 1
  result:
    ok: true
    checked: full
    time_us: 68.6088
    stock_time_us: 515.1933
    fingerprints:
      kernel: 9760656e8a9f
      chip: c460dd183a78
      timing: 744fa7e4acaa
    searched: 490f8eac1963
- name: expert_load_count
  op: index_add
  chip: Ascend910B2
  cache: cold
  index_dtype: int32
  index_values: random
  dtype: int32
  shape: [256]
  axis: 0
  indices: 16384
  alpha: 1.0
  deterministic: true
  tiling:
    variant: gm
    blockDim: 48
    tileOuter: 1
    tileIndex: 114
    tileInner: 1
    splitIndex: 1
    bufferNum: 2
  result:
    ok: true
    checked: full
    time_us: 95.4376
    stock_time_us: 4230.8491
    fingerprints:
      kernel: 9760656e8a9f
      chip: c460dd183a78
      timing: 744fa7e4acaa
    searched: ba8c1b8c752f
- name: logit_bias_llama3
  op: index_add
  chip: Ascend910B2
  cache: cold
  index_dtype: int32
  index_values: random
  dtype: float32
  shape: [32, 128256]
  axis: 1
  indices: 64
  alpha: -1.0
  deterministic: true
  tiling:
    variant: gm
    blockDim: 32
    tileOuter: 1
    tileIndex: 64
    tileInner: 1
    splitIndex: 0
    bufferNum: 2
  result:
    ok: true
    checked: full
    time_us: 21.7941
    stock_time_us: 21.7941
    fingerprints:
      kernel: 9760656e8a9f
      chip: c460dd183a78
      timing: 744fa7e4acaa
    searched: 94dacaafff13
