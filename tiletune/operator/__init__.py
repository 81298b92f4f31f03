"""What an operator is made of: keys, a tiling rule, a kernel and a reference."""
