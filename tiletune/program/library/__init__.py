"""The library: calls that the vendor makes of several instructions."""
