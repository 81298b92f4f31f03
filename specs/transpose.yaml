# Transposes from real models.
op: transpose
chip: Ascend910B2
dtype: float16
cases:
  - name: llama-prefill          # [tokens, heads, head size] to heads first
    shape: [4096, 32, 128]
    perm: [1, 0, 2]
  - name: llama-decode
    shape: [16, 32, 128]
    perm: [1, 0, 2]
  - name: bert-keys              # K to K transposed, for 32 x 12 heads
    shape: [384, 128, 64]
    perm: [0, 2, 1]
  - name: resnet-maps            # 7 x 7 feature maps, H and W swapped
    shape: [16384, 7, 7]
    perm: [0, 2, 1]
  - name: hd-frame               # an RGB frame, rows and columns swapped
    dtype: float32
    shape: [1080, 1920, 3]
    perm: [1, 0, 2]
  - name: swin-heads             # windows of 49 tokens, split into 3 heads
    dtype: bfloat16
    shape: [2048, 49, 3, 32]
    perm: [0, 2, 1, 3]
