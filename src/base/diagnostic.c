#include "base/diagnostic.h"

#include <string.h>

#include "base/bits.h"

cw_status cw_vfail(cw_diagnostic *diagnostic, cw_status status, cw_location location,
                   const char *format, va_list arguments)
{
    /* Built apart, so that the arguments may point into the diagnostic being replaced. */
    cw_diagnostic fresh = {.status = status, .line = location.line, .column = location.column};
    snprintf(fresh.file, sizeof fresh.file, "%s", location.file ? location.file : "");
    vsnprintf(fresh.message, sizeof fresh.message, format, arguments);
    *diagnostic = fresh;
    return status;
}

cw_status cw_fail(cw_diagnostic *diagnostic, cw_status status, cw_location location,
                  const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    cw_vfail(diagnostic, status, location, format, arguments);
    va_end(arguments);
    return status;
}

void cw_diagnostic_quote(cw_diagnostic *diagnostic, const char *text, size_t length)
{
    if (diagnostic->line == 0) {
        return;
    }
    const char *end = text + length;
    for (uint32_t line = 1; line < diagnostic->line; line++) {
        text = memchr(text, '\n', (size_t)(end - text));
        if (!text) {
            return;
        }
        text++;
    }
    const char *newline = memchr(text, '\n', (size_t)(end - text));
    size_t line_length = (size_t)((newline ? newline : end) - text);

    /* Generated lines run to hundreds of kilobytes, so show a window around the column. */
    size_t room = sizeof diagnostic->excerpt - 1;
    size_t column = CW_MIN(diagnostic->column, line_length + 1);
    size_t start = line_length > room && column > room / 2 ? column - room / 2 : 0;
    size_t count = CW_MIN(line_length - start, room);
    for (size_t i = 0; i < count; i++) {
        char byte = text[start + i];
        diagnostic->excerpt[i] = (char)((unsigned char)byte < ' ' || byte == 0x7f ? ' ' : byte);
    }
    diagnostic->excerpt[count] = '\0';
    diagnostic->caret_column = (uint32_t)(column - start);
}

void cw_diagnostic_print(const cw_diagnostic *diagnostic, FILE *stream)
{
    cw_diagnostic_print_as(diagnostic, "error", stream);
}

void cw_diagnostic_print_as(const cw_diagnostic *diagnostic, const char *severity, FILE *stream)
{
    flockfile(stream);
    fputs(diagnostic->file[0] ? diagnostic->file : "crosswarp", stream);
    if (diagnostic->line) {
        fprintf(stream, ":%u", diagnostic->line);
        if (diagnostic->column) {
            fprintf(stream, ":%u", diagnostic->column);
        }
    }
    fprintf(stream, ": %s: %s\n", severity, diagnostic->message);
    if (diagnostic->excerpt[0]) {
        fprintf(stream, "    %s\n", diagnostic->excerpt);
        if (diagnostic->caret_column) {
            fprintf(stream, "    %*s\n", (int)diagnostic->caret_column, "^");
        }
    }
    funlockfile(stream);
}
