"""The instructions. Each file has a family: its builder calls, parameter ranges and effects."""
