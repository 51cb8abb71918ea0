/* A finding is written at once, in case the program dies, and again whenever its count doubles. */
#include "checks/findings.h"

typedef struct {
    cw_finding finding;
    const char *message;
    uint64_t written;
    uint64_t unwritten;
} tally;

static CW_ARRAY(tally) tallies;

static void write_place(cw_entry *entry, const char *key, const cw_place *place, const char *role)
{
    if (place->site) {
        cw_entry_open(entry, key, '{');
        cw_entry_text(entry, "message", role);
        cw_place_write(entry, place);
        cw_entry_close(entry, '}');
    }
}

static void write_object(cw_entry *entry, const cw_finding *finding)
{
    const cw_object *object = &finding->object;
    cw_entry_open(entry, "allocation", '{');
    cw_entry_text(entry, "kind", object->kind);
    cw_entry_text(entry, "name", object->name);
    cw_entry_number(entry, "size", (int64_t)object->size);
    if (finding->address) {
        cw_entry_number(entry, "offset", (int64_t)(finding->address - object->address));
    }
    write_place(entry, "allocated", &object->allocated, NULL);
    write_place(entry, "freed", &object->freed, NULL);
    cw_entry_close(entry, '}');
}

static void write_tally(tally *self)
{
#define NAME(id, name, summary) name,
    static const char *const names[] = {CW_CHECK_KINDS(NAME)};
#undef NAME
    const cw_finding *finding = &self->finding;
    cw_entry entry;
    cw_entry_begin(&entry, "finding");
    cw_entry_text(&entry, "check", names[finding->kind]);
    cw_entry_text(&entry, "message", self->message);
    cw_entry_number(&entry, "count", (int64_t)self->unwritten);
    if (finding->size) {
        cw_entry_number(&entry, "size", (int64_t)finding->size);
    }
    write_place(&entry, "place", &finding->place, NULL);
    write_place(&entry, "other", &finding->other, finding->other_role);
    if (finding->object.kind) {
        write_object(&entry, finding);
    }
    cw_entry_write(&entry);
    self->written += self->unwritten;
    self->unwritten = 0;
}

bool cw_is_news(cw_check_kind kind, cw_site_id site, cw_site_id other)
{
    if (!cw_is_checked(kind)) {
        return false;
    }
    const uint32_t key[] = {kind, site, other};
    uint64_t *number = cw_check_value_of(key, sizeof key);
    if (!*number) {
        *number = tallies.count + 1;
        return true;
    }
    tally *known = &tallies.items[*number - 1];
    if (++known->unwritten == known->written) {
        write_tally(known);
    }
    return false;
}

void cw_report_finding(const cw_finding *finding, const char *format, ...)
{
    char message[512];
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);
    CW_CHECK_PUSH(tallies, (tally){*finding, cw_check_keep(message), .unwritten = 1});
    write_tally(&CW_LAST(tallies));
}

void cw_flush_findings(void)
{
    CW_EACH (each, tallies) {
        if (each->unwritten) {
            write_tally(each);
        }
    }
}
