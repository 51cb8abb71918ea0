/* Memory, containers and diagnostics: what every other folder builds on. */
#ifndef CW_BASE_H
#define CW_BASE_H

#include "base/arena.h"
#include "base/array.h"
#include "base/bits.h"
#include "base/diagnostic.h"
#include "base/map.h"
#include "base/text.h"

#endif
