#include "unit/cpu/fixture.h"

cw_test_launch cw_test_on_cpu(uint32_t blocks, uint32_t threads, uint32_t *words)
{
    return (cw_test_launch){.device = &cw_cpu_device,
                            .grid = {.x = blocks},
                            .block = {.x = threads},
                            .buffer = words,
                            .size = CW_TEST_WORDS * sizeof *words};
}

bool cw_test_multiplies(uint32_t factor, uint32_t blocks)
{
    char text[1024];
    snprintf(text, sizeof text, "%s%u%s", CW_TEST_KERNEL "%product = i32 mul %thread, i32 ", factor,
             "\n%old = i32 atomic.global.relaxed.add %cell, %product\nreturn");
    uint32_t words[CW_TEST_WORDS] = {0};
    cw_diagnostic diagnostic;
    if (cw_test_run_text(text, cw_test_on_cpu(blocks, CW_TEST_WORDS, words), &diagnostic) !=
        CW_OK) {
        cw_diagnostic_print(&diagnostic, stderr);
        return false;
    }
    bool right = true;
    for (uint32_t i = 0; i < CW_TEST_WORDS; i++) {
        right &= words[i] == i * factor * blocks;
    }
    return right;
}
