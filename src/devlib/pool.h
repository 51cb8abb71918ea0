/*
 * A kernel's malloc and free: first fit, from a list of holes in the order of their addresses. The
 * includer defines CW_POOL_PAUSE(), which is for waiting on the lock.
 */
#ifndef CW_DEVLIB_POOL_H
#define CW_DEVLIB_POOL_H

#include "ir/ops.h"

/* It starts each piece of the heap, and is the unit of sizes and places. Place 0 is no piece's. */
typedef struct {
    uint32_t size;
    uint32_t next_hole;
    /* For the first alone, which starts as zeros. */
    uint32_t lock;
    uint32_t is_ready;
} piece;

static inline uint64_t take(piece *heap, uint32_t size)
{
    for (piece *before = heap; before->next_hole; before = &heap[before->next_hole]) {
        piece *hole = &heap[before->next_hole];
        if (hole->size < size) {
            continue;
        }
        hole->size -= size;
        if (hole->size == 0) {
            before->next_hole = hole->next_hole;
        }
        piece *taken = hole + hole->size;
        taken->size = size;
        return (uintptr_t)(taken + 1);
    }
    return 0;
}

static inline void join_if_touching(piece *heap, piece *hole)
{
    piece *next = &heap[hole->next_hole];
    if (hole != heap && hole + hole->size == next) {
        hole->size += next->size;
        hole->next_hole = next->next_hole;
    }
}

static inline void give_back(piece *heap, piece *freed)
{
    piece *before = heap;
    while (before->next_hole && &heap[before->next_hole] < freed) {
        before = &heap[before->next_hole];
    }
    freed->next_hole = before->next_hole;
    before->next_hole = (uint32_t)(freed - heap);
    join_if_touching(heap, freed);
    join_if_touching(heap, before);
}

static inline uint64_t cw_serve_from_pool(piece *heap, uint64_t heap_size, uint32_t service,
                                          uint64_t argument)
{
    while (__atomic_exchange_n(&heap->lock, 1, __ATOMIC_ACQUIRE)) {
        CW_POOL_PAUSE();
    }
    uint64_t capacity =
        heap_size / sizeof *heap < UINT32_MAX ? heap_size / sizeof *heap : UINT32_MAX;
    if (!heap->is_ready && capacity > 1) {
        heap->is_ready = true;
        heap[1].size = (uint32_t)capacity - 1;
        give_back(heap, &heap[1]);
    }
    uint64_t result = 0;
    if (service == CW_SERVICE_FREE) {
        give_back(heap, (piece *)(uintptr_t)argument - 1);
    } else if (argument / sizeof *heap + 2 < capacity) {
        result = take(heap, (uint32_t)((argument + sizeof *heap - 1) / sizeof *heap) + 1);
    }
    __atomic_store_n(&heap->lock, 0, __ATOMIC_RELEASE);
    return result;
}

#endif
