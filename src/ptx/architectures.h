/* The compute capabilities that a device can report, and their limits. */
#ifndef CW_PTX_ARCHITECTURES_H
#define CW_PTX_ARCHITECTURES_H

#include "base/diagnostic.h"

enum { CW_DEFAULT_ARCHITECTURE = 80 };

typedef struct {
    unsigned number;               /* such as 80 */
    uint32_t max_shared_size;      /* of a block */
    uint32_t reserved_shared_size; /* what the system adds to each block's */
    uint32_t processor_threads;
    uint32_t processor_blocks;
} cw_architecture;

/* The one that CROSSWARP_ARCH names, or the default. */
cw_status cw_chosen_architecture(const cw_architecture **architecture, cw_diagnostic *diagnostic);

#endif
