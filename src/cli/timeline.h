/* The journal's spans of time as a trace in Chrome's JSON format, which Perfetto opens. */
#ifndef CW_CLI_TIMELINE_H
#define CW_CLI_TIMELINE_H

#include "cli/observe.h"

/* Start with `{.text.arena = arena, .tracks.arena = arena}`. */
typedef struct {
    cw_text text;
    cw_map tracks;
} cw_timeline;

void cw_timeline_add(cw_timeline *timeline, const cJSON *span, const char *name);
cw_status cw_timeline_write(cw_timeline *timeline, const char *path, cw_diagnostic *diagnostic);

#endif
