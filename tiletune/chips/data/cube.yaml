# The cube core.
format: 1
timing: {}
