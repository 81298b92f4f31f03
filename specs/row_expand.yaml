# Row expansions at the sizes of well-known models. The sizes are model-labelled, not traced.
op: row_expand
cases:
  - name: softmax_flash_block
    dtype: float32
    shape: [128, 512]
  - name: softmax_bert_base
    dtype: float16
    shape: [49152, 512]
  - name: softmax_vit_b16
    dtype: float32
    shape: [18912, 197]
  - name: softmax_decode_llama
    dtype: float32
    shape: [32, 4096]
  - name: softmax_vocab_qwen
    dtype: float32
    shape: [16, 151936]
  - name: softmax_router_mixtral
    dtype: float32
    shape: [4096, 8]
  - name: softmax_max_block_fp16
    dtype: float16
    shape: [8192, 16]
  - name: rmsnorm_scale_llama
    dtype: bfloat16
    shape: [2048, 4096]
  - name: quant_scale_deepseek_v3
    dtype: float32
    shape: [1024, 7168]
  - name: padding_mask_int8
    dtype: int8
    shape: [4096, 1023]
