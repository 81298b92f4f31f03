"""The C++ front end: compiles Ascend C against our own headers, and records it as a Program."""
