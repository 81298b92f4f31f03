"""Figures for docs/benchmarks.md and docs/cost-model.md. Run one as `python -m benchmarks.NAME`."""
