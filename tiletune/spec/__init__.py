"""Specs and tables: from YAML to cases, and back."""
