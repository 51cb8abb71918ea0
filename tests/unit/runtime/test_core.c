/* The core through its own interface, so that the sanitizers see modules and streams come and go.
 */
#include <pthread.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdlib.h>

#include <cmocka.h>

#include "runtime/runtime.h"

static const char ptx[] = ".version 8.0\n.target sm_80\n.address_size 64\n"
                          ".global .u32 total = 5;\n"
                          ".entry add(.param .u32 amount) {\n"
                          "  .reg .u32 %r;\n"
                          "  ld.param.u32 %r, [amount];\n"
                          "  red.global.add.u32 [total], %r;\n"
                          "  ret;\n"
                          "}\n";

static const struct {
    uint32_t magic;
    uint32_t version;
    const void *data;
    const void *linked;
} wrapper = {0x466243B1, 1, ptx, NULL};

static char add_symbol;
static char total_symbol;

static cw_module *register_module(void)
{
    cw_module *module = cw_module_register(&wrapper);
    cw_module_register_kernel(module, &add_symbol, "add");
    cw_module_register_variable(module, &total_symbol, "total");
    return module;
}

static cw_error add(uint32_t amount, cw_stream stream)
{
    void *arguments[] = {&amount};
    cw_kernel_call call = {&add_symbol, {{1, 1, 1}, {1, 1, 1}, 0}, .arguments = arguments};
    return cw_operation_submit(&(cw_operation){CW_OPERATION_KERNEL, .kernel = call}, stream);
}

static uint32_t read_total(void)
{
    uint32_t total = 0;
    cw_region source = {0};
    cw_extent extent = {0, 1, 1};
    assert_int_equal(cw_variable_find(&total_symbol, &source.address, &extent.width), CW_SUCCESS);
    assert_int_equal(cw_context_synchronise(cw_primary_context(0)), CW_SUCCESS);
    cw_copy copy = {{.address = (uintptr_t)&total}, source, .extent = extent};
    assert_int_equal(cw_transfer_submit(&(cw_operation){CW_OPERATION_COPY, .copy = copy},
                                        (cw_ordering){.stream = CW_LEGACY_STREAM}),
                     CW_SUCCESS);
    return total;
}

static void a_module_can_go_while_its_kernels_are_queued(void **state)
{
    (void)state;
    for (int round = 0; round < 5; round++) {
        cw_module *module = register_module();
        assert_int_equal(read_total(), 5);
        for (int i = 0; i < 200; i++) {
            assert_int_equal(add(1, CW_LEGACY_STREAM), CW_SUCCESS);
        }
        cw_module_unregister(module);
        assert_int_equal(add(1, CW_LEGACY_STREAM), CW_ERROR_INVALID_FUNCTION);
    }
    assert_int_equal(cw_context_synchronise(cw_primary_context(0)), CW_SUCCESS);
}

enum { THREAD_COUNT = 4, ROUND_COUNT = 500 };

/* Everything is destroyed while work that uses it is still pending. */
static cw_error churn_once(int round)
{
    cw_stream stream = 0;
    cw_event event = 0;
    cw_region block = {0};
    CW_CHECK(cw_stream_create((cw_stream_options){.non_blocking = round % 2}, &stream));
    CW_CHECK(cw_event_create(true, &event));
    CW_CHECK(cw_memory_allocate(CW_MEMORY_DEVICE, 1000, 0, &block.address));
    CW_CHECK(add(1, stream));
    cw_operation fill = {CW_OPERATION_FILL, .fill = {block, {1000, 1, 1}, 1, 1}};
    CW_CHECK(cw_transfer_submit(&fill, (cw_ordering){stream, true}));
    CW_CHECK(cw_event_record(event, stream));
    CW_CHECK(cw_event_hold_stream(event, CW_THREAD_STREAM));
    CW_CHECK(cw_memory_free_in_stream(block.address, CW_THREAD_STREAM));
    CW_CHECK(add(2, round % 3 ? CW_THREAD_STREAM : CW_LEGACY_STREAM));
    CW_CHECK(round % 7 ? cw_stream_destroy(stream) : cw_stream_synchronise(stream));
    return cw_event_destroy(event);
}

static void *churn(void *result)
{
    cw_error *error = result;
    for (int round = 0; round < ROUND_COUNT && *error == CW_SUCCESS; round++) {
        *error = churn_once(round);
    }
    return NULL;
}

static void threads_share_the_runtime_and_a_reset_frees_all(void **state)
{
    (void)state;
    cw_module *module = register_module();
    pthread_t threads[THREAD_COUNT];
    cw_error errors[THREAD_COUNT] = {0};
    for (int i = 0; i < THREAD_COUNT; i++) {
        assert_int_equal(pthread_create(&threads[i], NULL, churn, &errors[i]), 0);
    }
    for (int i = 0; i < THREAD_COUNT; i++) {
        pthread_join(threads[i], NULL);
        assert_int_equal(errors[i], CW_SUCCESS);
    }
    assert_int_equal(read_total(), 5 + (THREAD_COUNT * ROUND_COUNT * 3));

    uint64_t leaked = 0;
    assert_int_equal(cw_memory_allocate(CW_MEMORY_PINNED, 64, 0, &leaked), CW_SUCCESS);
    assert_int_equal(cw_context_reset(cw_primary_context(0)), CW_SUCCESS);
    assert_int_equal(read_total(), 5);
    cw_module_unregister(module);
    cw_device_description device;
    assert_int_equal(cw_runtime_describe(&device), CW_SUCCESS);
    assert_int_equal(device.free_memory, device.memory_size);
}

int main(void)
{
    setenv("CROSSWARP_DEVICE", "vm", 1);
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_module_can_go_while_its_kernels_are_queued),
        cmocka_unit_test(threads_share_the_runtime_and_a_reset_frees_all),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
