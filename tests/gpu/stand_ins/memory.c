#include "memory.h"

#include <pthread.h>
#include <stdalign.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

typedef struct allocation {
    memory_kind kind;
    char *address;
    size_t size;
    struct allocation *next;
} allocation;

typedef struct job {
    int (*work)(void *data);
    struct job *next;
    alignas(16) char data[];
} job;

/* Changing the list takes both. A running job has the first, and its threads read under the second.
 */
static pthread_mutex_t lock = PTHREAD_RECURSIVE_MUTEX_INITIALIZER_NP;
static pthread_mutex_t list_lock = PTHREAD_MUTEX_INITIALIZER;
static allocation *allocations;
static job *first_job;
static job **last_link = &first_job;

void misuse(const char *function, const char *condition)
{
    fprintf(stderr, "stand-in: %s needs %s\n", function, condition);
    abort();
}

void adopt(memory_kind kind, void *address, size_t size)
{
    allocation *fresh = malloc(sizeof *fresh);
    REQUIRE(fresh);
    pthread_mutex_lock(&lock);
    *fresh = (allocation){kind, address, size, allocations};
    pthread_mutex_lock(&list_lock);
    allocations = fresh;
    pthread_mutex_unlock(&list_lock);
    pthread_mutex_unlock(&lock);
}

void *allocate(memory_kind kind, size_t size)
{
    enum { JUNK = 0xa5, JUNK_SIZE = 1 << 16 };
    char *address = size > MEMORY_SIZE ? MAP_FAILED
                                       : mmap(NULL, size, PROT_READ | PROT_WRITE,
                                              MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (address == MAP_FAILED) {
        return NULL;
    }
    memset(address, JUNK, size < JUNK_SIZE ? size : JUNK_SIZE);
    if (kind == DEVICE) {
        mprotect(address, size, PROT_NONE);
    }
    adopt(kind, address, size);
    return address;
}

bool release(memory_kind kind, const void *address)
{
    pthread_mutex_lock(&lock);
    (void)finish_work();
    allocation **link = &allocations;
    while (*link && ((*link)->address != address || (*link)->kind != kind)) {
        link = &(*link)->next;
    }
    allocation *found = *link;
    if (found) {
        pthread_mutex_lock(&list_lock);
        *link = found->next;
        pthread_mutex_unlock(&list_lock);
        if (kind != REGISTERED) {
            munmap(found->address, found->size);
        }
    }
    pthread_mutex_unlock(&lock);
    bool was_there = found != NULL;
    free(found);
    return was_there;
}

bool find_allocation(uint64_t address, uint64_t *begin, uint64_t *end)
{
    pthread_mutex_lock(&list_lock);
    const allocation *found = allocations;
    while (found && address - (uintptr_t)found->address >= found->size) {
        found = found->next;
    }
    if (found) {
        *begin = (uintptr_t)found->address;
        *end = *begin + found->size;
    }
    pthread_mutex_unlock(&list_lock);
    return found != NULL;
}

static void protect_device_memory(int protection)
{
    for (const allocation *each = allocations; each; each = each->next) {
        if (each->kind == DEVICE) {
            mprotect(each->address, each->size, protection);
        }
    }
}

void submit(int (*work)(void *data), const void *data, size_t size)
{
    job *fresh = calloc(1, sizeof *fresh + size);
    REQUIRE(fresh);
    fresh->work = work;
    memcpy(fresh->data, data, size);
    pthread_mutex_lock(&lock);
    *last_link = fresh;
    last_link = &fresh->next;
    pthread_mutex_unlock(&lock);
}

int finish_work(void)
{
    static int error;
    pthread_mutex_lock(&lock);
    while (first_job) {
        job *next = first_job;
        first_job = next->next;
        protect_device_memory(PROT_READ | PROT_WRITE);
        error = error ? error : next->work(next->data);
        protect_device_memory(PROT_NONE);
        free(next);
    }
    last_link = &first_job;
    int result = error;
    pthread_mutex_unlock(&lock);
    return result;
}

typedef struct {
    char *target;
    const void *source;
    size_t size;
    uint32_t value;
    size_t value_size;
} transfer;

static int run_transfer(void *data)
{
    const transfer *own = data;
    if (own->source) {
        memmove(own->target, own->source, own->size);
        return 0;
    }
    for (size_t at = 0; at < own->size; at += own->value_size) {
        memcpy(own->target + at, &own->value, own->value_size);
    }
    return 0;
}

static bool stays_within(const void *address, size_t size)
{
    uint64_t begin = 0;
    uint64_t end = 0;
    return !find_allocation((uintptr_t)address, &begin, &end) || size <= end - (uintptr_t)address;
}

void submit_copy(void *target, const void *source, size_t size)
{
    REQUIRE(stays_within(target, size) && stays_within(source, size));
    submit(run_transfer, &(transfer){.target = target, .source = source, .size = size},
           sizeof(transfer));
}

void submit_fill(void *target, uint32_t value, size_t value_size, size_t count)
{
    REQUIRE(stays_within(target, count * value_size) && (uintptr_t)target % value_size == 0);
    submit(run_transfer, &(transfer){target, NULL, count * value_size, value, value_size},
           sizeof(transfer));
}
