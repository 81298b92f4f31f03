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
    tileIndex: 31
    tileInner: 128
    splitIndex: 0
    bufferNum: 2
  result:
    ok: true
    checked: full
    time_us: 2055.9103
    stock_time_us: 2260.5914
    gain_range: [1.0678, 1.1491]
    gain_rests_on: atomic_latency_ns
    fingerprints:
      kernel: 0bdcbb790d76
      chip: 4c274d3d7772
      timing: be5f94f342d9
    searched: 7d546e646e7f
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
    blockDim: 28
    tileOuter: 1
    tileIndex: 28
    tileInner: 256
    splitIndex: 0
    bufferNum: 2
  result:
    ok: true
    checked: full
    time_us: 4233.5422
    stock_time_us: 4521.9714
    gain_range: [1.0476, 1.0981]
    gain_rests_on: atomic_latency_ns
    fingerprints:
      kernel: 0bdcbb790d76
      chip: 4c274d3d7772
      timing: be5f94f342d9
    searched: 1d95b86f5237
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
    time_us: 20.6604
    stock_time_us: 45.7684
    gain_range: [1.679, 3.4083]
    gain_rests_on: atomic_latency_ns
    fingerprints:
      kernel: 0bdcbb790d76
      chip: 4c274d3d7772
      timing: be5f94f342d9
    searched: b9b9483d6ca3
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
    time_us: 24.6228
    stock_time_us: 143.3944
    gain_range: [4.0127, 9.8927]
    gain_rests_on: atomic_latency_ns
    fingerprints:
      kernel: 0bdcbb790d76
      chip: 4c274d3d7772
      timing: be5f94f342d9
    searched: fcdee8f1ca03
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
    tileIndex: 31
    tileInner: 64
    splitIndex: 0
    bufferNum: 2
  result:
    ok: true
    checked: full
    time_us: 2053.6018
    stock_time_us: 2260.5709
    gain_range: [1.0687, 1.1488]
    gain_rests_on: atomic_latency_ns
    fingerprints:
      kernel: 0bdcbb790d76
      chip: 4c274d3d7772
      timing: be5f94f342d9
    searched: 0cd4f12e09b2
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
    blockDim: 32
    tileOuter: 1
    tileIndex: 26
    tileInner: 128
    splitIndex: 0
    bufferNum: 2
  result:
    ok: true
    checked: full
    time_us: 1039.9484
    stock_time_us: 1131.9531
    gain_range: [1.0622, 1.1349]
    gain_rests_on: atomic_latency_ns
    fingerprints:
      kernel: 0bdcbb790d76
      chip: 4c274d3d7772
      timing: be5f94f342d9
    searched: 031befa6d82e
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
    tileIndex: 256
    tileInner: 128
    splitIndex: 0
    bufferNum: 2
  result:
    ok: true
    checked: full
    time_us: 1080.3923
    stock_time_us: 1153.4371
    gain_range: [1.0379, 1.1084]
    gain_rests_on: atomic_latency_ns
    fingerprints:
      kernel: 0bdcbb790d76
      chip: 4c274d3d7772
      timing: be5f94f342d9
    searched: 6786869ae593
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
    time_us: 79.401
    stock_time_us: 566.8408
    gain_range: [4.9764, 10.9398]
    gain_rests_on: atomic_latency_ns
    fingerprints:
      kernel: 0bdcbb790d76
      chip: 4c274d3d7772
      timing: be5f94f342d9
    searched: 82b436e21abb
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
    blockDim: 32
    tileOuter: 1
    tileIndex: 64
    tileInner: 1
    splitIndex: 1
    bufferNum: 2
  result:
    ok: true
    checked: full
    time_us: 424.0409
    stock_time_us: 4546.0412
    gain_range: [6.518, 29.7526]
    gain_rests_on: atomic_latency_ns
    fingerprints:
      kernel: 0bdcbb790d76
      chip: 4c274d3d7772
      timing: be5f94f342d9
    searched: 93712f1daf38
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
    time_us: 23.2856
    stock_time_us: 23.2856
    gain_range: [1.0, 1.0]
    fingerprints:
      kernel: 0bdcbb790d76
      chip: 4c274d3d7772
      timing: be5f94f342d9
    searched: 08eab6398476
