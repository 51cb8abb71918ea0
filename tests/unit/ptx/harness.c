#include "unit/ptx/harness.h"

enum { ARCHITECTURE = 80, MAX_TEXTS = 4 };

cw_arena *arena;

int create_arena(void **state)
{
    (void)state;
    arena = cw_arena_create();
    return arena ? 0 : -1;
}

int destroy_arena(void **state)
{
    (void)state;
    cw_arena_destroy(arena);
    return 0;
}

cw_image image_of(const char *text)
{
    return (cw_image){"test.ptx", text, strlen(text)};
}

cw_ptx_module *open_texts(const char *const *texts, size_t count)
{
    cw_image images[MAX_TEXTS];
    assert_in_range(count, 1, MAX_TEXTS);
    for (size_t i = 0; i < count; i++) {
        images[i] = image_of(texts[i]);
    }
    cw_ptx_module *module;
    cw_diagnostic diagnostic;
    cw_expect_ok(cw_ptx_module_open(images, count, ARCHITECTURE, &module, &diagnostic),
                 &diagnostic);
    return module;
}

cw_ptx_module *open_text(const char *text)
{
    return open_texts(&text, 1);
}

static cw_status lower_and_close(cw_ptx_module *module, cw_program **program,
                                 cw_diagnostic *diagnostic)
{
    const cw_ptx_kernel *kernel = cw_ptx_find_kernel(module, "k");
    assert_non_null(kernel);
    cw_status status = cw_ptx_lower(module, kernel, arena, program, diagnostic);
    cw_ptx_module_close(module);
    if (status == CW_OK) {
        cw_expect_ok(cw_program_validate(*program, diagnostic), diagnostic);
    }
    return status;
}

cw_status try_lower(const char *text, cw_program **program, cw_diagnostic *diagnostic)
{
    cw_image image = image_of(text);
    cw_ptx_module *module;
    CW_TRY(cw_ptx_module_open(&image, 1, ARCHITECTURE, &module, diagnostic));
    return lower_and_close(module, program, diagnostic);
}

cw_program *lower_module(cw_ptx_module *module)
{
    cw_program *program;
    cw_diagnostic diagnostic;
    cw_expect_ok(lower_and_close(module, &program, &diagnostic), &diagnostic);
    return program;
}

cw_program *lower(const char *text)
{
    return lower_module(open_text(text));
}

static cw_test_launch launch_of(uint32_t threads)
{
    return (cw_test_launch){
        .block = {.x = threads},
        .dynamic_shared_size = DYNAMIC_SHARED_SIZE,
        .buffer = CW_NEW_ARRAY(arena, uint32_t, BUFFER_WORDS),
        .size = BUFFER_WORDS * sizeof(uint32_t),
    };
}

uint32_t *run_program(const cw_program *program, uint32_t threads)
{
    cw_test_launch launch = launch_of(threads);
    cw_diagnostic diagnostic;
    cw_expect_ok(cw_test_run(program, launch, &diagnostic), &diagnostic);
    return launch.buffer;
}

uint32_t *run(const char *text, uint32_t threads)
{
    return run_program(lower(text), threads);
}

cw_status run_to_fault(const char *text, cw_diagnostic *diagnostic)
{
    return cw_test_run(lower(text), launch_of(1), diagnostic);
}

void expect_examples(const example *examples, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        uint32_t result = run(examples[i].text, 1)[0];
        if (result != examples[i].result) {
            fail_msg("0x%x, not 0x%x, from:\n%s", result, examples[i].result, examples[i].text);
        }
    }
}
