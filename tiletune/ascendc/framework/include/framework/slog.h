// The numbers with which a repository's own log macros call the system's.
#pragma once

enum { OP = OP_MODULE_ID, ASCENDCKERNEL = 70 };
enum { DLOG_TYPE_DEBUG, DLOG_TYPE_RUN };
