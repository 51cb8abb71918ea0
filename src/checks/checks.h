/*
 * The checker behind `crosswarp check`. It is a device that runs kernels on the vm and watches
 * every access, and the runtime tells it the rest. Findings go to the journal. Any thread may call
 * these, with any of the runtime's locks held.
 */
#ifndef CW_CHECKS_H
#define CW_CHECKS_H

#include "checks/kinds.h"
#include "devices/device.h"

/* Comes first. */
const cw_device *cw_check_start(cw_check_set checks);
/* At the end of the process. */
void cw_check_finish(bool finds_leaks);

/* Memory */

/* Bytes to leave unused between variables, so that a stray index meets nothing. */
enum { CW_CHECK_GAP = 4096 };

typedef struct {
    const char *kind; /* such as "device allocation"; it must last */
    const char *name; /* of a variable */
    uint64_t address;
    uint64_t size;
    bool starts_unwritten; /* and only kernels and copies can write it */
    bool needs_free;
} cw_check_memory;

void cw_check_add_memory(const cw_check_memory *memory);
/* `is_abandoned` says that it goes without having been freed. */
void cw_check_remove_memory(uint64_t address, bool is_abandoned);
/* `kind` is what the call frees, as in cw_check_memory. */
void cw_check_refused_free(uint64_t address, const char *kind);

void cw_check_transfer(const cw_transfer *transfer);
/* By a library such as cuBLAS. The name must last. */
void cw_check_routine_access(const char *routine, cw_layout layout, cw_extent extent,
                             bool is_written);
void cw_check_refused_transfer(uint64_t address, uint64_t size, bool is_written);

/* The order of work. Tickets grow, whatever the stream. */

typedef struct cw_check_stream cw_check_stream;
typedef struct cw_check_work cw_check_work;

/* With no `legacy`, it is a context's legacy stream. `blocks` says that the two wait for each
 * other. */
cw_check_stream *cw_check_add_stream(cw_check_stream *legacy, bool blocks);
/* The work also waits for `awaited`, if there is one, up to that ticket. */
cw_check_work *cw_check_submit(cw_check_stream *stream, uint64_t ticket,
                               const cw_check_stream *awaited, uint64_t awaited_ticket);
/* What this thread does between these two is that work's. The second frees it. */
void cw_check_begin_work(cw_check_work *work, bool is_host_code);
void cw_check_end_work(void);

/* The host has waited for these. */
void cw_check_await_stream(const cw_check_stream *stream, uint64_t ticket);
void cw_check_await_context(const cw_check_stream *legacy, bool only_blocking);
void cw_check_await_all(void);

#endif
