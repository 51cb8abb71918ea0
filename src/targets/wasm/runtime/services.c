/* The calls that compiled code makes. A fault is noted in the launch, and then traps. */
#define CW_POOL_PAUSE() ((void)0)

#include <string.h>

#include "devlib/pool.h"
#include "targets/wasm/runtime/launch.h"

__attribute__((import_module("env"), import_name("print"))) int32_t cw_host_print(uint32_t format,
                                                                                  uint32_t packed);
__attribute__((import_module("env"), import_name("now"))) double cw_host_milliseconds(void);

static _Noreturn void report(const cw_simd_block *abi, uint32_t cause, uint32_t thread)
{
    cw_wasm_launch *launch = ((const cw_wasm_block *)abi)->launch;
    uint32_t none = 0;
    if (atomic_compare_exchange_strong(&launch->cause, &none, cause)) {
        memcpy(launch->culprit_block, &abi->specials[CW_SPECIAL_BLOCK_X],
               sizeof launch->culprit_block);
        for (int axis = 0; axis < 3; thread /= launch->block[axis++]) {
            launch->culprit_thread[axis] = thread % launch->block[axis];
        }
        for (int i = 0; i < CW_MAX_SERVICE_ARGUMENTS; i++) {
            launch->assertion[i] = (uint32_t)abi->operands[i][0];
        }
    }
    __builtin_trap();
}

static void trap(cw_simd_block *abi, cw_trap reason)
{
    report(abi, TRAP + reason, 0);
}

static void misaligned(cw_simd_block *abi)
{
    report(abi, MISALIGNED, 0);
}

static void fail(cw_schedule *block, cw_status status, const char *problem)
{
    (void)problem;
    report(&block->abi, status == CW_DEADLOCK ? DEADLOCK : BAD_BARRIER, 0);
}

static uint64_t read_clock(void)
{
    return (uint64_t)(cw_host_milliseconds() * 1e6);
}

static uint64_t serve(cw_simd_block *abi, uint32_t thread, cw_service service)
{
    const cw_wasm_launch *launch = ((const cw_wasm_block *)abi)->launch;
    uint64_t first = abi->operands[0][0];
    switch (service) {
    case CW_SERVICE_PRINTF:
        return (uint64_t)(int64_t)cw_host_print((uint32_t)first, (uint32_t)abi->operands[1][0]);
    case CW_SERVICE_ASSERT: report(abi, ASSERTED, thread);
    default:
        return first || service == CW_SERVICE_MALLOC
                   ? cw_serve_from_pool(launch->pool, launch->pool_size, service, first)
                   : 0;
    }
}

void cw_wasm_offer_services(cw_wasm_block *block)
{
    cw_simd_block *abi = &block->schedule.abi;
    abi->wait = cw_simd_wait_at;
    abi->exchange = cw_simd_exchange;
    abi->serve = serve;
    abi->clock = read_clock;
    abi->trap = trap;
    abi->misaligned = misaligned;
    block->schedule.fail = fail;
}
