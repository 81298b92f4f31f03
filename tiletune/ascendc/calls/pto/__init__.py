"""The calls of PTO. `operations` declares each, and hands it to the lowering in program/pto."""
