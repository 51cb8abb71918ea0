/* What the checker reports. */
#ifndef CW_CHECKS_FINDINGS_H
#define CW_CHECKS_FINDINGS_H

#include "checks/sites.h"

/* An allocation or a variable. Its strings last. With no kind, it is none. */
typedef struct {
    const char *kind;
    const char *name;
    uint64_t address;
    uint64_t size;
    cw_place allocated;
    cw_place freed;
} cw_object;

typedef struct {
    cw_check_kind kind;
    cw_place place;
    cw_place other;
    const char *other_role; /* it must last */
    cw_object object;
    uint64_t address;
    uint64_t size;
} cw_finding;

/* Counts a finding, and says whether it is new and wanted. If so, cw_report_finding() must follow.
 */
bool cw_is_news(cw_check_kind kind, cw_site_id site, cw_site_id other);
void cw_report_finding(const cw_finding *finding, const char *format, ...) CW_PRINTF(2, 3);
/* Brings the journal's counts up to date. */
void cw_flush_findings(void);

static inline const char *cw_plural(uint64_t count)
{
    return count == 1 ? "" : "s";
}

#endif
