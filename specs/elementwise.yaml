# Element-wise steps of a transformer layer.
op: elementwise
chip: Ascend910B2
cases:
  - {name: residual-add, function: add, dtype: float16, shape: [4096, 4096]}
  - {name: gate-mul, function: mul, dtype: bfloat16, shape: [512, 11008]}
  - {name: decode-add, function: add, dtype: bfloat16, shape: [8, 4096], cache: warm}
  - {name: logits-exp, function: exp, dtype: float32, shape: [32, 50257]}
