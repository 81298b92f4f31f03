op: custom
source: rms_norm.cpp
entry: rms_norm
struct: {file: rms_norm.cpp, name: RmsTiling}
args:
  - {name: x, dtype: float16, shape: [rows, columns]}
  - {name: gamma, dtype: float16, shape: [columns]}
  - {name: y, dtype: float16, shape: [rows, columns], output: true}
reference: rms_norm.py:rms_norm
derive: {rowsPerCore: "ceil_div(rows, blockDim)"}
tiling: {blockDim: 48}
cases:
  - {name: small, vars: {rows: 8, columns: 1024}}
  - {name: large, vars: {rows: 16384, columns: 1024}}
  - {name: huge, vars: {rows: 4194304, columns: 4096}}
