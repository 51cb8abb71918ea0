/*
 * printf, through the buffer that HIP's runtime prints when a kernel ends. A record there is a word
 * with its size, the format, and eight bytes for each argument. A string stands in place of its
 * address. Each string is padded to a multiple of eight.
 */
#include <stddef.h>

#include "devlib/amdgpu/wave.h"

enum { HIDDEN_BUFFER_ARGUMENT = 9, SLOT_SIZE = 8, SIZE_SHIFT = 2 };

typedef struct {
    uint32_t used;
    uint32_t capacity;
    char records[];
} buffer;

typedef struct {
    char *record; /* NULL while measuring */
    uint32_t size;
    uintptr_t next_argument;
    uint32_t argument_count;
} writer;

static void put(writer *self, const char *bytes, uint32_t count)
{
    do {
        for (uint32_t i = 0; self->record && i < SLOT_SIZE; i++) {
            self->record[self->size + i] = i < count ? bytes[i] : '\0';
        }
        self->size += SLOT_SIZE;
        bytes += SLOT_SIZE;
        count -= count < SLOT_SIZE ? count : SLOT_SIZE;
    } while (count);
}

static void put_string(writer *self, const char *text)
{
    text = text ? text : "(null)";
    uint32_t length = 0;
    while (text[length]) {
        length++;
    }
    put(self, text, length + 1);
}

/* CUDA packs the arguments, each at its own alignment. */
static uint64_t take(writer *self, uintptr_t size, bool is_signed)
{
    const void *argument = (void *)((self->next_argument + size - 1) & -size);
    self->next_argument = (uintptr_t)argument + size;
    self->argument_count++;
    if (size == sizeof(uint64_t)) {
        return *(const uint64_t *)argument;
    }
    return is_signed ? (uint64_t)*(const int32_t *)argument : *(const uint32_t *)argument;
}

static void put_number(writer *self, uintptr_t size, bool is_signed)
{
    uint64_t value = take(self, size, is_signed);
    put(self, (const char *)&value, sizeof value);
}

static bool is_one_of(char character, const char *set)
{
    while (*set && *set != character) {
        set++;
    }
    return *set != '\0';
}

/* Takes what follows a percent sign, and returns its last character. */
static const char *put_conversion(writer *self, const char *at)
{
    uintptr_t size = sizeof(int32_t);
    for (; is_one_of(*at, "#0123456789 +-.*hlzjtL"); at++) {
        if (*at == '*') {
            put_number(self, sizeof(int32_t), true);
        }
        size = is_one_of(*at, "lzjtL") ? sizeof(int64_t) : size;
    }
    if (*at == 's') {
        put_string(self, (const char *)take(self, sizeof(char *), false));
    } else if (is_one_of(*at, "diouxXc")) {
        put_number(self, size, is_one_of(*at, "di"));
    } else if (is_one_of(*at, "eEfFgGaAp")) {
        put_number(self, sizeof(uint64_t), false);
    }
    return *at ? at : at - 1;
}

static writer write_record(char *record, const char *format, uint64_t arguments)
{
    writer self = {.record = record, .size = sizeof(uint32_t), .next_argument = arguments};
    put_string(&self, format);
    for (const char *at = format; *at; at++) {
        at = *at == '%' ? put_conversion(&self, at + 1) : at;
    }
    if (record) {
        *(uint32_t *)record = self.size << SIZE_SHIFT;
    }
    return self;
}

/* Returns NULL if the buffer is full. */
static char *reserve(buffer *output, uint32_t size)
{
    uint32_t used = __atomic_load_n(&output->used, __ATOMIC_RELAXED);
    do {
        if (sizeof *output + used + size > output->capacity) {
            return NULL;
        }
    } while (!__atomic_compare_exchange_n(&output->used, &used, used + size, false,
                                          __ATOMIC_RELAXED, __ATOMIC_RELAXED));
    return output->records + used;
}

static __attribute__((noinline)) uint32_t print(buffer *output, const char *format,
                                                uint64_t arguments)
{
    char *record = reserve(output, write_record(NULL, format, arguments).size);
    return write_record(record, format, arguments).argument_count;
}

ROUTINE uint64_t cw_printf(uint64_t format, uint64_t arguments)
{
    const __attribute__((address_space(4))) uint64_t *hidden = __builtin_amdgcn_implicitarg_ptr();
    return format ? print((buffer *)hidden[HIDDEN_BUFFER_ARGUMENT], (const char *)format, arguments)
                  : UINT64_MAX;
}
