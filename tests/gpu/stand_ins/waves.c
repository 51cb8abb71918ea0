/*
 * Runs a grid, with a fiber for each lane. A lane stops at each operation across lanes and at the
 * head of each loop that has one. retarget.py numbers those places in the order in which a wave
 * goes through them, so the lanes at the lowest number are those that the hardware would run
 * together next.
 */
#include <fenv.h>
#include <setjmp.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <ucontext.h>

#include "hip.h"

enum {
    STACK_SIZE = 1 << 20,
    RESIDENT_THREADS = PROCESSORS * 1024,
    TURNS_IN_A_ROW = 200,
    JUNK = 0xcd
};
enum { PRINTF_SIZE = 4 << 20, PRINTF_ARGUMENT = 72, DISPATCH_SHARED_SIZE = 7 };

typedef enum { GO_ON, BALLOT, PERMUTE, BARRIER, ENDED } operation;

typedef struct {
    ucontext_t start;
    jmp_buf stopped; /* unlike a context, it takes no system call */
    bool has_started;
    dim3 index;
    uint32_t number; /* in its block */
    uint32_t place;
    operation wants;
    uint32_t value;
    uint32_t source;
    uint64_t result;
} lane;

typedef struct {
    dim3 index;
    lane *lanes; /* NULL while the slot is free */
    char *shared;
} block;

static const launch *job;
static uint32_t thread_count;
static char *stacks;
static block *running;
static lane *self;
static jmp_buf scheduler;

/* What a kernel calls */

static uint64_t stop(operation wants, uint32_t value, uint32_t source)
{
    self->wants = wants;
    self->value = value;
    self->source = source;
    if (!_setjmp(self->stopped)) {
        _longjmp(scheduler, 1);
    }
    return self->result;
}

void amdgcn_reach(uint32_t place)
{
    self->place = place;
}

void amdgcn_keep_step(uint32_t place)
{
    self->place = place;
    stop(GO_ON, 0, 0);
}

/* A lane that comes round again waits at the loop's end, for those that are still in the last turn.
 */
void amdgcn_loop(uint32_t begin, uint32_t end)
{
    self->place = self->place >= begin && self->place <= end ? end : begin;
    stop(GO_ON, 0, 0);
    self->place = begin;
}

uint64_t amdgcn_ballot_i64(uint8_t vote)
{
    return stop(BALLOT, vote & 1, 0);
}

uint32_t amdgcn_ballot_i32(uint8_t vote)
{
    return (uint32_t)amdgcn_ballot_i64(vote);
}

uint32_t amdgcn_ds_bpermute(uint32_t address, uint32_t value)
{
    return (uint32_t)stop(PERMUTE, value, address / 4);
}

void amdgcn_wave_barrier(void)
{
    stop(GO_ON, 0, 0);
}

void amdgcn_s_barrier(void)
{
    stop(BARRIER, 0, 0);
}

static uint32_t count_below(uint64_t mask, uint32_t sum)
{
    return sum + __builtin_popcountll(mask &
                                      ((UINT64_C(1) << self->number % job->kernel->wave_size) - 1));
}

uint32_t amdgcn_mbcnt_lo(uint32_t mask, uint32_t sum)
{
    return count_below(mask, sum);
}

uint32_t amdgcn_mbcnt_hi(uint32_t mask, uint32_t sum)
{
    return count_below((uint64_t)mask << 32, sum);
}

#define AXIS(x)                            \
    uint32_t amdgcn_workitem_id_##x(void)  \
    {                                      \
        return self->index.x;              \
    }                                      \
    uint32_t amdgcn_workgroup_id_##x(void) \
    {                                      \
        return running->index.x;           \
    }
AXIS(x)
AXIS(y)
AXIS(z)

const char *amdgcn_kernarg_segment_ptr(void)
{
    return job->arguments;
}

const char *amdgcn_implicitarg_ptr(void)
{
    return job->arguments + job->kernel->hidden_offset;
}

