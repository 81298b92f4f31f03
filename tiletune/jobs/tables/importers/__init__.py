"""Specs from what a CANN project has already: struct bytes, test strings, logs and profiles."""
