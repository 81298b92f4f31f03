# Gathers at the sizes of well-known models. The sizes are model-labelled, not traced.
op: gather
cases:
  - name: logits_subset_llama2
    dtype: float32
    shape: [64, 32000]
    indices: 256
    index_dtype: int64
  - name: logits_subset_gpt2
    dtype: float16
    shape: [32, 50257]
    indices: 1000
    index_dtype: int32
  - name: logits_draft_vocab_llama3
    dtype: bfloat16
    shape: [8, 128256]
    indices: 32000
    index_dtype: int64
  - name: logits_choices_qwen
    dtype: float32
    shape: [128, 151936]
    indices: 4
    index_dtype: int64
  - name: label_logits_flat_llama2
    dtype: float32
    shape: [65536000]
    indices: 2048
    index_dtype: int64
  - name: moe_gate_weights_flat
    dtype: float32
    shape: [1048576]
    indices: [4096, 8]
    index_dtype: int32
  - name: moe_expert_id_remap
    dtype: int32
    shape: [256]
    indices: [4096, 8]
    index_dtype: int32
  - name: relative_position_bias_swin
    dtype: float32
    shape: [12, 169]
    indices: [49, 49]
    index_dtype: int64
  - name: relative_position_bias_t5
    dtype: bfloat16
    shape: [12, 32]
    indices: [512, 512]
    index_dtype: int64
  - name: channel_permute_gptq
    dtype: float16
    shape: [512, 4096]
    indices: 4096
    index_dtype: int32
