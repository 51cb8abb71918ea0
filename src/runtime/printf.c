/*
 * A kernel's printf. The arguments come packed in a buffer, each at its natural alignment after C's
 * promotions. The host's printf does each conversion, with a specification that we build.
 */
#include <stdlib.h>
#include <string.h>

#include "runtime/output.h"
#include "runtime/services.h"

enum {
    MAX_ARGUMENTS = 32,  /* CUDA prints later specifications as they stand */
    MAX_FIELD = 1 << 16, /* so that a wild width cannot take all memory */
    NO_PRECISION = -1,
};

static const char all_flags[] = "#0 +-";

typedef struct {
    const cw_service_request *request;
    cw_text text;
    uint64_t next_argument;
    unsigned argument_count;
} printer;

typedef struct {
    char flags[sizeof all_flags];
    int width;
    int precision;
    unsigned bits; /* of an integer */
    char conversion;
} specification;

static bool take_argument(printer *self, size_t size, uint64_t *value)
{
    uint64_t address = cw_align_up(self->next_argument, size);
    *value = 0;
    if (self->argument_count == MAX_ARGUMENTS || cw_readable_bytes(self->request, address) < size) {
        return false;
    }
    memcpy(value, cw_pointer_to(address), size);
    self->next_argument = address + size;
    self->argument_count++;
    return true;
}

static bool skip(const char **cursor, const char *prefix)
{
    size_t length = strlen(prefix);
    bool found = strncmp(*cursor, prefix, length) == 0;
    *cursor += found ? length : 0;
    return found;
}

/* Digits, or a star that takes an argument. */
static int read_field(printer *self, const char **cursor)
{
    int64_t field = 0;
    if (skip(cursor, "*")) {
        uint64_t argument = 0;
        take_argument(self, sizeof(int32_t), &argument);
        field = cw_sign_extend(argument, 32);
    }
    for (; **cursor >= '0' && **cursor <= '9'; ++*cursor) {
        field = CW_MIN((llabs(field) * 10) + (**cursor - '0'), MAX_FIELD);
    }
    return (int)CW_MAX(CW_MIN(field, MAX_FIELD), -MAX_FIELD);
}

static unsigned read_integer_bits(const char **cursor)
{
    static const struct {
        const char *modifier;
        unsigned bits;
    } sizes[] = {{"hh", 8}, {"h", 16}, {"ll", 64}, {"l", 64},
                 {"z", 64}, {"j", 64}, {"t", 64},  {"L", 64}};
    for (size_t i = 0; i < CW_COUNT_OF(sizes); i++) {
        if (skip(cursor, sizes[i].modifier)) {
            return sizes[i].bits;
        }
    }
    return 32;
}

/* Reads what follows a percent sign. */
static specification read_specification(printer *self, const char **cursor)
{
    specification result = {.precision = NO_PRECISION};
    for (; **cursor && strchr(all_flags, **cursor); ++*cursor) {
        if (!strchr(result.flags, **cursor)) {
            result.flags[strlen(result.flags)] = **cursor;
        }
    }
    result.width = read_field(self, cursor);
    if (skip(cursor, ".")) {
        result.precision = read_field(self, cursor);
    }
    result.bits = read_integer_bits(cursor);
    result.conversion = **cursor;
    *cursor += **cursor ? 1 : 0;
    return result;
}

static bool is_one_of(char conversion, const char *set)
{
    return conversion && strchr(set, conversion);
}

/* 0 if the conversion is not one of CUDA's. */
static size_t argument_size(const specification *field)
{
    if (is_one_of(field->conversion, "diouxX")) {
        return field->bits == 64 ? sizeof(int64_t) : sizeof(int32_t);
    }
    if (field->conversion == 'c') {
        return sizeof(int32_t);
    }
    return is_one_of(field->conversion, "eEfFgGaAps") ? sizeof(uint64_t) : 0;
}

static cw_status print_string(printer *self, const char *format, const specification *field,
                              uint64_t address)
{
    size_t length = 0;
    size_t limit = field->precision < 0 ? INT32_MAX / 2 : (size_t)field->precision;
    if (!address) {
        cw_text_format(&self->text, format, field->width, field->precision, "(null)");
    } else if (cw_measure_string(self->request, address, limit, &length)) {
        cw_text_format(&self->text, format, field->width, (int)length, cw_pointer_to(address));
    } else {
        return CW_ILLEGAL_ADDRESS;
    }
    return CW_OK;
}

static cw_status print_value(printer *self, const specification *field, uint64_t value)
{
    char format[16];
    (void)snprintf(format, sizeof format, "%%%s*%s%s%c", field->flags,
                   is_one_of(field->conversion, "cp") ? "" : ".*",
                   is_one_of(field->conversion, "diouxX") ? "j" : "", field->conversion);
    cw_text *text = &self->text;
    if (field->conversion == 's') {
        return print_string(self, format, field, value);
    }
    if (field->conversion == 'c') {
        cw_text_format(text, format, field->width, (int)(unsigned char)value);
    } else if (field->conversion == 'p') {
        cw_text_format(text, format, field->width, cw_pointer_to(value));
    } else if (is_one_of(field->conversion, "di")) {
        cw_text_format(text, format, field->width, field->precision,
                       (intmax_t)cw_sign_extend(value, field->bits));
    } else if (is_one_of(field->conversion, "ouxX")) {
        cw_text_format(text, format, field->width, field->precision,
                       (uintmax_t)(value & cw_low_bits(field->bits)));
    } else {
        double number = 0;
        memcpy(&number, &value, sizeof number);
        cw_text_format(text, format, field->width, field->precision, number);
    }
    return CW_OK;
}

static cw_status print_specification(printer *self, const char **cursor)
{
    const char *start = (*cursor)++;
    specification field = read_specification(self, cursor);
    size_t size = argument_size(&field);
    uint64_t value = 0;
    if (size > 0 && take_argument(self, size, &value)) {
        return print_value(self, &field, value);
    }
    cw_text_append(&self->text, start, field.conversion == '%' ? 1 : (size_t)(*cursor - start));
    return CW_OK;
}

static cw_status print_all(void *context, cw_diagnostic *diagnostic)
{
    (void)diagnostic;
    printer *self = context;
    uint64_t address = self->request->arguments[0];
    size_t length = 0;
    if (!cw_measure_string(self->request, address, SIZE_MAX, &length)) {
        return CW_ILLEGAL_ADDRESS;
    }
    /* A copy, since another thread of the kernel could overwrite the NUL. */
    const char *cursor = cw_arena_copy(self->text.arena, cw_pointer_to(address), length);
    while (*cursor) {
        size_t plain = strcspn(cursor, "%");
        cw_text_append(&self->text, cursor, plain);
        cursor += plain;
        if (*cursor) {
            CW_TRY(print_specification(self, &cursor));
        }
    }
    return CW_OK;
}

/* CUDA's printf returns the number of arguments, or -1 for a NULL format. */
cw_status cw_serve_printf(const cw_service_request *request, uint64_t *result)
{
    if (!request->arguments[0]) {
        *result = UINT64_MAX;
        return CW_OK;
    }
    printer self = {request, {.arena = cw_arena_create()}, request->arguments[1], 0};
    if (!self.text.arena) {
        return CW_OUT_OF_MEMORY;
    }
    cw_diagnostic diagnostic;
    cw_status status = cw_arena_guard(print_all, &self, &diagnostic);
    if (status == CW_OK) {
        cw_output_write(self.text.data, self.text.length);
    }
    *result = self.argument_count;
    cw_arena_destroy(self.text.arena);
    return status;
}
