/*
 * The vm keeps a warp's lanes together at each access and branch, as a GPU would, and this counts
 * what each such request costs by the rules of the CUDA programming guide.
 */
#include <stdlib.h>

#include "base/journal.h"
#include "devices/vm/observer.h"
#include "profiling/profiling.h"

enum { SECTOR_SIZE = 32, BANK_COUNT = 32, BANK_WIDTH = 4, MAX_WORDS = 8 * CW_WARP_SIZE };

typedef enum { GLOBAL, SHARED, BRANCH, KIND_COUNT } kind;

/* The cost is in sectors, in passes through the banks, or in paths taken. */
typedef struct {
    _Atomic uint64_t requests;
    _Atomic uint64_t cost;
    _Atomic uint64_t least_cost;
} tally;

static void count(tally *self, uint64_t cost, uint64_t least_cost)
{
    self->requests++;
    self->cost += cost;
    self->least_cost += least_cost;
}

typedef struct {
    uint64_t items[MAX_WORDS];
    uint32_t count;
} set;

/* Returns whether it is new. Lanes mostly go upwards, so the search starts at the end. */
static bool add(set *self, uint64_t item)
{
    for (uint32_t i = self->count; i-- > 0;) {
        if (self->items[i] == item) {
            return false;
        }
    }
    self->items[self->count++] = item;
    return true;
}

static uint64_t divide_up(uint64_t a, uint64_t b)
{
    return (a + b - 1) / b;
}

static void count_sectors(tally *self, const uint64_t *addresses, uint32_t lanes, uint32_t size)
{
    set sectors;
    set places;
    sectors.count = places.count = 0;
    CW_VM_EACH_BIT (lane, lanes) {
        add(&sectors, addresses[lane] / SECTOR_SIZE);
        add(&places, addresses[lane]);
    }
    count(self, sectors.count, divide_up((uint64_t)places.count * size, SECTOR_SIZE));
}

/* Wide accesses are served half or a quarter of a warp at a time. Lanes may share a word. */
static void count_passes(tally *self, const uint64_t *addresses, uint32_t lanes, uint32_t size)
{
    uint32_t words = (uint32_t)divide_up(size, BANK_WIDTH);
    uint32_t width = CW_WARP_SIZE / words;
    uint32_t passes = 0;
    uint32_t least = 0;
    for (uint32_t first = 0; first < CW_WARP_SIZE; first += width) {
        set seen;
        seen.count = 0;
        uint8_t loads[BANK_COUNT] = {0};
        uint8_t most = 0;
        CW_VM_EACH_BIT (lane, lanes & (uint32_t)cw_low_bits(width) << first) {
            uint64_t word = addresses[lane] / BANK_WIDTH;
            loads[word % BANK_COUNT] += add(&seen, word);
            most = CW_MAX(most, loads[word % BANK_COUNT]);
        }
        passes += most;
        least += most > 0;
    }
    count(self, passes, least);
}

static void count_access(tally *tallies, const cw_vm_warp *warp, uint32_t lanes)
{
    const cw_vm_step *step = warp->threads[__builtin_ctz(lanes)].step;
    uint64_t addresses[CW_WARP_SIZE];
    uint32_t lanes_in[CW_SPACE_COUNT] = {0};
    CW_VM_EACH_BIT (lane, lanes) {
        const cw_vm_thread *thread = &warp->threads[lane];
        addresses[lane] = cw_vm_source(thread, 0);
        cw_space space =
            step->space == CW_SPACE_GENERIC ? cw_vm_space_of(thread, addresses[lane]) : step->space;
        lanes_in[space] |= UINT32_C(1) << lane;
    }
    if (lanes_in[CW_SPACE_GLOBAL]) {
        count_sectors(&tallies[GLOBAL], addresses, lanes_in[CW_SPACE_GLOBAL],
                      cw_vm_access_size(step));
    }
    if (lanes_in[CW_SPACE_SHARED]) {
        count_passes(&tallies[SHARED], addresses, lanes_in[CW_SPACE_SHARED],
                     cw_vm_access_size(step));
    }
}

static void gather(cw_vm_warp *warp, uint32_t lanes)
{
    const cw_vm_thread *first = &warp->threads[__builtin_ctz(lanes)];
    const cw_vm_grid *grid = cw_vm_grid_of(first);
    /* A branch's phis are set on the way to it. */
    const cw_vm_step *step = first->step;
    while (step->action == CW_VM_COPY && step->origin->op == CW_OP_PHI) {
        step++;
    }
    tally *tallies = (tally *)grid->notes + ((step - grid->code->steps.items) * KIND_COUNT);
    if (step->action == CW_VM_BRANCH) {
        uint32_t taken = 0;
        CW_VM_EACH_BIT (lane, lanes) {
            taken |= (uint32_t)warp->threads[lane].slots[step->sources[0]] << lane;
        }
        count(&tallies[BRANCH], taken && taken != lanes ? 2 : 1, 1);
    } else if (cw_is_access(step->origin)) {
        count_access(tallies, warp, lanes);
    }
}

static void record(const cw_vm_code *code, const cw_instruction *origin, kind of, const tally *self)
{
    static const char *const names[] = {"global", "shared", "branch"};
    cw_entry entry;
    cw_entry_begin(&entry, "traffic");
    cw_entry_text(&entry, "kernel", cw_kernel_of(code->program)->name);
    cw_entry_text(&entry, "file", origin->location.file);
    cw_entry_number(&entry, "line", origin->location.line);
    cw_entry_text(&entry, "kind", names[of]);
    cw_entry_number(&entry, "requests", (int64_t)self->requests);
    cw_entry_number(&entry, "cost", (int64_t)self->cost);
    cw_entry_number(&entry, "least_cost", (int64_t)self->least_cost);
    cw_entry_write(&entry);
}

static cw_status launch_kernel(cw_device_kernel *kernel, const cw_launch *launch,
                               cw_diagnostic *diagnostic)
{
    static const cw_vm_observer observer = {.gather = gather};
    const cw_vm_code *code = (const cw_vm_code *)kernel;
    tally *tallies = calloc(code->steps.count, KIND_COUNT * sizeof *tallies);
    if (!tallies) {
        return cw_fail(diagnostic, CW_OUT_OF_MEMORY, CW_NOWHERE, "out of memory");
    }
    cw_status status = cw_vm_run_grid(
        code, launch, (cw_vm_settings){.observer = &observer, .notes = tallies}, diagnostic);
    for (size_t i = 0; i < (size_t)code->steps.count * KIND_COUNT; i++) {
        if (tallies[i].requests) {
            record(code, code->steps.items[i / KIND_COUNT].origin, i % KIND_COUNT, &tallies[i]);
        }
    }
    free(tallies);
    return status;
}

static cw_status prepare(void *code, cw_diagnostic *diagnostic)
{
    ((cw_vm_code *)code)->keeps_lanes_together = true;
    return cw_vm_decode(code, diagnostic);
}

static cw_status load(const cw_program *program, cw_device_kernel **kernel,
                      cw_diagnostic *diagnostic)
{
    return cw_vm_load_with(prepare, sizeof(cw_vm_code), program, kernel, diagnostic);
}

const cw_device *cw_traffic_device(void)
{
    static cw_device device;
    device = cw_vm_device;
    device.load = load;
    device.launch = launch_kernel;
    return &device;
}
