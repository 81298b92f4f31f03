"""The means of declaring a call: parameter types, the registry, and the C++ made from them."""
