/*
 * Device memory on the host.
 *
 * It all lies in one reserved range with wide empty margins, so that a kernel's stray index meets
 * unmapped memory and not the program's heap. A large allocation has an extent of its own, with a
 * gap on both sides. Small ones are packed into slabs, as on a GPU. No record is kept in the range,
 * where a kernel could damage it.
 */
#include "devices/host.h"

#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>

#define RANGE_SIZE (UINT64_C(1) << 40)

enum {
    ALIGNMENT = 256,
    HUGE_PAGE_SIZE = 2 << 20,
    GAP_SIZE = HUGE_PAGE_SIZE,
    MIN_RANGE_SIZE = 32 << 20,
    MAX_SMALL_SIZE = 1 << 20,
    SLAB_SIZE = 8 << 20,
    CLASS_COUNT = 44, /* four for each doubling up to MAX_SMALL_SIZE */
    /*
     * Arrays that start at the same offset in a page fight over cache sets, and their loads falsely
     * wait for each other's stores. Odd multiples of ALIGNMENT go through all the offsets.
     */
    SMALL_STAGGER = 5 * ALIGNMENT,
    LARGE_STAGGER = 21 * ALIGNMENT,
    LARGE_STAGGER_PERIOD = 128 << 10,
    MIN_STAGGERED_SIZE = 16 << 10,
};

/* A mapped piece of the range: a slab or one large allocation. */
typedef struct extent {
    struct extent *next; /* by address */
    char *begin;
    char *data;
    size_t size;
    uint64_t pooled_at; /* 0 while it is in use */
} extent;

typedef struct free_block {
    struct free_block *next;
    char *data;
    bool resident;
} free_block;

static struct {
    pthread_mutex_t lock;
    _Atomic(char *) begin;
    _Atomic(char *) end;
    extent *extents;
    free_block *free_blocks[CLASS_COUNT];
    char *slab_next;
    size_t slab_left;
    size_t stagger;
    uint64_t release_count;
    _Atomic uint64_t used;
    uint64_t pooled_small;
    uint64_t pooled_large;
} memory = {.lock = PTHREAD_MUTEX_INITIALIZER};

static size_t page_size(void)
{
    return (size_t)sysconf(_SC_PAGESIZE);
}

static char *align_pointer(char *pointer, size_t alignment)
{
    return pointer + (cw_align_up((uintptr_t)pointer, alignment) - (uintptr_t)pointer);
}

/* Freed memory is kept because touching fresh pages costs more than most kernels do. */
static uint64_t pool_limit(void)
{
    return CW_MIN(cw_host_memory_size() / 8, UINT64_C(2) << 30);
}

static void *map_empty(void *address, size_t size, int flags)
{
    return mmap(address, size, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | flags, -1,
                0);
}

static bool reserve_range(void)
{
    uint64_t size = CW_MAX(RANGE_SIZE, 2 * cw_host_memory_size());
    struct rlimit limit;
    if (getrlimit(RLIMIT_AS, &limit) == 0) {
        size = CW_MIN(size, limit.rlim_cur / 2);
    }
    for (; size >= MIN_RANGE_SIZE; size /= 2) {
        char *range = map_empty(NULL, size, 0);
        if (range != MAP_FAILED) {
            size_t margin = size / 16;
            memory.begin = align_pointer(range + margin, HUGE_PAGE_SIZE);
            memory.end = range + size - margin;
            return true;
        }
    }
    return false;
}

/* Maps the first hole that is large enough. */
static extent *map_extent(size_t size)
{
    if (!memory.begin && !reserve_range()) {
        return NULL;
    }
    char *begin = memory.begin;
    extent **link = &memory.extents;
    for (; *link && (size_t)((*link)->begin - begin) < size + GAP_SIZE; link = &(*link)->next) {
        begin = align_pointer((*link)->begin + (*link)->size + GAP_SIZE, HUGE_PAGE_SIZE);
    }
    if (memory.end - begin < (ptrdiff_t)size) {
        return NULL;
    }
    extent *fresh = malloc(sizeof *fresh);
    if (!fresh || mprotect(begin, size, PROT_READ | PROT_WRITE) != 0) {
        free(fresh);
        return NULL;
    }
    *fresh = (extent){.next = *link, .begin = begin, .data = begin, .size = size};
    *link = fresh;
    return fresh;
}

static void unmap_oldest_pooled(void)
{
    extent **oldest = NULL;
    for (extent **link = &memory.extents; *link; link = &(*link)->next) {
        if ((*link)->pooled_at && (!oldest || (*link)->pooled_at < (*oldest)->pooled_at)) {
            oldest = link;
        }
    }
    if (!oldest) {
        return;
    }
    extent *victim = *oldest;
    *oldest = victim->next;
    memory.pooled_large -= victim->size;
    (void)map_empty(victim->begin, victim->size, MAP_FIXED);
    free(victim);
}

static void trim_pool(uint64_t limit)
{
    while (memory.pooled_large > limit) {
        unmap_oldest_pooled();
    }
}

