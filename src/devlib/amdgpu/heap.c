/* malloc and free. */
#define CW_POOL_PAUSE() __builtin_amdgcn_s_sleep(1)

#include "devlib/amdgpu/wave.h"
#include "devlib/pool.h"

/* A wave's lanes go one at a time, since one that waited for the lock would stop its holder. */
ROUTINE uint64_t cw_use_heap(uint64_t heap, uint64_t heap_size, uint32_t service, uint64_t argument)
{
    uint64_t result = 0;
    for (uint64_t left = wave_ballot(service == CW_SERVICE_MALLOC || argument); left;
         left &= left - 1) {
        if (place_in_wave() == (uint32_t)__builtin_ctzll(left)) {
            result = cw_serve_from_pool((piece *)heap, heap_size, service, argument);
        }
        __builtin_amdgcn_wave_barrier();
    }
    return result;
}
