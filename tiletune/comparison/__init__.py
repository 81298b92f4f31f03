"""Holds a kernel's outputs against its reference, and says when that proves little."""
