# A kernel in PTO's tile language, compiled as it is. It needs g++. See docs/pto.md.
op: custom
source: softmax_pto/softmax.cpp
entry: softmax<tileRows, cols>
args:
  - {name: x, dtype: float32, shape: [rows, cols]}
  - {name: y, dtype: float32, shape: [rows, cols], output: true}
reference: softmax_pto/reference.py:softmax
space:
  blockDim: {range: [1, vector_cores]}
  tileRows: [8, 16, 32, 64]
stock: {blockDim: 8, tileRows: 8}
cases:
  - name: ragged
    vars: {rows: 3001, cols: 250}
