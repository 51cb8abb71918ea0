/* What the two stand-ins share: memory that the host may not touch, and work that waits. */
#ifndef STAND_INS_MEMORY_H
#define STAND_INS_MEMORY_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#pragma GCC visibility push(hidden)

#define REQUIRE(condition) ((condition) ? (void)0 : misuse(__func__, #condition))
_Noreturn void misuse(const char *function, const char *condition);

typedef enum { DEVICE, MANAGED, PINNED, REGISTERED } memory_kind;

enum { MEMORY_SIZE = 1 << 30 };

/* Returns NULL if there is no room. */
void *allocate(memory_kind kind, size_t size);
void adopt(memory_kind kind, void *address, size_t size);
/* Returns false unless an allocation of that kind starts there. */
bool release(memory_kind kind, const void *address);
bool find_allocation(uint64_t address, uint64_t *begin, uint64_t *end);

/* `work` later gets a copy of the data, with the device's memory open. It returns an error or 0. */
void submit(int (*work)(void *data), const void *data, size_t size);
void submit_copy(void *target, const void *source, size_t size);
void submit_fill(void *target, uint32_t value, size_t value_size, size_t count);
/* Runs all that was submitted. Gives the first error that there has ever been. */
int finish_work(void);

#pragma GCC visibility pop

#endif
