"""The command line: a file for each command. Heavy imports wait until a command runs."""
