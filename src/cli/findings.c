#include "cli/findings.h"

#include <inttypes.h>

#include "cli/host_lines.h"

#define DESCRIBE(id, name, summary) {name, summary},
const cw_check_description cw_checks[] = {CW_CHECK_KINDS(DESCRIBE)};
#undef DESCRIBE

cw_check_set cw_checks_named(const char *name, size_t length)
{
    for (unsigned kind = 0; kind < CW_CHECK_KIND_COUNT; kind++) {
        if (strlen(cw_checks[kind].name) == length && cw_starts_with(name, cw_checks[kind].name)) {
            return 1U << kind;
        }
    }
    return length == strlen("all") && cw_starts_with(name, "all") ? CW_ALL_CHECKS : 0;
}

cw_findings cw_no_findings(cw_arena *arena)
{
    cw_keep_json_in(arena);
    return (cw_findings){arena, cJSON_CreateArray(), .by_key.arena = arena,
                         .host_lines.arena = arena, .sources.files.arena = arena};
}

/* Reading */

static void demangle(cw_arena *arena, cJSON *object, const char *key)
{
    const char *symbol = cw_text_in(object, key);
    if (*symbol) {
        cJSON_ReplaceItemInObject(object, key, cJSON_CreateString(cw_demangle(arena, symbol)));
    }
}

/* Gives it its line of source, and returns a key for it. */
static const char *complete_place(cw_findings *self, cJSON *place)
{
    if (!place) {
        return "";
    }
    cw_location location = {cw_text_in(place, "file"), (uint32_t)cw_number_in(place, "line"), 0};
    cJSON *calls = cJSON_DetachItemFromObject(place, "calls");
    if (calls) {
        location = cw_find_host_line(&self->host_lines, calls);
    }
    cJSON_DeleteItemFromObject(place, "file");
    cJSON_DeleteItemFromObject(place, "line");
    const char *file = location.file ? location.file : "";
    if (*file) {
        cJSON_AddStringToObject(place, "file", cw_short_path(self->arena, file));
    }
    if (location.line) {
        cJSON_AddNumberToObject(place, "line", location.line);
    }
    const char *source = cw_source_line(&self->sources, file, location.line);
    if (source) {
        cJSON_AddStringToObject(place, "source", source);
    }
    demangle(self->arena, place, "kernel");
    return cw_arena_format(self->arena, "%s:%" PRIu32 " %s %s", file, location.line,
                           cw_text_in(place, "kernel"),
                           calls && !location.line ? cJSON_PrintUnformatted(calls) : "");
}

static void complete_allocation(cw_findings *self, cJSON *allocation)
{
    complete_place(self, cJSON_GetObjectItem(allocation, "allocated"));
    complete_place(self, cJSON_GetObjectItem(allocation, "freed"));
    demangle(self->arena, allocation, "name");
    int64_t offset = cw_number_in(allocation, "offset");
    int64_t size = cw_number_in(allocation, "size");
    if (cJSON_HasObjectItem(allocation, "offset") && (offset < 0 || offset >= size)) {
        cJSON_AddNumberToObject(allocation, "distance",
                                (double)(offset < 0 ? offset : offset - size));
    }
}

void cw_add_finding(void *findings, const cJSON *entry)
{
    cw_findings *self = findings;
    if (strcmp(cw_text_in(entry, "event"), "finding") != 0) {
        return;
    }
    cJSON *finding = cJSON_Duplicate(entry, true);
    cJSON_DeleteItemFromObject(finding, "event");
    cJSON_DeleteItemFromObject(finding, "process");
    const char *check = cw_text_in(finding, "check");
    const char *here = complete_place(self, cJSON_GetObjectItem(finding, "place"));
    const char *there = complete_place(self, cJSON_GetObjectItem(finding, "other"));
    bool is_reversed = strcmp(here, there) > 0;
    const char *key = cw_arena_format(self->arena, "%s\n%s\n%s", check, is_reversed ? there : here,
                                      is_reversed ? here : there);
    cJSON **first = (cJSON **)cw_map_slot(&self->by_key, key, strlen(key));
    if (*first) {
        cJSON_SetNumberHelper(
            cJSON_GetObjectItem(*first, "count"),
            (double)(cw_number_in(*first, "count") + cw_number_in(finding, "count")));
        return;
    }
    *first = finding;
    complete_allocation(self, cJSON_GetObjectItem(finding, "allocation"));
    cJSON_AddItemToArray(self->all, finding);
}

/* Words */

static const char *count_bytes(cw_arena *arena, int64_t count)
{
    return cw_arena_format(arena, "%" PRId64 " byte%s", count, count == 1 ? "" : "s");
}

