/* The findings of `crosswarp check`, as the objects of its JSON report. See docs/check.md. */
#ifndef CW_CLI_FINDINGS_H
#define CW_CLI_FINDINGS_H

#include "checks/kinds.h"
#include "cli/observe.h"
#include "cli/quotes.h"

typedef struct {
    const char *name;
    const char *summary;
} cw_check_description;

extern const cw_check_description cw_checks[CW_CHECK_KIND_COUNT];

/* A name, or "all". Gives no checks for anything else. */
cw_check_set cw_checks_named(const char *name, size_t length);

typedef struct {
    cw_arena *arena;
    cJSON *all;
    cw_map by_key;
    cw_map host_lines;
    cw_sources sources;
} cw_findings;

cw_findings cw_no_findings(cw_arena *arena);
/* Takes an entry of the journal. A repeat only adds to a count. */
void cw_add_finding(void *findings, const cJSON *entry);

typedef struct {
    const char *message;
    const cJSON *place; /* or NULL */
} cw_note;

typedef CW_ARRAY(cw_note) cw_notes;

/* What else there is to say about a finding. */
cw_notes cw_notes_on(cw_arena *arena, const cJSON *finding);
/* Such as "thread (1,0,0) of block (0,0,0) in scale(float*)". NULL on the host. */
const char *cw_describe_thread(cw_arena *arena, const cJSON *place);
void cw_print_finding(cw_text *out, const cJSON *finding);

/* sarif.c */
cJSON *cw_sarif_of(cw_arena *arena, const cJSON *findings);

/* suppressions.c */

typedef struct {
    cw_check_set checks;
    const char *pattern;
} cw_suppression;

typedef CW_ARRAY(cw_suppression) cw_suppressions;

cw_status cw_read_suppressions(cw_arena *arena, const char *path, cw_suppressions *suppressions,
                               cw_diagnostic *diagnostic);
/* By one of those, or by a comment on one of its lines. */
bool cw_is_suppressed(cw_arena *arena, const cJSON *finding, cw_suppressions suppressions);

#endif
