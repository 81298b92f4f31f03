"""Building C++: the compiler, the build cache, its diagnostics, and struct layouts."""
