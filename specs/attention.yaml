# FlashAttentionScore. docs/attention.md explains the keys.
op: flash_attention
dtype: bfloat16
d: 128
mask: compressed
sparse_mode: 2  # causal
cases:
  - name: bloom-slopes  # ALiBi that the kernel works out from a slope for each head
    layout: BNSD
    n1: 16
    s1: 2048
    pse_shape: slope_n
    pse_type: 2
  - name: bloom-table  # ALiBi from a table of its last 1024 rows
    layout: SBH
    n1: 4
    s1: 2048
    pse_shape: 1nhs
    pse_type: 0
  - name: llama-gqa  # eight query heads for each key head
    layout: BSND
    n1: 64
    n2: 8
    s1: 8192
  - name: packed  # sequences of different lengths, one after another
    layout: TND
    n1: 8
    n2: 2
    seq_lens_q: [2048, 1500, 700]
    seq_lens_kv: [2048, 1500, 700]
    sparse_mode: 3
