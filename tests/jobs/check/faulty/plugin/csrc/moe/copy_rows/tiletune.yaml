op: .
inputs: {x: [{range: [1, 100]}, {range: [1, 10000]}]}
