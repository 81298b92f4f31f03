#include "math_util.h"
