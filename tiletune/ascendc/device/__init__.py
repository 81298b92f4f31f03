"""Running a compiled kernel in a child process, and turning its trace into a Program."""