static const char *describe_address(cw_arena *arena, const cJSON *finding, const cJSON *allocation)
{
    int64_t offset = cw_number_in(allocation, "offset");
    int64_t size = cw_number_in(allocation, "size");
    int64_t excess = offset + cw_number_in(finding, "size") - size;
    const char *name = cw_abridge(arena, cw_text_in(allocation, "name"));
    const char *what =
        *name ? cw_arena_format(arena, "the %s '%s' of %s", cw_text_in(allocation, "kind"), name,
                                count_bytes(arena, size))
              : cw_arena_format(arena, "a %s of %s", cw_text_in(allocation, "kind"),
                                count_bytes(arena, size));
    if (offset < 0) {
        return cw_arena_format(arena, "the address is %s before %s", count_bytes(arena, -offset),
                               what);
    }
    if (offset >= size) {
        return cw_arena_format(arena, "the address is %s past the end of %s",
                               count_bytes(arena, offset - size), what);
    }
    if (excess > 0) {
        return cw_arena_format(arena, "it runs %s past the end of %s", count_bytes(arena, excess),
                               what);
    }
    return cw_arena_format(arena, "the address is at offset %" PRId64 " in %s", offset, what);
}

cw_notes cw_notes_on(cw_arena *arena, const cJSON *finding)
{
    cw_notes notes = {0};
    const cJSON *other = cJSON_GetObjectItem(finding, "other");
    if (other) {
        CW_PUSH(arena, notes, (cw_note){cw_text_in(other, "message"), other});
    }
    const cJSON *allocation = cJSON_GetObjectItem(finding, "allocation");
    if (cJSON_HasObjectItem(allocation, "offset")) {
        const cJSON *allocated = cJSON_GetObjectItem(allocation, "allocated");
        const char *message =
            cw_arena_format(arena, "%s%s", describe_address(arena, finding, allocation),
                            allocated ? ", made here" : "");
        CW_PUSH(arena, notes, (cw_note){message, allocated});
    }
    const cJSON *freed = cJSON_GetObjectItem(allocation, "freed");
    if (freed) {
        CW_PUSH(arena, notes, (cw_note){"it was freed here", freed});
    }
    return notes;
}

static const char *describe_position(cw_arena *arena, const cJSON *place, const char *key)
{
    const cJSON *position = cJSON_GetObjectItem(place, key);
    return cw_arena_format(arena, "%s (%.0f,%.0f,%.0f)", key,
                           cJSON_GetNumberValue(cJSON_GetArrayItem(position, 0)),
                           cJSON_GetNumberValue(cJSON_GetArrayItem(position, 1)),
                           cJSON_GetNumberValue(cJSON_GetArrayItem(position, 2)));
}

const char *cw_describe_thread(cw_arena *arena, const cJSON *place)
{
    if (!cJSON_HasObjectItem(place, "kernel")) {
        return NULL;
    }
    return cw_arena_format(arena, "%s of %s in %s", describe_position(arena, place, "thread"),
                           describe_position(arena, place, "block"),
                           cw_abridge(arena, cw_text_in(place, "kernel")));
}

static void print_place(cw_text *out, const cJSON *place, const char *severity, const char *message)
{
    const char *file = cw_text_in(place, "file");
    cw_text_add(out, *file ? file : "crosswarp");
    if (cw_number_in(place, "line")) {
        cw_text_format(out, ":%" PRId64, cw_number_in(place, "line"));
    }
    cw_text_format(out, ": %s: %s\n", severity, message);
    if (*cw_text_in(place, "source")) {
        cw_text_format(out, "    %s\n", cw_text_in(place, "source"));
    }
    const char *thread = cw_describe_thread(out->arena, place);
    if (thread) {
        cw_text_format(out, "  by %s\n", thread);
    }
}

void cw_print_finding(cw_text *out, const cJSON *finding)
{
    cw_arena *arena = out->arena;
    int64_t count = cw_number_in(finding, "count");
    print_place(
        out, cJSON_GetObjectItem(finding, "place"), "error",
        cw_arena_format(arena, "%s%s [%s]", cw_text_in(finding, "message"),
                        count > 1 ? cw_arena_format(arena, " (%" PRId64 " times)", count) : "",
                        cw_text_in(finding, "check")));
    cw_notes notes = cw_notes_on(arena, finding);
    CW_EACH (note, notes) {
        if (note->place) {
            print_place(out, note->place, "note", note->message);
        } else {
            cw_text_format(out, "  %s\n", note->message);
        }
    }
    cw_text_add(out, "\n");
}
