op: .
vars: {n: {range: [1, 200000]}}
reference: reference.py:square
cases:
  - inputs: {x: [n]}
  - inputs: {x: [n], addend: [n]}
