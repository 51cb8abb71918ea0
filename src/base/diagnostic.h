/* Statuses, and the message that goes with a failure. */
#ifndef CW_BASE_DIAGNOSTIC_H
#define CW_BASE_DIAGNOSTIC_H

#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>

#define CW_PRINTF(format_index, first_index) \
    __attribute__((format(printf, format_index, first_index)))

typedef enum {
    CW_OK,
    CW_OUT_OF_MEMORY,
    CW_INVALID_ARGUMENT,
    CW_NOT_FOUND,
    CW_UNSUPPORTED,  /* valid input that Crosswarp does not implement */
    CW_SYSTEM_ERROR, /* a file, process or other call to the system failed */

    CW_INVALID_IMAGE, /* a damaged fat binary or program */
    CW_NO_PTX,        /* an image that holds no PTX that we can use */
    CW_INVALID_PTX,
    CW_INVALID_IR,
    CW_INVALID_PYTHON,
    CW_COMPILER_FAILED,

    /* Faults of a running kernel. */
    CW_ILLEGAL_ADDRESS,
    CW_MISALIGNED_ADDRESS,
    CW_ILLEGAL_INSTRUCTION, /* such as a call through a bad function pointer */
    CW_STACK_OVERFLOW,
    CW_ASSERTION_FAILED,
    CW_TRAPPED,
    CW_DEADLOCK,
} cw_status;

/* Lines and columns count from 1. A NULL file or a zero is unknown. */
typedef struct {
    const char *file;
    uint32_t line;
    uint32_t column;
} cw_location;

#define CW_NOWHERE ((cw_location){0})

/* Holds copies of its text, so it outlives the input and needs no clean-up. */
typedef struct {
    cw_status status;
    char file[512];
    uint32_t line;
    uint32_t column;
    char message[1024];
    char excerpt[160];     /* the source line, or the part of it around the column */
    uint32_t caret_column; /* where the column falls in the excerpt */
} cw_diagnostic;

/* Returns from the calling function unless `call` gives CW_OK. */
#define CW_TRY(call)                      \
    do {                                  \
        cw_status cw_try_status = (call); \
        if (cw_try_status != CW_OK) {     \
            return cw_try_status;         \
        }                                 \
    } while (0)

/* Fills in the diagnostic and returns `status`. */
cw_status cw_fail(cw_diagnostic *diagnostic, cw_status status, cw_location location,
                  const char *format, ...) CW_PRINTF(4, 5);
cw_status cw_vfail(cw_diagnostic *diagnostic, cw_status status, cw_location location,
                   const char *format, va_list arguments) CW_PRINTF(4, 0);

/* Adds the source line, given the whole text that the diagnostic's line and column refer to. */
void cw_diagnostic_quote(cw_diagnostic *diagnostic, const char *text, size_t length);

/* Writes `file:line:column: error: message`, then the source line and a caret. */
void cw_diagnostic_print(const cw_diagnostic *diagnostic, FILE *stream);
/* The same with another word than "error". */
void cw_diagnostic_print_as(const cw_diagnostic *diagnostic, const char *severity, FILE *stream);

#endif
