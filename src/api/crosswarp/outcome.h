/* How the functions of crosswarp.h fail. */
#ifndef CW_API_CROSSWARP_OUTCOME_H
#define CW_API_CROSSWARP_OUTCOME_H

#include <crosswarp.h>

#include "base/diagnostic.h"

#pragma GCC visibility push(hidden)
extern _Thread_local cw_diagnostic cw_public_failure;

crosswarp_status cw_outcome(cw_status status);
crosswarp_status cw_refuse_null(void);
#pragma GCC visibility pop

#endif
