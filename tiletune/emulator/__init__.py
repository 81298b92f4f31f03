"""Runs a Program on real bytes, and reports what only running can show."""
