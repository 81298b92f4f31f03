"""A rule as a C++ header, whose formulas are read off the operator's own."""
