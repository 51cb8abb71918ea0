/* The advice that a program has given about managed memory. */
#include <stdlib.h>

#include "runtime/memory/allocations.h"

enum { PAGE_SIZE = 4096 };

/* Zeroed, it holds no advice. An allocation gets an array of these with its first. */
typedef struct {
    bool is_read_mostly;
    uint8_t preferred; /* counted from CW_NO_LOCATION */
    uint8_t prefetched;
    uint32_t accessors;
} page;

typedef struct {
    uint64_t address;
    uint64_t size;
    cw_advice_change change;
    int location;
    cw_advice *advice;
} request;

cw_error cw_managed_check(uint64_t address, uint64_t size)
{
    CW_CHECK(cw_runtime_check());
    cw_allocation allocation;
    bool is_managed = cw_memory_find(address, &allocation) &&
                      allocation.kind == CW_MEMORY_MANAGED &&
                      size <= allocation.size - (address - allocation.address);
    return is_managed ? CW_SUCCESS : CW_ERROR_INVALID_VALUE;
}

/* Pages count from the start of the allocation, as they would if it began on one. */
static cw_error find_pages(cw_allocation *allocation, const request *self, page **begin, page **end)
{
    if (!allocation->attachment) {
        allocation->attachment = calloc((allocation->size / PAGE_SIZE) + 1, sizeof(page));
    }
    page *pages = allocation->attachment;
    if (!pages) {
        return CW_ERROR_OUT_OF_MEMORY;
    }
    uint64_t offset = self->address - allocation->address;
    *begin = pages + (offset / PAGE_SIZE);
    *end = pages + (cw_align_up(offset + self->size, PAGE_SIZE) / PAGE_SIZE);
    return CW_SUCCESS;
}

static void change_page(page *state, cw_advice_change change, int location)
{
    switch (change) {
    case CW_ADVISE_READ_MOSTLY: state->is_read_mostly = true; break;
    case CW_ADVISE_NOT_READ_MOSTLY: state->is_read_mostly = false; break;
    case CW_ADVISE_PREFERRED: state->preferred = (uint8_t)(location - CW_NO_LOCATION); break;
    case CW_ADVISE_NONE_PREFERRED: state->preferred = 0; break;
    case CW_ADVISE_ACCESSED_BY: state->accessors |= 1U << (location - CW_HOST_LOCATION); break;
    case CW_ADVISE_NOT_ACCESSED_BY:
        state->accessors &= ~(1U << (location - CW_HOST_LOCATION));
        break;
    case CW_ADVISE_PREFETCHED: state->prefetched = (uint8_t)(location - CW_NO_LOCATION); break;
    }
}

static cw_error change_pages(cw_allocation *allocation, void *context)
{
    const request *self = context;
    page *state = NULL;
    page *end = NULL;
    CW_CHECK(find_pages(allocation, self, &state, &end));
    for (; state < end; state++) {
        change_page(state, self->change, self->location);
    }
    return CW_SUCCESS;
}

cw_error cw_managed_advise(uint64_t address, uint64_t size, cw_advice_change change, int location)
{
    CW_CHECK(cw_managed_check(address, size));
    return cw_allocations_change(address, change_pages,
                                 &(request){address, size, change, location, NULL});
}

static cw_error read_pages(cw_allocation *allocation, void *context)
{
    const request *self = context;
    page *state = NULL;
    page *end = NULL;
    CW_CHECK(find_pages(allocation, self, &state, &end));
    page common = *state;
    for (; state < end; state++) {
        common.is_read_mostly &= state->is_read_mostly;
        common.preferred = common.preferred == state->preferred ? common.preferred : 0;
        common.prefetched = common.prefetched == state->prefetched ? common.prefetched : 0;
        common.accessors &= state->accessors;
    }
    *self->advice = (cw_advice){common.is_read_mostly, common.preferred + CW_NO_LOCATION,
                                common.prefetched + CW_NO_LOCATION, common.accessors};
    return CW_SUCCESS;
}

cw_error cw_managed_read_advice(uint64_t address, uint64_t size, cw_advice *advice)
{
    CW_CHECK(size ? cw_managed_check(address, size) : CW_ERROR_INVALID_VALUE);
    return cw_allocations_change(address, read_pages,
                                 &(request){.address = address, .size = size, .advice = advice});
}
