#include "devices/cpu/strategy.h"

#include <string.h>

#include "devices/host.h"

enum {
    /* Our frames are larger than a GPU's, since they hold what its registers would. */
    STACK_FACTOR = 4,
    LEAST_STACK = 64 << 10,
    /* In a grid of up to this many threads along x, index arithmetic has room to spare. */
    SMALL_GRID_THREADS = 1 << 29,
    JOINED_THREADS =
        4096, /* along x: longer rows would leave the cache before the next used them */
    /* A small launch has at most these. */
    FEW_THREADS = 32 << 10,
    LITTLE_MEMORY = 4 << 20,
    /* Optimising a kernel of fewer instructions takes no longer than starting the linker. */
    SHORT_KERNEL = 120,
};

#define HUGE_ALLOCATION (UINT64_C(3) << 30)

static uint32_t word_at(const cw_launch *launch, unsigned index)
{
    uint32_t word;
    memcpy(&word, (const char *)launch->parameters + index * sizeof word, sizeof word);
    return word;
}

static uint64_t pointer_at(const cw_launch *launch, unsigned index)
{
    return (uint64_t)word_at(launch, 2 * index + 1) << 32 | word_at(launch, 2 * index);
}

/* The bytes from the address to the end of its allocation, or 0 if it is in none. */
static uint64_t bytes_beyond(const cw_launch *launch, uint64_t address)
{
    cw_address_range range;
    return launch->callbacks->find_memory(launch->callbacks->context, address, &range)
               ? range.end - address
               : 0;
}

/* It saturates. */
static uint64_t times_threads(const cw_launch *launch, uint64_t factor)
{
    uint64_t product;
    return __builtin_mul_overflow(cw_volume(launch->grid), cw_volume(launch->block) * factor,
                                  &product)
               ? UINT64_MAX
               : product;
}

cw_simd_options cw_cpu_options_for(const cw_launch *launch)
{
    uint32_t small_grid = SMALL_GRID_THREADS / launch->block.x;
    cw_simd_options options = {
        .block = {launch->block.x, launch->block.y, launch->block.z},
        .max_grid_x = launch->grid.x <= small_grid ? small_grid : INT32_MAX,
        .stack_size = CW_MIN(LEAST_STACK + launch->stack_size * STACK_FACTOR, CW_MAX_LOCAL_SIZE),
        .has_huge_memory = launch->largest_allocation > HUGE_ALLOCATION,
    };
    cw_native_features(&options);
    return options;
}

void cw_cpu_keep_equal_words(cw_fixed_words *words, const cw_launch *launch)
{
    for (uint32_t rest = words->mask; rest; rest &= rest - 1) {
        unsigned index = cw_trailing_zeros(rest);
        if (words->values[index] != word_at(launch, index)) {
            words->mask &= ~(UINT32_C(1) << index);
            words->values[index] = 0;
        }
    }
}

cw_fixed_words cw_cpu_read_integers(const cw_simd_layout *layout, const cw_launch *launch)
{
    cw_fixed_words words = {.mask = layout->narrow_integers};
    for (uint32_t rest = layout->wide_integers; rest; rest &= rest - 1) {
        unsigned low = cw_trailing_zeros(rest);
        words.mask |= word_at(launch, low + 1) == 0 ? UINT32_C(3) << low : 0;
    }
    for (uint32_t rest = words.mask; rest; rest &= rest - 1) {
        words.values[cw_trailing_zeros(rest)] = word_at(launch, cw_trailing_zeros(rest));
    }
    return words;
}

void cw_cpu_change_options(cw_simd_options *options, const cw_cpu_strategy *strategy,
                           const cw_launch *launch)
{
    uint32_t changes = strategy->changes;
    options->width = (changes & CW_ANY_WIDTH) / CW_WIDTH_1;
    options->keeps_loops = (changes & CW_KEEP_LOOPS) != 0;
    options->is_quick = (changes & CW_QUICK_CODE) != 0;
    options->is_portable = (changes & CW_PORTABLE_CODE) != 0;
    options->has_avx2 &= !options->is_portable;
    if (changes & CW_FIX_ARGUMENTS) {
        cw_fixed_words equal = strategy->arguments;
        cw_cpu_keep_equal_words(&equal, launch);
        if (equal.mask == strategy->arguments.mask) {
            options->arguments = equal;
        }
    }
}

