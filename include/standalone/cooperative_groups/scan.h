/* cooperative_groups.h has all that programs expect of this header. */
#include "../cooperative_groups.h"
