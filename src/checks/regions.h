/* What is known about global memory: whose it is, whether it is written, and who touched it. */
#ifndef CW_CHECKS_REGIONS_H
#define CW_CHECKS_REGIONS_H

#include "checks/races.h"

typedef struct {
    cw_object object;
    bool is_live;
    bool needs_free;
    uint64_t *written; /* a bit for each byte; NULL if all count as written */
    cw_history history;
} cw_region;

/* The one that holds the address, live or freed, or NULL. */
cw_region *cw_region_at(uint64_t address);
/* That, or else one that an index gone astray may well have meant, or NULL. */
const cw_region *cw_region_near(uint64_t address);
/* Says for a message what an address is if it is near no region, or gives "". */
const char *cw_describe_stray(uint64_t address);

/* Clears the histories if they have taken too much of the machine's memory. */
void cw_regions_trim(void);
void cw_report_leaks(void);

/* The device's own two functions. They need no lock. */
cw_status cw_allocate_with_margins(size_t size, uint64_t *address, cw_diagnostic *diagnostic);
void cw_quarantine(uint64_t address, size_t size);

/* Who is calling the runtime on this thread: a kernel's thread if one has been set, else the host.
 */
void cw_set_caller(const cw_place *place);
cw_place cw_find_caller(void);

#endif
