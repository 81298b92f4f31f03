# Sizes with ranges, for tiletune rule. See docs/rules.md.
op: transpose
name: decode
dtype: {each: [float16, float32]}
shape: [{range: [1, 24]}, 32, 128]
perm: [1, 0, 2]
