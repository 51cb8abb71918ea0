/* Places in the program, which outlast their kernels. They have numbers, to be small; 0 is none. */
#ifndef CW_CHECKS_SITES_H
#define CW_CHECKS_SITES_H

#include "base/journal.h"
#include "checks/state.h"

typedef uint32_t cw_site_id;

typedef struct {
    const char *action; /* "read", "copy" and the like */
    uint32_t size;      /* of a thread's access */
    /* In a kernel. */
    const char *kernel;
    cw_location location;
    /* On the host. */
    const struct cw_host_calls *calls;
} cw_site;

/* A site, and the thread that was there if it is in a kernel. */
typedef struct {
    cw_site_id site;
    cw_dim3 block;
    cw_dim3 thread;
} cw_place;

const cw_site *cw_site_at(cw_site_id id);
cw_site_id cw_site_in_kernel(const cw_instruction *instruction);
/* Where this thread is in the program's host code. */
cw_site_id cw_site_on_host(void);
/* A host site again, with an action. */
cw_site_id cw_site_doing(cw_site_id id, const char *action);

/* Adds its members to the open object. */
void cw_place_write(cw_entry *entry, const cw_place *place);

#endif