const uint32_t *amdgcn_dispatch_ptr(void)
{
    static uint32_t packet[16];
    packet[DISPATCH_SHARED_SIZE] = job->kernel->shared_size + job->dynamic_shared_size;
    return packet;
}

bool amdgcn_is_shared(const char *address)
{
    return address >= job->kernel->shared_begin && address < job->kernel->shared_end;
}

bool amdgcn_is_private(const char *address)
{
    return (uintptr_t)address - (uintptr_t)stacks < (size_t)RESIDENT_THREADS * STACK_SIZE;
}

/* Scheduling */

static void run_lane(void)
{
    job->kernel->run(job->arguments);
    stop(ENDED, 0, 0);
}

static void switch_to(lane *next)
{
    self = next;
    if (_setjmp(scheduler)) {
        return;
    }
    if (self->has_started) {
        _longjmp(self->stopped, 1);
    }
    self->has_started = true;
    setcontext(&self->start);
}

static uint64_t next_group(const lane *wave, uint32_t count)
{
    uint64_t group = 0;
    uint32_t lowest = UINT32_MAX;
    for (uint32_t i = 0; i < count; i++) {
        if (wave[i].wants != ENDED && wave[i].place <= lowest) {
            group = (wave[i].place == lowest ? group : 0) | UINT64_C(1) << i;
            lowest = wave[i].place;
        }
    }
    return group;
}

static void resume(lane *wave, uint64_t group)
{
    uint64_t votes = 0;
    for (uint64_t left = group; left; left &= left - 1) {
        votes |= (uint64_t)(wave[__builtin_ctzll(left)].value & 1) << __builtin_ctzll(left);
    }
    for (uint64_t left = group; left; left &= left - 1) {
        lane *each = &wave[__builtin_ctzll(left)];
        uint32_t source = each->source % job->kernel->wave_size;
        each->result = each->wants == BALLOT ? votes : group >> source & 1 ? wave[source].value : 0;
    }
    for (uint64_t left = group; left; left &= left - 1) {
        switch_to(&wave[__builtin_ctzll(left)]);
    }
}

/* Moves each wave on to its next stop. Returns false once all have ended. */
static bool take_turn(void)
{
    uint32_t size = job->kernel->wave_size;
    for (int passes_barrier = 0; passes_barrier < 2; passes_barrier++) {
        bool moved = false;
        for (uint32_t first = 0; first < thread_count; first += size) {
            lane *wave = running->lanes + first;
            uint64_t group =
                next_group(wave, thread_count - first < size ? thread_count - first : size);
            if (group && (passes_barrier || wave[__builtin_ctzll(group)].wants != BARRIER)) {
                resume(wave, group);
                moved = true;
            }
        }
        if (moved) {
            return true;
        }
    }
    return false;
}

static dim3 index_in(dim3 shape, uint64_t number)
{
    return (dim3){number % shape.x, number / shape.x % shape.y, number / shape.x / shape.y};
}

static void begin_block(block *own, uint64_t number, char *stack, size_t shared_size)
{
    *own = (block){index_in(job->grid, number), calloc(thread_count, sizeof(lane)),
                   malloc(shared_size)};
    REQUIRE(own->lanes && own->shared);
    memset(own->shared, JUNK, shared_size);
    for (uint32_t i = 0; i < thread_count; i++) {
        lane *each = &own->lanes[i];
        each->index = index_in(job->block, i);
        each->number = i;
        getcontext(&each->start);
        each->start.uc_stack =
            (stack_t){.ss_sp = stack + ((size_t)i * STACK_SIZE), .ss_size = STACK_SIZE};
        makecontext(&each->start, run_lane, 0);
    }
}

