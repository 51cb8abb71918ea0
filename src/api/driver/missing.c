#include "api/cudart/missing.h"

#define IMPLEMENTED(name, version)
#define ALIAS(name, version, target)
#define MISSING(name, version) CW_DEFINE_MISSING(name)

#include "api/driver/functions.def"
