format: 1
cases:
- name: residual-add
  op: elementwise
  chip: Ascend910B2
  cache: cold
  dtype: float16
  shape: [4096, 4096]
  function: add
  tiling:
    blockDim: 44
    tileLength: 6656
    bufferNum: 2
  result:
    ok: true
    checked: full
    time_us: 53.2272
    stock_time_us: 55.133
    fingerprints:
      kernel: 8aa036e96022
      chip: c460dd183a78
      timing: 744fa7e4acaa
    searched: f6aa1744ded9
- name: gate-mul
  op: elementwise
  chip: Ascend910B2
  cache: cold
  dtype: bfloat16
  shape: [512, 11008]
  function: mul
  tiling:
    blockDim: 32
    tileLength: 9728
    bufferNum: 2
  result:
    ok: true
    checked: full
    time_us: 22.8461
    stock_time_us: 23.734
    fingerprints:
      kernel: 8aa036e96022
      chip: c460dd183a78
      timing: 744fa7e4acaa
    searched: c4861d4b8bda
- name: decode-add
  op: elementwise
  chip: Ascend910B2
  cache: warm
  dtype: bfloat16
  shape: [8, 4096]
  function: add
  tiling:
    blockDim: 4
    tileLength: 4096
    bufferNum: 2
  result:
    ok: true
    checked: full
    time_us: 2.9051
    stock_time_us: 3.0679
    fingerprints:
      kernel: 8aa036e96022
      chip: c460dd183a78
      timing: 744fa7e4acaa
    searched: efb963289d4d
- name: logits-exp
  op: elementwise
  chip: Ascend910B2
  cache: cold
  dtype: float32
  shape: [32, 50257]
  function: exp
  tiling:
    blockDim: 20
    tileLength: 8064
    bufferNum: 2
  result:
    ok: true
    checked: full
    time_us: 9.7162
    stock_time_us: 11.8723
    fingerprints:
      kernel: 8aa036e96022
      chip: c460dd183a78
      timing: 744fa7e4acaa
    searched: dd92872dacfd
