"""The Program, which every reader reads, and the builder on which kernels write it."""
