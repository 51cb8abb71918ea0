#include <ctype.h>
#include <fnmatch.h>
#include <inttypes.h>

#include "base/walk.h"
#include "cli/findings.h"

#define COMMENT "crosswarp: ignore "

static char *trim(char *text)
{
    text += strspn(text, " \t");
    for (size_t length = strlen(text); length && isspace((unsigned char)text[length - 1]);) {
        text[--length] = '\0';
    }
    return text;
}

cw_status cw_read_suppressions(cw_arena *arena, const char *path, cw_suppressions *suppressions,
                               cw_diagnostic *diagnostic)
{
    cw_file file;
    CW_TRY(cw_read_into_arena(arena, path, &file, diagnostic));
    char *rest = cw_arena_copy(arena, file.data, file.size);
    rest += cw_starts_with(rest, "\xef\xbb\xbf") ? 3 : 0;
    for (uint32_t number = 1; rest; number++) {
        char *line = trim(strsep(&rest, "\n"));
        if (!*line || *line == '#') {
            continue;
        }
        const char *name = trim(strsep(&line, ":"));
        cw_suppression rule = {cw_checks_named(name, strlen(name)), line ? trim(line) : ""};
        if (!rule.checks || !*rule.pattern) {
            return cw_fail(diagnostic, CW_INVALID_ARGUMENT, (cw_location){path, number, 0},
                           "%s; a line is like 'race:my_kernel' or 'all:file.cu:12'",
                           rule.checks ? "the pattern is missing"
                                       : cw_arena_format(arena, "there is no check '%s'", name));
        }
        CW_PUSH(arena, *suppressions, rule);
    }
    return CW_OK;
}

/* Whether the pattern matches all of the text, or all that follows one of the separators. */
static bool matches_end(const char *pattern, const char *text, const char *separators)
{
    for (const char *at = text; *at; at++) {
        if ((at == text || strchr(separators, at[-1])) && fnmatch(pattern, at, FNM_NOESCAPE) == 0) {
            return true;
        }
    }
    return false;
}

static bool matches(cw_arena *arena, const char *pattern, const cJSON *place)
{
    const char *file = cw_text_in(place, "file");
    const char *kernel = cw_text_in(place, "kernel");
    const char *line = cw_arena_format(arena, "%s:%" PRId64, file, cw_number_in(place, "line"));
    return matches_end(pattern, file, "/") || matches_end(pattern, line, "/") ||
           matches_end(pattern, kernel, " :") ||
           matches_end(cw_arena_format(arena, "%s[(<]*", pattern), kernel, " :");
}

static cw_check_set ignored_by_comment(const cJSON *place)
{
    const char *at = strstr(cw_text_in(place, "source"), COMMENT);
    cw_check_set checks = 0;
    for (at = at ? at + strlen(COMMENT) : ""; *at; at += strspn(at, ", ")) {
        size_t length = strcspn(at, ", ");
        cw_check_set named = cw_checks_named(at, length);
        if (!named) {
            break;
        }
        checks |= named;
        at += length;
    }
    return checks;
}

bool cw_is_suppressed(cw_arena *arena, const cJSON *finding, cw_suppressions suppressions)
{
    const char *name = cw_text_in(finding, "check");
    const cJSON *places[] = {cJSON_GetObjectItem(finding, "place"),
                             cJSON_GetObjectItem(finding, "other")};
    cw_check_set ignored = 0;
    for (size_t i = 0; i < CW_COUNT_OF(places) && places[i]; i++) {
        ignored |= ignored_by_comment(places[i]);
        CW_EACH (rule, suppressions) {
            ignored |= matches(arena, rule->pattern, places[i]) ? rule->checks : 0;
        }
    }
    return ignored & cw_checks_named(name, strlen(name));
}
