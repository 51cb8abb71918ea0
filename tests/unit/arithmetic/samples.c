#include "samples.h"

#include <inttypes.h>
#include <string.h>

#include "devices/device.h"
#include "ir/floats.h"

enum { BLOCK_SIZE = 32 };

static cw_value *address_of_sample(cw_builder *builder, const sample *samples)
{
    cw_value *block = cw_leaf(builder, CW_OP_SPECIAL, CW_I32, CW_SPECIAL_BLOCK_X);
    cw_value *thread = cw_leaf(builder, CW_OP_SPECIAL, CW_I32, CW_SPECIAL_THREAD_X);
    cw_value *index = cw_binary(builder, CW_OP_ADD,
                                cw_binary_constant(builder, CW_OP_MUL, block, BLOCK_SIZE), thread);
    cw_value *offset = cw_binary_constant(builder, CW_OP_MUL, index, sizeof(sample));
    return cw_binary_constant(builder, CW_OP_ADD, cw_resize(builder, CW_I64, offset, false),
                              (uintptr_t)samples);
}

static cw_program *build_kernel(cw_arena *arena, computation work, const sample *samples)
{
    cw_program *program = cw_program_create(arena);
    cw_function *kernel = cw_add_function(program, "samples");
    cw_builder builder = cw_builder_at_end(cw_entry_of(kernel));
    cw_value *address = address_of_sample(&builder, samples);
    cw_value *sources[SOURCE_COUNT];
    for (unsigned i = 0; i < SOURCE_COUNT; i++) {
        sources[i] = cw_load(&builder, CW_SPACE_GLOBAL, work.source_type, address);
        address = cw_binary_constant(&builder, CW_OP_ADD, address, sizeof(uint64_t));
    }
    cw_value *result = cw_bits_of(&builder, work.build(&builder, sources, work.context));
    cw_store(&builder, CW_SPACE_GLOBAL, address, cw_resize(&builder, CW_I64, result, false));
    cw_leaf(&builder, CW_OP_RETURN, CW_VOID, 0);
    if (work.pass) {
        work.pass(kernel);
    }
    return program;
}

static bool find_samples(void *samples, uint64_t address, cw_address_range *range)
{
    *range = (cw_address_range){(uintptr_t)samples, (uintptr_t)((sample *)samples + SAMPLE_COUNT)};
    return address >= range->begin && address < range->end;
}

static void expect_ok(cw_status status, const cw_diagnostic *diagnostic)
{
    if (status != CW_OK) {
        fail_msg("%s", diagnostic->message);
    }
}

void run_samples(computation work, sample *samples)
{
    cw_arena *arena = cw_arena_create();
    cw_program *program = build_kernel(arena, work, samples);
    cw_diagnostic diagnostic = {0};
    expect_ok(cw_program_validate(program, &diagnostic), &diagnostic);

    cw_device_kernel *kernel = NULL;
    expect_ok(cw_vm_device.load(program, &kernel, &diagnostic), &diagnostic);
    cw_device_callbacks callbacks = {.context = samples, .find_memory = find_samples};
    cw_launch launch = {.grid = {SAMPLE_COUNT / BLOCK_SIZE, 1, 1},
                        .block = {BLOCK_SIZE, 1, 1},
                        .callbacks = &callbacks};
    expect_ok(cw_vm_device.launch(kernel, &launch, &diagnostic), &diagnostic);
    cw_vm_device.unload(kernel);
    cw_arena_destroy(arena);
}

void fail_sample(const char *what, const sample *got, uint64_t expected)
{
    fail_msg("%s of %#" PRIx64 ", %#" PRIx64 ", %#" PRIx64 " gave %#" PRIx64 ", not %#" PRIx64,
             what, got->sources[0], got->sources[1], got->sources[2], got->result, expected);
}

uint64_t random_bits(void)
{
    static uint64_t state = 1;
    state ^= state << 13;
    state ^= state >> 7;
    state ^= state << 17;
    return state;
}

unsigned random_below(unsigned limit)
{
    return (unsigned)((random_bits() >> 32) % limit);
}

uint64_t awkward_integer(unsigned bits)
{
    uint64_t value = random_below(2) ? 0 : UINT64_MAX;
    for (unsigned runs = random_below(4); runs > 0; runs--) {
        value ^= cw_low_bits(random_below(bits + 1));
    }
    if (random_below(3) == 0) {
        uint64_t noisy = cw_low_bits(random_below(2) ? bits : random_below(bits));
        value ^= random_bits() & noisy;
    }
    return value & cw_low_bits(bits);
}

uint64_t awkward_float(unsigned exponent_bits, unsigned fraction_bits)
{
    uint64_t top = cw_low_bits(exponent_bits);
    const uint64_t centres[] = {0, top / 4, top / 2, top / 2, 3 * top / 4, top, random_bits()};
    uint64_t exponent = centres[random_below(CW_COUNT_OF(centres))];
    unsigned spread = random_below(2) ? 1 : (2 * fraction_bits) + 4;
    exponent = (exponent + random_below((2 * spread) + 1) - spread) & top;
    uint64_t sign = random_below(2);
    return (((sign << exponent_bits) | exponent) << fraction_bits) | awkward_integer(fraction_bits);
}

uint64_t awkward_value(cw_type type)
{
    return type == CW_F32 ? awkward_float(8, 23) : awkward_float(11, 52);
}

double number_of(cw_type type, uint64_t bits)
{
    float narrow;
    double wide;
    memcpy(&narrow, &(uint32_t){(uint32_t)bits}, sizeof narrow);
    memcpy(&wide, &bits, sizeof wide);
    return type == CW_F32 ? narrow : wide;
}

uint64_t bits_of(cw_type type, double number)
{
    uint32_t narrow;
    uint64_t wide;
    memcpy(&narrow, &(float){(float)number}, sizeof narrow);
    memcpy(&wide, &number, sizeof wide);
    return type == CW_F32 ? narrow : wide;
}
