"""Figures for docs/benchmarks.md and docs/cost-model.md. Run one as `python -m benchmarks.NAME`."""

import os

os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # as the command line does
