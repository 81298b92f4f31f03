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
    blockDim: 11
    tileRows: 12
    tileCols: 512
    bufferNum: 2
  result:
    ok: true
    checked: full
    time_us: 4.1392
    stock_time_us: 7.1639
    gain_range: [1.1664, 2.1503]
    gain_rests_on: launch_per_core_us
    fingerprints:
      kernel: '547599675598'
      chip: 4c274d3d7772
      timing: be5f94f342d9
    searched: d1ff8c9dd59d
- name: softmax_bert_base
  op: row_expand
  chip: Ascend910B2
  cache: cold
  dtype: float16
  shape: [49152, 512]
  tiling:
    mode: dup
    blockDim: 48
    tileRows: 114
    tileCols: 512
    bufferNum: 1
  result:
    ok: true
    checked: full
    time_us: 70.0796
    stock_time_us: 78.2455
    gain_range: [1.0817, 1.179]
    gain_rests_on: queue_call_cycles
    fingerprints:
      kernel: '547599675598'
      chip: 4c274d3d7772
      timing: be5f94f342d9
    searched: 61d08a67d730
- name: softmax_vit_b16
  op: row_expand
  chip: Ascend910B2
  cache: cold
  dtype: float32
  shape: [18912, 197]
  tiling:
    mode: dup
    blockDim: 48
    tileRows: 36
    tileCols: 200
    bufferNum: 2
  result:
    ok: true
    checked: full
    time_us: 32.466
    stock_time_us: 33.952
    gain_range: [1.033, 1.0642]
    fingerprints:
      kernel: '547599675598'
      chip: 4c274d3d7772
      timing: be5f94f342d9
    searched: fa927dbe7890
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
    time_us: 3.7723
    stock_time_us: 5.8726
    gain_range: [1.0878, 1.9086]
    gain_rests_on: launch_per_core_us
    fingerprints:
      kernel: '547599675598'
      chip: 4c274d3d7772
      timing: be5f94f342d9
    searched: ede7659d5b44
- name: softmax_vocab_qwen
  op: row_expand
  chip: Ascend910B2
  cache: cold
  dtype: float32
  shape: [16, 151936]
  tiling:
    mode: dup
    blockDim: 38
    tileRows: 1
    tileCols: 8192
    bufferNum: 2
  result:
    ok: true
    checked: full
    time_us: 8.6448
    stock_time_us: 8.6448
    gain_range: [1.0, 1.0]
    fingerprints:
      kernel: '547599675598'
      chip: 4c274d3d7772
      timing: be5f94f342d9
    searched: 409b516f0a00
- name: softmax_router_mixtral
  op: row_expand
  chip: Ascend910B2
  cache: cold
  dtype: float32
  shape: [4096, 8]
  tiling:
    mode: brcb
    blockDim: 16
    tileRows: 64
    tileCols: 8
    bufferNum: 2
  result:
    ok: true
    checked: full
    time_us: 5.2783
    stock_time_us: 12.5963
    gain_range: [1.7713, 2.8601]
    gain_rests_on: launch_per_core_us
    fingerprints:
      kernel: '547599675598'
      chip: 4c274d3d7772
      timing: be5f94f342d9
    searched: 536e4cc78dce
- name: softmax_max_block_fp16
  op: row_expand
  chip: Ascend910B2
  cache: cold
  dtype: float16
  shape: [8192, 16]
  tiling:
    mode: brcb
    blockDim: 22
    tileRows: 64
    tileCols: 16
    bufferNum: 2
  result:
    ok: true
    checked: full
    time_us: 6.706
    stock_time_us: 18.2725
    gain_range: [2.1961, 3.514]
    gain_rests_on: short_load_burst_ns
    fingerprints:
      kernel: '547599675598'
      chip: 4c274d3d7772
      timing: be5f94f342d9
    searched: ca909d49c10a
- name: rmsnorm_scale_llama
  op: row_expand
  chip: Ascend910B2
  cache: cold
  dtype: bfloat16
  shape: [2048, 4096]
  tiling:
    mode: dup
    blockDim: 46
    tileRows: 9
    tileCols: 4096
    bufferNum: 2
  result:
    ok: true
    checked: full
    time_us: 12.3712
    stock_time_us: 14.7187
    gain_range: [1.1029, 1.3446]
    gain_rests_on: queue_call_cycles
    fingerprints:
      kernel: '547599675598'
      chip: 4c274d3d7772
      timing: be5f94f342d9
    searched: d13ac5859119
- name: quant_scale_deepseek_v3
  op: row_expand
  chip: Ascend910B2
  cache: cold
  dtype: float32
  shape: [1024, 7168]
  tiling:
    mode: dup
    blockDim: 47
    tileRows: 2
    tileCols: 7168
    bufferNum: 2
  result:
    ok: true
    checked: full
    time_us: 13.5856
    stock_time_us: 15.2153
    gain_range: [1.0049, 1.2839]
    gain_rests_on: queue_call_cycles
    fingerprints:
      kernel: '547599675598'
      chip: 4c274d3d7772
      timing: be5f94f342d9
    searched: 01b25f494798
- name: padding_mask_int8
  op: row_expand
  chip: Ascend910B2
  cache: cold
  dtype: int8
  shape: [4096, 1023]
  tiling:
    mode: dup
    blockDim: 45
    tileRows: 31
    tileCols: 1024
    bufferNum: 2
  result:
    ok: true
    checked: full
    time_us: 14.3059
    stock_time_us: 14.3059
    gain_range: [1.0, 1.0]
    fingerprints:
      kernel: '547599675598'
      chip: 4c274d3d7772
      timing: be5f94f342d9
    searched: 17723689c054
