op: .
inputs: {x: [{range: [1, 60000]}]}
reference: reference.py:negate