static bool is_also_read(const cw_simd_layout *layout, const cw_launch *launch, uint64_t pointer)
{
    bool found = false;
    for (uint32_t rest = layout->read_parameters; rest; rest &= rest - 1) {
        found |= pointer_at(launch, cw_trailing_zeros(rest)) == pointer;
    }
    return found;
}

/* About how many bytes streaming stores would write. 0 if the kernel is working in place. */
static uint64_t streamed_bytes(const cw_simd_layout *layout, const cw_launch *launch)
{
    uint64_t bytes = times_threads(launch, layout->streamed_size);
    for (uint32_t rest = layout->streamed_parameters; rest; rest &= rest - 1) {
        uint64_t pointer = pointer_at(launch, cw_trailing_zeros(rest));
        if (is_also_read(layout, launch, pointer)) {
            return 0;
        }
        /* A launch of few threads is taken to use a small part of a pool. */
        if (layout->streams_in_loop && times_threads(launch, 1) >= JOINED_THREADS) {
            bytes = CW_MAX(bytes, bytes_beyond(launch, pointer));
        }
    }
    return bytes;
}

void cw_cpu_arrange_grid(cw_cpu_grid *grid, uint32_t changes)
{
    const cw_simd_layout *layout = &grid->code->layout;
    const cw_launch *launch = grid->launch;
    /* Output that fits the cache is best left there for the next kernel. */
    bool streams = streamed_bytes(layout, launch) >= cw_host_cache_size();
    /* A loop often reuses what the block's other warps have read, as in a product of matrices. */
    bool joins = layout->walks_rows;
    grid->streams = streams != ((changes & CW_FLIP_STREAMING) != 0);
    grid->span = joins != ((changes & CW_FLIP_JOINING) != 0) ? JOINED_THREADS / launch->block.x : 1;
    grid->worker_count =
        changes & CW_ONE_CORE ? 1 : (uint32_t)CW_MIN(cw_host_core_count(), grid->block_count);
}

uint32_t cw_cpu_find_doubts(const cw_simd_layout *layout, const cw_launch *launch)
{
    uint32_t doubts = layout->rival_widths * CW_WIDTH_1;
    doubts |= streamed_bytes(layout, launch) >= cw_host_cache_size() / 2 ? CW_FLIP_STREAMING : 0;
    doubts |= layout->joins_blocks && launch->grid.x > 1 ? CW_FLIP_JOINING : 0;
    /* Cores can lose more by fighting over a line, or by waking, than they gain. */
    bool may_not_scale = layout->has_atomics || times_threads(launch, 1) <= FEW_THREADS;
    bool is_parallel = cw_host_core_count() > 1 && cw_volume(launch->grid) > 1;
    doubts |= may_not_scale && is_parallel && !layout->may_spin ? CW_ONE_CORE : 0;
    doubts |= layout->narrow_integers || layout->wide_integers ? CW_FIX_ARGUMENTS : 0;
    return doubts | (layout->takes_turns ? CW_KEEP_LOOPS : 0);
}

bool cw_cpu_is_small(const cw_program *program, const cw_launch *launch)
{
    uint64_t instructions = 0;
    CW_EACH (function, program->functions) {
        CW_EACH (block, (*function)->blocks) {
            CW_EACH_INSTRUCTION (instruction, *block) {
                instructions += instruction->sources.count != 0;
            }
        }
    }
    if (instructions < SHORT_KERNEL || times_threads(launch, 1) > FEW_THREADS) {
        return false;
    }
    uint64_t bytes = 0;
    for (unsigned index = 0; index < program->parameter_size / sizeof(uint64_t); index++) {
        bytes += bytes_beyond(launch, pointer_at(launch, index));
    }
    return bytes <= LITTLE_MEMORY;
}
