"""Tiling tables: writing them, gating them, and moving tilings in and out."""
