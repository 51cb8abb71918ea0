/* Running other programs. There is no shell, so arguments stay text. */
#ifndef CW_BASE_PROCESS_H
#define CW_BASE_PROCESS_H

#include "base/file.h"

typedef struct {
    const char *const *arguments;   /* the program, sought on PATH, comes first and NULL last */
    const char *const *environment; /* NULL for our own */
    const void *input;              /* the program's stdin, which is empty by default */
    size_t input_size;
    /* If not NULL, this is called while the program starts up, and gives the input instead. The
input then goes through a pipe, so the caller must ignore SIGPIPE. */
    cw_file (*produce_input)(void *context);
    void *context;
    bool capture_output; /* otherwise the program writes to our stdout */
    bool capture_errors; /* otherwise the program writes to our stderr */
} cw_command;

/*
 * A host that ignores SIGCHLD, or that reaps every child itself, takes the exit status from us. The
 * program has ended all the same, and code in the library must then judge it by what it wrote.
 */
enum { CW_EXIT_UNKNOWN = -1, CW_EXIT_SIGNAL = 128 };

typedef struct {
    int exit_status; /* its own, CW_EXIT_SIGNAL plus the signal that ended it, or CW_EXIT_UNKNOWN */
    cw_file output;  /* NUL-terminated, if captured */
    cw_file errors;
} cw_process_result;

/* Waits for the program to end. It is CW_OK whatever the exit status. Any thread may call it. */
cw_status cw_process_run(const cw_command *command, cw_process_result *result,
                         cw_diagnostic *diagnostic);
void cw_process_result_release(cw_process_result *result);

/* Finds an executable file as a shell would: on PATH, unless the name has a slash. */
bool cw_find_program(const char *name, char *path);

#endif