static size_t capacity_of(const extent *large)
{
    return large->size - (size_t)(large->data - large->begin);
}

/* The tightest pooled extent that would not waste much. */
static extent *find_pooled(size_t size)
{
    extent *best = NULL;
    for (extent *pooled = memory.extents; pooled; pooled = pooled->next) {
        size_t capacity = capacity_of(pooled);
        if (pooled->pooled_at && capacity >= size && capacity - size <= size / 4 &&
            (!best || capacity < capacity_of(best))) {
            best = pooled;
        }
    }
    return best;
}

static char *allocate_large(size_t size)
{
    extent *large = find_pooled(size);
    if (large) {
        large->pooled_at = 0;
        memory.pooled_large -= large->size;
        return large->data;
    }
    trim_pool((cw_host_memory_size() - memory.used - size) / 2);
    size_t mapped_size = cw_align_up(memory.stagger + size, page_size());
    large = map_extent(mapped_size);
    if (!large) {
        trim_pool(0);
        large = map_extent(mapped_size);
    }
    if (!large) {
        return NULL;
    }
    (void)madvise(large->begin, large->size, MADV_HUGEPAGE);
    large->data += memory.stagger;
    memory.stagger = (memory.stagger + LARGE_STAGGER) % LARGE_STAGGER_PERIOD;
    return large->data;
}

static void release_large(const char *data)
{
    extent *large = memory.extents;
    while (large->data != data) {
        large = large->next;
    }
    /* One that overflows the pool by itself counts as the oldest, so that it goes alone. */
    large->pooled_at = large->size > pool_limit() ? 1 : 2 + memory.release_count++;
    memory.pooled_large += large->size;
    trim_pool(pool_limit());
}

/* Rounds a small size up to its class's, and returns the class. */
static unsigned round_to_class(size_t *size)
{
    size_t last_unit = (CW_MAX(*size, 1) - 1) / ALIGNMENT;
    unsigned shift = 0;
    while (last_unit >> shift >= 8) {
        shift++;
    }
    size_t steps = last_unit >> shift;
    *size = ((steps + 1) << shift) * ALIGNMENT;
    return (4 * shift) + (unsigned)steps;
}

static char *allocate_small(size_t size)
{
    free_block **list = &memory.free_blocks[round_to_class(&size)];
    free_block *block = *list;
    if (block) {
        char *data = block->data;
        *list = block->next;
        memory.pooled_small -= block->resident ? size : 0;
        free(block);
        return data;
    }
    size += size >= MIN_STAGGERED_SIZE ? SMALL_STAGGER : 0;
    if (memory.slab_left < size) {
        extent *slab = map_extent(SLAB_SIZE);
        if (!slab) {
            return NULL;
        }
        memory.slab_next = slab->begin;
        memory.slab_left = slab->size;
    }
    char *data = memory.slab_next;
    memory.slab_next += size;
    memory.slab_left -= size;
    return data;
}

/* Gives the system back the whole pages in a block. */
static void discard_pages(char *data, size_t size)
{
    char *first = align_pointer(data, page_size());
    if (first < data + size) {
        (void)madvise(first, (size_t)(data + size - first) & ~(page_size() - 1), MADV_DONTNEED);
    }
}

static void release_small(char *data, size_t size)
{
    free_block **list = &memory.free_blocks[round_to_class(&size)];
    free_block *block = malloc(sizeof *block);
    bool resident = block && memory.pooled_small + size <= pool_limit() / 4;
    if (resident) {
        memory.pooled_small += size;
    } else {
        discard_pages(data, size);
    }
    if (block) {
        *block = (free_block){.next = *list, .data = data, .resident = resident};
        *list = block;
    }
}

cw_status cw_host_allocate(size_t size, uint64_t *address, cw_diagnostic *diagnostic)
{
    char *data = NULL;
    pthread_mutex_lock(&memory.lock);
    /* The system would promise more than it has, and kill the process when the pages are used. */
    if (size <= cw_host_memory_size() - memory.used) {
        data = size <= MAX_SMALL_SIZE ? allocate_small(size) : allocate_large(size);
    }
    memory.used += data ? size : 0;
    pthread_mutex_unlock(&memory.lock);
    if (!data) {
        return cw_fail(diagnostic, CW_OUT_OF_MEMORY, CW_NOWHERE,
                       "there is no room for %zu bytes of device memory", size);
    }
    *address = (uintptr_t)data;
    return CW_OK;
}

void cw_host_release(uint64_t address, size_t size)
{
    pthread_mutex_lock(&memory.lock);
    char *data = memory.begin + (address - (uintptr_t)memory.begin);
    if (size <= MAX_SMALL_SIZE) {
        release_small(data, size);
    } else {
        release_large(data);
    }
    memory.used -= size;
    pthread_mutex_unlock(&memory.lock);
}

bool cw_host_is_reserved(uint64_t address)
{
    /* The end is read first because it is set last. */
    return address < (uintptr_t)memory.end && address >= (uintptr_t)memory.begin;
}

uint64_t cw_host_memory_used(void)
{
    return memory.used;
}
