# Index additions at the sizes of well-known models. The sizes are model-labelled, not traced.
op: index_add
cases:
  - name: moe_combine_mixtral
    dtype: bfloat16
    shape: [4096, 4096]
    axis: 0
    indices: 8192
    index_dtype: int64
  - name: moe_combine_deepseek_v3_prefill
    dtype: float32
    shape: [2048, 7168]
    axis: 0
    indices: 16384
    index_dtype: int32
  - name: moe_combine_deepseek_v3_decode
    dtype: bfloat16
    shape: [16, 7168]
    axis: 0
    indices: 128
    index_dtype: int32
    alpha: 2.5
  - name: moe_combine_qwen3_30b_decode
    dtype: float16
    shape: [64, 2048]
    axis: 0
    indices: 512
    index_dtype: int64
  - name: embedding_grad_gpt2
    dtype: float32
    shape: [50257, 768]
    axis: 0
    indices: 8192
    index_dtype: int64
  - name: embedding_grad_llama2_7b
    dtype: float32
    shape: [32000, 4096]
    axis: 0
    indices: 4096
    index_dtype: int64
  - name: embedding_sgd_bert
    dtype: float16
    shape: [30522, 768]
    axis: 0
    indices: 4096
    index_dtype: int32
    alpha: -0.01
  - name: position_embedding_grad_bert
    dtype: float32
    shape: [512, 768]
    axis: 0
    indices: 2048
    index_dtype: int64
  - name: expert_load_count
    dtype: int32
    shape: [256]
    axis: 0
    indices: 16384
    index_dtype: int32
  - name: logit_bias_llama3
    dtype: float32
    shape: [32, 128256]
    axis: 1
    indices: 64
    index_dtype: int32
    alpha: -1
