/* Runs a program under one of the runtime's tools, for `check` and `profile`. */
#ifndef CW_CLI_OBSERVE_H
#define CW_CLI_OBSERVE_H

#include "cli/cli.h"
#include "cli/reports.h"

typedef struct {
    const char *tool; /* see CW_TOOL_VARIABLE */
    bool needs_lines;
    /* Gets each entry of the journal, once the program has ended. It must copy what it keeps. */
    void (*read)(void *context, const cJSON *entry);
    void *context;
} cw_observation;

/* It sets the command's exit status to the program's. From then on cJSON uses the arena. */
cw_status cw_observe(cw_arena *arena, const cw_options *options, const cw_observation *observation,
                     cw_diagnostic *diagnostic);

/* To the file of -o. Without one, JSON goes to stdout and text to stderr. */
cw_status cw_deliver_report(const cw_options *options, const char *text, cw_diagnostic *diagnostic);
/* Fails if a report could not go there, so that no long run is wasted. The path may be NULL. */
cw_status cw_check_report_path(cw_arena *arena, const cw_options *options, const char *path,
                               cw_diagnostic *diagnostic);

/* A member of a JSON object: "" or 0 if it is absent. */
const char *cw_text_in(const cJSON *object, const char *key);
int64_t cw_number_in(const cJSON *object, const char *key);

#endif
