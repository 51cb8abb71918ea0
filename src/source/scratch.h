/* A folder for a compiler's files, which is removed even after a Ctrl-C. */
#ifndef CW_SOURCE_SCRATCH_H
#define CW_SOURCE_SCRATCH_H

#include "base/base.h"

/* Calls `work`, under an arena guard, while there is a folder at the path that it puts in `folder`.
 */
cw_status cw_with_scratch(char *folder, cw_status (*work)(void *context, cw_diagnostic *diagnostic),
                          void *context, cw_diagnostic *diagnostic);

#endif
