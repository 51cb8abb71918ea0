#include "api/cudart/missing.h"

#define ABSENT(name)
#define ADAPTED(name)
#define RENAMED(name, new_name)
#define MISSING(name) CW_DEFINE_MISSING(name)

#include "api/cudart12/functions.def"
