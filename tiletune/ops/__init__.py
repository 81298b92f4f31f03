"""The operators: each has its spec keys, stock rule, search space, kernel and reference."""
