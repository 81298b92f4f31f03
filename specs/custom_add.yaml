# Your own Ascend C kernel, compiled as it is. It needs g++. See docs/own-kernels.md.
op: custom
source: custom_add/add_custom.cpp
entry: add_custom
struct: {file: custom_add/add_tiling.h, name: AddTilingData}
args:
  - {name: x, dtype: float16, shape: [n]}
  - {name: y, dtype: float16, shape: [n]}
  - {name: z, dtype: float16, shape: [n], output: true}
reference: custom_add/reference.py:add
space:
  blockDim: {range: [1, vector_cores]}
  tileLength: {range: [16, 16384, 16]}
  bufferNum: [1, 2]
derive:
  totalLength: n
  perCore: align_up(ceil_div(n, blockDim), 16)
cases:
  - name: ragged
    vars: {n: 100003}
  - name: large
    vars: {n: 8 * 1024 * 1024}
