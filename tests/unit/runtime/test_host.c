/* The memory and the pool of threads that the host's devices share. */
#include <pthread.h>
#include <sched.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stdatomic.h>
#include <stddef.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include <cmocka.h>

#include "devices/host.h"

enum { MEGABYTE = 1 << 20 };

static char *allocate(size_t size)
{
    cw_diagnostic diagnostic;
    uint64_t address = 0;
    assert_int_equal(cw_host_allocate(size, &address, &diagnostic), CW_OK);
    assert_int_equal(address % 256, 0);
    assert_true(cw_host_is_reserved(address));
    return (char *)(uintptr_t)address;
}

/* The system refuses to write from memory that it cannot read. */
static bool is_readable(const char *byte)
{
    int ends[2];
    assert_int_equal(pipe(ends), 0);
    bool readable = write(ends[1], byte, 1) == 1;
    close(ends[0]);
    close(ends[1]);
    return readable;
}

static void large_allocations_have_gaps_and_are_staggered(void **state)
{
    (void)state;
    const size_t size = 4 * MEGABYTE;
    char *blocks[4];
    for (size_t i = 0; i < CW_COUNT_OF(blocks); i++) {
        blocks[i] = allocate(size);
    }
    for (size_t i = 0; i < CW_COUNT_OF(blocks); i++) {
        assert_int_equal(blocks[i][0] | blocks[i][size - 1], 0);
        assert_false(is_readable(blocks[i] + size + MEGABYTE));
        assert_false(is_readable(blocks[i] - MEGABYTE));
        for (size_t j = 0; j < i; j++) {
            assert_int_not_equal((uintptr_t)blocks[i] % 4096, (uintptr_t)blocks[j] % 4096);
        }
    }
    for (size_t i = 0; i < CW_COUNT_OF(blocks); i++) {
        cw_host_release((uintptr_t)blocks[i], size);
    }
}

static void the_pool_is_reused_and_bounded(void **state)
{
    (void)state;
    const size_t sizes[] = {100, 100000, 7 * MEGABYTE};
    for (size_t i = 0; i < CW_COUNT_OF(sizes); i++) {
        char *block = allocate(sizes[i]);
        block[0] = 1;
        cw_host_release((uintptr_t)block, sizes[i]);
        assert_int_equal(allocate(sizes[i])[0], 1);
        cw_host_release((uintptr_t)block, sizes[i]);
    }
    size_t size = cw_host_memory_size() / 4;
    char *huge = allocate(size);
    cw_host_release((uintptr_t)huge, size);
    assert_false(is_readable(huge));
}

static void live_allocations_never_overlap(void **state)
{
    (void)state;
    struct {
        char *data;
        size_t size;
    } live[64] = {{0}};
    unsigned seed = 1;
    for (int round = 0; round < 20000; round++) {
        size_t slot = (size_t)rand_r(&seed) % CW_COUNT_OF(live);
        if (live[slot].data) {
            cw_host_release((uintptr_t)live[slot].data, live[slot].size);
        }
        size_t size = 1 + ((size_t)rand_r(&seed) % ((size_t)1 << (rand_r(&seed) % 23)));
        char *data = allocate(size);
        for (size_t i = 0; i < CW_COUNT_OF(live); i++) {
            assert_true(i == slot || !live[i].data || data >= live[i].data + live[i].size ||
                        data + size <= live[i].data);
        }
        live[slot].data = data;
        live[slot].size = size;
    }
    for (size_t i = 0; i < CW_COUNT_OF(live); i++) {
        cw_host_release((uintptr_t)live[i].data, live[i].size);
    }
    assert_int_equal(cw_host_memory_used(), 0);
}

enum { ITEM_COUNT = 64, CALLER_COUNT = 4, ROUND_COUNT = 3000 };

typedef struct {
    _Atomic int next;
    int done[ITEM_COUNT];
} job;

static void do_items(void *context, uint32_t worker)
{
    (void)worker;
    job *shared = context;
    for (int item = shared->next++; item < ITEM_COUNT; item = shared->next++) {
        shared->done[item]++;
    }
}

static void *run_jobs(void *completed)
{
    for (int round = 0; round < ROUND_COUNT; round++) {
        job fresh = {0};
        cw_host_run_parallel(do_items, &fresh, 3);
        for (int item = 0; item < ITEM_COUNT; item++) {
            *(_Atomic int *)completed += fresh.done[item] == 1;
        }
    }
    return NULL;
}

static void several_callers_share_the_pool(void **state)
{
    (void)state;
    _Atomic int completed = 0;
    pthread_t callers[CALLER_COUNT];
    for (int i = 0; i < CALLER_COUNT; i++) {
        assert_int_equal(pthread_create(&callers[i], NULL, run_jobs, (void *)&completed), 0);
    }
    for (int i = 0; i < CALLER_COUNT; i++) {
        pthread_join(callers[i], NULL);
    }
    assert_int_equal(completed, CALLER_COUNT * ROUND_COUNT * ITEM_COUNT);
}

static void meet(void *context, uint32_t worker)
{
    _Atomic uint32_t *sum = context;
    *sum += worker + 1;
    uint32_t count = cw_host_core_count();
    while (*sum != count * (count + 1) / 2) {
        sched_yield();
    }
}

static void sleeping_workers_wake_with_their_own_numbers(void **state)
{
    (void)state;
    for (unsigned pause = 0; pause < 200; pause += 4) {
        _Atomic uint32_t sum = 0;
        cw_host_run_parallel(meet, (void *)&sum, UINT32_MAX);
        assert_int_equal(sum, cw_host_core_count() * (cw_host_core_count() + 1) / 2);
        usleep(pause);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(large_allocations_have_gaps_and_are_staggered),
        cmocka_unit_test(the_pool_is_reused_and_bounded),
        cmocka_unit_test(live_allocations_never_overlap),
        cmocka_unit_test(several_callers_share_the_pool),
        cmocka_unit_test(sleeping_workers_wake_with_their_own_numbers),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
