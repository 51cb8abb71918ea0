/* Findings in the Static Analysis Results Interchange Format, version 2.1.0. */
#include <ctype.h>

#include "cli/findings.h"

static void add_text(cJSON *object, const char *key, const char *text)
{
    cJSON_AddStringToObject(cJSON_AddObjectToObject(object, key), "text", text);
}

static const char *uri_of(cw_arena *arena, const char *path)
{
    cw_text uri = {.arena = arena};
    cw_text_add(&uri, path[0] == '/' ? "file://" : "");
    for (const unsigned char *at = (const unsigned char *)path; *at; at++) {
        cw_text_format(&uri, isalnum(*at) || strchr("/-._~", *at) ? "%c" : "%%%02X", *at);
    }
    return cw_text_string(&uri);
}

static cJSON *add_location(cw_arena *arena, cJSON *list, const cJSON *place)
{
    cJSON *location = cw_append_object(list);
    if (*cw_text_in(place, "file")) {
        cJSON *physical = cJSON_AddObjectToObject(location, "physicalLocation");
        cJSON_AddStringToObject(cJSON_AddObjectToObject(physical, "artifactLocation"), "uri",
                                uri_of(arena, cw_text_in(place, "file")));
        if (cw_number_in(place, "line")) {
            cJSON *region = cJSON_AddObjectToObject(physical, "region");
            cJSON_AddNumberToObject(region, "startLine", (double)cw_number_in(place, "line"));
            add_text(region, "snippet", cw_text_in(place, "source"));
        }
    }
    if (*cw_text_in(place, "kernel")) {
        cJSON *logical = cw_append_object(cJSON_AddArrayToObject(location, "logicalLocations"));
        cJSON_AddStringToObject(logical, "fullyQualifiedName", cw_text_in(place, "kernel"));
        cJSON_AddStringToObject(logical, "kind", "function");
    }
    return location;
}

static const char *with_thread(cw_arena *arena, const char *message, const cJSON *place)
{
    const char *thread = cw_describe_thread(arena, place);
    return thread ? cw_arena_format(arena, "%s, by %s", message, thread) : message;
}

static void add_result(cw_arena *arena, cJSON *results, const cJSON *finding)
{
    const cJSON *place = cJSON_GetObjectItem(finding, "place");
    cJSON *result = cw_append_object(results);
    cJSON_AddStringToObject(result, "ruleId", cw_text_in(finding, "check"));
    cJSON_AddStringToObject(result, "level", "error");
    cJSON_AddNumberToObject(result, "occurrenceCount", (double)cw_number_in(finding, "count"));
    add_location(arena, cJSON_AddArrayToObject(result, "locations"), place);
    cJSON *related = cJSON_AddArrayToObject(result, "relatedLocations");
    const char *message = with_thread(arena, cw_text_in(finding, "message"), place);
    cw_notes notes = cw_notes_on(arena, finding);
    CW_EACH (note, notes) {
        if (note->place) {
            cJSON *location = add_location(arena, related, note->place);
            cJSON_AddNumberToObject(location, "id", cJSON_GetArraySize(related));
            add_text(location, "message", with_thread(arena, note->message, note->place));
        } else {
            message = cw_arena_format(arena, "%s; %s", message, note->message);
        }
    }
    add_text(result, "message", message);
}

cJSON *cw_sarif_of(cw_arena *arena, const cJSON *findings)
{
    cJSON *log = cJSON_CreateObject();
    cJSON_AddStringToObject(log, "$schema", "https://json.schemastore.org/sarif-2.1.0.json");
    cJSON_AddStringToObject(log, "version", "2.1.0");
    cJSON *run = cw_append_object(cJSON_AddArrayToObject(log, "runs"));
    cJSON *driver = cJSON_AddObjectToObject(cJSON_AddObjectToObject(run, "tool"), "driver");
    cJSON_AddStringToObject(driver, "name", "crosswarp");
    cJSON_AddStringToObject(driver, "version", CW_VERSION);
    cJSON *rules = cJSON_AddArrayToObject(driver, "rules");
    for (size_t i = 0; i < CW_CHECK_KIND_COUNT; i++) {
        cJSON *rule = cw_append_object(rules);
        cJSON_AddStringToObject(rule, "id", cw_checks[i].name);
        add_text(rule, "shortDescription", cw_checks[i].summary);
    }
    cJSON *results = cJSON_AddArrayToObject(run, "results");
    for (const cJSON *finding = findings->child; finding; finding = finding->next) {
        add_result(arena, results, finding);
    }
    return log;
}
