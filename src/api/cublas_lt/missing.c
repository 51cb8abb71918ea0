#include "api/cudart/missing.h"

#define IMPLEMENTED(name)
#define ALIAS(name, target)
#define MISSING(name) CW_DEFINE_MISSING(name)

#include "api/cublas_lt/functions.def"
