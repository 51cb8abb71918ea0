#include "base/text.h"

#include <float.h>
#include <stdlib.h>
#include <string.h>

#include "base/bits.h"

/* Makes room for `size` more bytes and a NUL. */
static void reserve(cw_text *text, size_t size)
{
    if (text->capacity - text->length > size) {
        return;
    }
    size_t capacity = CW_MAX(text->capacity * 2, text->length + size + 64);
    char *data = cw_arena_allocate(text->arena, capacity, 1);
    text->data = text->length ? memcpy(data, text->data, text->length) : data;
    text->capacity = capacity;
}

void cw_text_append(cw_text *text, const void *data, size_t size)
{
    reserve(text, size);
    if (size) {
        memcpy(text->data + text->length, data, size);
    }
    text->length += size;
    text->data[text->length] = '\0';
}

void cw_text_add_integer(cw_text *text, int64_t value)
{
    char digits[20];
    char *first = digits + sizeof digits;
    uint64_t rest = value < 0 ? -(uint64_t)value : (uint64_t)value;
    do {
        *--first = (char)('0' + rest % 10);
        rest /= 10;
    } while (rest);
    if (value < 0) {
        *--first = '-';
    }
    cw_text_append(text, first, (size_t)(digits + sizeof digits - first));
}

void cw_text_vformat(cw_text *text, const char *format, va_list arguments)
{
    reserve(text, 0);
    size_t room = text->capacity - text->length;
    va_list first;
    va_copy(first, arguments);
    size_t size = (size_t)vsnprintf(text->data + text->length, room, format, first);
    va_end(first);
    if (size >= room) {
        reserve(text, size);
        vsnprintf(text->data + text->length, size + 1, format, arguments);
    }
    text->length += size;
}

void cw_text_format(cw_text *text, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    cw_text_vformat(text, format, arguments);
    va_end(arguments);
}

const char *cw_shortest_decimal(cw_arena *arena, double value, bool is_single)
{
    char text[32];
    for (int digits = 6; digits <= 17; digits++) {
        (void)snprintf(text, sizeof text, "%.*g", digits, value);
        double read = strtod(text, NULL);
        if (is_single ? read >= -FLT_MAX && read <= FLT_MAX && (float)read == value
                      : read == value) {
            break;
        }
    }
    char *mark = text + strspn(text, "-0123456789");
    *mark = *mark && *mark != 'e' ? '.' : *mark;
    return cw_arena_format(arena, "%s", text);
}
