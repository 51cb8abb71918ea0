/* What a running kernel asks of the runtime. */
#ifndef CW_RUNTIME_SERVICES_H
#define CW_RUNTIME_SERVICES_H

#include "runtime/device_calls.h"

cw_device_callbacks cw_services_for(cw_running_kernel *kernel);

/* How many bytes the requesting thread may read from the address; 0 for a wild one. */
size_t cw_readable_bytes(const cw_service_request *request, uint64_t address);
/* Measures a string of at most `limit` characters. False if the thread cannot read all of it. */
bool cw_measure_string(const cw_service_request *request, uint64_t address, size_t limit,
                       size_t *length);

cw_status cw_serve_printf(const cw_service_request *request, uint64_t *result);

/* deadlocks.c */
bool cw_is_deadlocked(void *context, uint32_t episode);

#endif