/* The blocks that are resident take turns, each with its own copy of shared memory. */
static void run_blocks(void)
{
    size_t shared_size = job->kernel->shared_end - job->kernel->shared_begin;
    uint64_t count = (uint64_t)job->grid.x * job->grid.y * job->grid.z;
    uint32_t slot_count = RESIDENT_THREADS / thread_count;
    block *slots = calloc(slot_count, sizeof *slots);
    REQUIRE(slots);
    for (uint64_t begun = 0, ended = 0, slot = 0; ended < count;) {
        running = &slots[slot];
        if (!running->lanes && begun < count) {
            begin_block(running, begun++, stacks + (slot * thread_count * STACK_SIZE), shared_size);
        }
        bool is_alive = running->lanes != NULL;
        if (is_alive) {
            memcpy(job->kernel->shared_begin, running->shared, shared_size);
            for (int turn = 0; turn < TURNS_IN_A_ROW && is_alive; turn++) {
                is_alive = take_turn();
            }
            memcpy(running->shared, job->kernel->shared_begin, shared_size);
        }
        if (running->lanes && !is_alive) {
            free(running->lanes);
            free(running->shared);
            running->lanes = NULL;
            ended++;
        } else {
            slot = (slot + 1) % slot_count;
        }
    }
    free(slots);
}

/* printf */

static const char *after_string(const char *text)
{
    return text + ((strlen(text) + 8) & ~(size_t)7);
}

/* Prints a conversion, and returns what follows its arguments. */
static const char *print_conversion(const char *specification, size_t length, const char *argument)
{
    char format[64] = "";
    int64_t word = 0;
    for (size_t i = 0; i < length; i++) {
        memcpy(&word, argument, sizeof word);
        bool is_star = specification[i] == '*';
        snprintf(format + strlen(format), 16, is_star ? "%d" : "%c",
                 is_star ? (int)word : specification[i]);
        argument += is_star ? sizeof word : 0;
    }
    char kind = specification[length - 1];
    double real = 0;
    memcpy(&real, argument, sizeof real);
    if (kind == 's') {
        printf(format, argument);
    } else if (strchr("eEfFgGaA", kind)) {
        printf(format, real);
    } else {
        printf(format, word);
    }
    return kind == 's' ? after_string(argument) : kind == '%' ? argument : argument + sizeof word;
}

static void print_records(const uint32_t *buffer)
{
    const char *records = (const char *)&buffer[2];
    for (const char *record = records; record < records + buffer[0];) {
        uint32_t control = *(const uint32_t *)record;
        const char *format = record + sizeof control;
        const char *argument = after_string(format);
        for (size_t length; *format; format += length) {
            length = *format == '%' ? strcspn(format + 1, "diouxXcspeEfFgGaA%") + 2
                                    : strcspn(format, "%");
            if (*format == '%') {
                argument = print_conversion(format, length, argument);
            } else {
                fwrite(format, 1, length, stdout);
            }
        }
        record += control >> 2;
        REQUIRE(control % 4 == 0 && record == argument);
    }
}

int run_grid(void *data)
{
    static uint32_t printf_buffer[PRINTF_SIZE / sizeof(uint32_t)];
    launch *own = data;
    job = own;
    thread_count = job->block.x * job->block.y * job->block.z;
    if (!stacks) {
        stacks = mmap(NULL, (size_t)RESIDENT_THREADS * STACK_SIZE, PROT_READ | PROT_WRITE,
                      MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | MAP_STACK, -1, 0);
        REQUIRE(stacks != MAP_FAILED);
    }
    struct {
        dim3 grid;
        uint16_t block[3];
    } shape = {job->grid, {job->block.x, job->block.y, job->block.z}};
    const void *output = job->kernel->prints ? printf_buffer : NULL;
    char *hidden = own->arguments + job->kernel->hidden_offset;
    memcpy(hidden, &shape, sizeof shape.grid + sizeof shape.block);
    memcpy(hidden + PRINTF_ARGUMENT, (const void *)&output, sizeof output);
    printf_buffer[0] = 0;
    printf_buffer[1] = PRINTF_SIZE - (2 * sizeof(uint32_t));
    fenv_t hosts_mode;
    fegetenv(&hosts_mode);
    fesetenv(FE_DFL_ENV);
    run_blocks();
    fesetenv(&hosts_mode);
    print_records(printf_buffer);
    return hipSuccess;
}
