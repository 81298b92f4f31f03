"""Tilings in the forms that a CANN project uses."""
