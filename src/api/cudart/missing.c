#include "api/cudart/missing.h"

#define IMPLEMENTED(name)
#define MISSING(name) CW_DEFINE_MISSING(name)

#include "api/cudart/functions.def"
