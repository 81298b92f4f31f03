#include "split.h"

#include "util/math_util.h"

uint32_t RowsPerCore(uint32_t rows, uint32_t cores) { return Ops::Base::CeilDiv(rows, cores); }
