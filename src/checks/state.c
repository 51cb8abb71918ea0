#include "checks/state.h"

#include <pthread.h>
#include <search.h>
#include <stdatomic.h>
#include <stdlib.h>

#include "base/journal.h"

cw_check_set cw_chosen_checks;

static pthread_mutex_t counter_lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t turn_ended = PTHREAD_COND_INITIALIZER;
static atomic_uint next_turn;
static atomic_uint current_turn;

void cw_check_lock(void)
{
    pthread_mutex_lock(&counter_lock);
    for (unsigned turn = next_turn++; turn != current_turn;) {
        pthread_cond_wait(&turn_ended, &counter_lock);
    }
    pthread_mutex_unlock(&counter_lock);
}

void cw_check_unlock(void)
{
    pthread_mutex_lock(&counter_lock);
    current_turn++;
    pthread_cond_broadcast(&turn_ended);
    pthread_mutex_unlock(&counter_lock);
}

void cw_check_yield(void)
{
    if (next_turn != current_turn + 1) {
        cw_check_unlock();
        cw_check_lock();
    }
}

static void *or_give_up(void *memory)
{
    if (!memory) {
        cw_journal_give_up("out of memory for the checks; '--skip race' needs far less");
    }
    return memory;
}

void *cw_check_allocate(size_t count, size_t size)
{
    return or_give_up(calloc(CW_MAX(count, 1), size));
}

void *cw_check_resize(void *memory, size_t count, size_t size)
{
    return or_give_up(reallocarray(memory, CW_MAX(count, 1), size));
}

typedef struct {
    const void *data;
    size_t size;
    uint64_t value;
} bytes;

static int compare_bytes(const void *left, const void *right)
{
    const bytes *a = left;
    const bytes *b = right;
    return a->size == b->size ? memcmp(a->data, b->data, a->size) : (a->size < b->size ? -1 : 1);
}

static bytes *find_or_add(const void *data, size_t size)
{
    static void *tree;
    bytes **known = (bytes **)tfind(&(bytes){.data = data, .size = size}, &tree, compare_bytes);
    if (known) {
        return *known;
    }
    bytes *fresh = cw_check_allocate(1, sizeof *fresh + size + 1);
    *fresh = (bytes){.data = memcpy(fresh + 1, data, size), .size = size};
    return *(bytes **)or_give_up(tsearch(fresh, &tree, compare_bytes));
}

const void *cw_check_intern(const void *data, size_t size)
{
    return find_or_add(data, size)->data;
}

uint64_t *cw_check_value_of(const void *key, size_t size)
{
    return &find_or_add(key, size)->value;
}

const char *cw_check_keep(const char *text)
{
    return text ? cw_check_intern(text, strlen(text)) : NULL;
}
