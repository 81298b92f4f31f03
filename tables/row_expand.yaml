format: 1
cases:
- name: softmax_flash_block
  op: row_expand
  chip: Ascend910B2
  cache: cold
  dtype: float32
  shape: [128, 512]
  tiling:
    mode: dup
    blockDim: 8
    tileRows: 16
    tileCols: 512
    bufferNum: 1
  result:
    ok: true
    checked: full
    time_us: 3.9566
    stock_time_us: 6.7492
    fingerprints:
      kernel: 7e6a753887e5
      chip: c460dd183a78
      timing: 744fa7e4acaa
    searched: aa00a17384a6
- name: softmax_bert_base
  op: row_expand
  chip: Ascend910B2
  cache: cold
  dtype: float16
  shape: [49152, 512]
  tiling:
    mode: dup
    blockDim: 48
    tileRows: 171
    tileCols: 512
    bufferNum: 1
  result:
    ok: true
    checked: full
    time_us: 64.755
    stock_time_us: 73.1016
    fingerprints:
      kernel: 7e6a753887e5
      chip: c460dd183a78
      timing: 744fa7e4acaa
    searched: 99c69afbcf50
- name: softmax_vit_b16
  op: row_expand
  chip: Ascend910B2
  cache: cold
  dtype: float32
  shape: [18912, 197]
  tiling:
    mode: dup
    blockDim: 48
    tileRows: 66
    tileCols: 200
    bufferNum: 1
  result:
    ok: true
    checked: full
    time_us: 29.3372
    stock_time_us: 31.6109
    fingerprints:
      kernel: 7e6a753887e5
      chip: c460dd183a78
      timing: 744fa7e4acaa
    searched: f71968b2ec5b
- name: softmax_decode_llama
  op: row_expand
  chip: Ascend910B2
  cache: cold
  dtype: float32
  shape: [32, 4096]
  tiling:
    mode: dup
    blockDim: 8
    tileRows: 2
    tileCols: 4096
    bufferNum: 2
  result:
    ok: true
    checked: full
    time_us: 3.6991
    stock_time_us: 5.5796
    fingerprints:
      kernel: 7e6a753887e5
      chip: c460dd183a78
      timing: 744fa7e4acaa
    searched: 59b891fa4708
- name: softmax_vocab_qwen
  op: row_expand
  chip: Ascend910B2
  cache: cold
  dtype: float32
  shape: [16, 151936]
  tiling:
    mode: dup
    blockDim: 25
    tileRows: 1
    tileCols: 6080
    bufferNum: 2
  result:
    ok: true
    checked: full
    time_us: 8.262
    stock_time_us: 8.6614
    fingerprints:
      kernel: 7e6a753887e5
      chip: c460dd183a78
      timing: 744fa7e4acaa
    searched: 013c1fa454d1
- name: softmax_router_mixtral
  op: row_expand
  chip: Ascend910B2
  cache: cold
  dtype: float32
  shape: [4096, 8]
  tiling:
    mode: brcb
    blockDim: 16
    tileRows: 32
    tileCols: 8
    bufferNum: 2
  result:
    ok: true
    checked: full
    time_us: 5.149
    stock_time_us: 11.7298
    fingerprints:
      kernel: 7e6a753887e5
      chip: c460dd183a78
      timing: 744fa7e4acaa
    searched: be1f4a2fb5e6
- name: softmax_max_block_fp16
  op: row_expand
  chip: Ascend910B2
  cache: cold
  dtype: float16
  shape: [8192, 16]
  tiling:
    mode: brcb
    blockDim: 20
    tileRows: 32
    tileCols: 16
    bufferNum: 2
  result:
    ok: true
    checked: full
    time_us: 6.4922
    stock_time_us: 17.015
    fingerprints:
      kernel: 7e6a753887e5
      chip: c460dd183a78
      timing: 744fa7e4acaa
    searched: 743ab35128b4
- name: rmsnorm_scale_llama
  op: row_expand
  chip: Ascend910B2
  cache: cold
  dtype: bfloat16
  shape: [2048, 4096]
  tiling:
    mode: dup
    blockDim: 41
    tileRows: 10
    tileCols: 4096
    bufferNum: 2
  result:
    ok: true
    checked: full
    time_us: 12.1465
    stock_time_us: 14.4582
    fingerprints:
      kernel: 7e6a753887e5
      chip: c460dd183a78
      timing: 744fa7e4acaa
    searched: 9ba50656e0e9
- name: quant_scale_deepseek_v3
  op: row_expand
  chip: Ascend910B2
  cache: cold
  dtype: float32
  shape: [1024, 7168]
  tiling:
    mode: dup
    blockDim: 43
    tileRows: 2
    tileCols: 7168
    bufferNum: 2
  result:
    ok: true
    checked: full
    time_us: 14.2678
    stock_time_us: 15.7927
    fingerprints:
      kernel: 7e6a753887e5
      chip: c460dd183a78
      timing: 744fa7e4acaa
    searched: ea5458f9a6cd
- name: padding_mask_int8
  op: row_expand
  chip: Ascend910B2
  cache: cold
  dtype: int8
  shape: [4096, 1023]
  tiling:
    mode: dup
    blockDim: 48
    tileRows: 43
    tileCols: 1024
    bufferNum: 2
  result:
    ok: true
    checked: full
    time_us: 13.3026
    stock_time_us: 13.4663
    fingerprints:
      kernel: 7e6a753887e5
      chip: c460dd183a78
      timing: 744fa7e4acaa
    searched: 0221e51ac543
