/* crosswarp check. */
#include <stdlib.h>

#include "cli/findings.h"
#include "cli/programs.h"

static cw_status parse_checks(cw_words lists, cw_check_set *checks, cw_diagnostic *diagnostic)
{
    *checks = 0;
    CW_EACH (list, lists) {
        for (const char *name = *list; *name; name += strspn(name, ",")) {
            size_t length = strcspn(name, ",");
            cw_check_set named = cw_checks_named(name, length);
            if (!named) {
                return CW_MISUSE(diagnostic, "there is no check '%.*s'", (int)length, name);
            }
            *checks |= named;
            name += length;
        }
    }
    return CW_OK;
}

static cw_status choose_checks(const cw_options *options, cw_check_set *checks,
                               cw_diagnostic *diagnostic)
{
    cw_check_set skipped = 0;
    CW_TRY(parse_checks(options->check.only, checks, diagnostic));
    CW_TRY(parse_checks(options->check.skipped, &skipped, diagnostic));
    *checks = (*checks ? *checks : CW_DEFAULT_CHECKS) & ~skipped;
    return *checks ? CW_OK : CW_MISUSE(diagnostic, "--skip leaves no check to run");
}

/* Returns how many it suppressed. */
static int drop_unwanted(cw_findings *findings, cw_check_set checks, cw_suppressions suppressions)
{
    int suppressed = 0;
    for (cJSON *finding = findings->all->child, *next; finding; finding = next) {
        next = finding->next;
        const char *name = cw_text_in(finding, "check");
        bool is_chosen = checks & cw_checks_named(name, strlen(name));
        if (!is_chosen || cw_is_suppressed(findings->arena, finding, suppressions)) {
            suppressed += is_chosen;
            cJSON_DetachItemViaPointer(findings->all, finding);
        }
    }
    return suppressed;
}

static const char *as_text(const cw_findings *findings, int suppressed)
{
    cw_text out = {.arena = findings->arena};
    bool lacks_lines = false;
    for (const cJSON *finding = findings->all->child; finding; finding = finding->next) {
        cw_print_finding(&out, finding);
        lacks_lines |= !cJSON_HasObjectItem(cJSON_GetObjectItem(finding, "place"), "source");
    }
    if (lacks_lines) {
        cw_text_add(&out, "crosswarp: for lines of source, build the program with -lineinfo -g\n");
    }
    int count = cJSON_GetArraySize(findings->all);
    cw_text_format(&out, "crosswarp: %s finding%s",
                   count ? cw_arena_format(out.arena, "%d", count) : "no", count == 1 ? "" : "s");
    cw_text_format(&out, suppressed ? ", and %d suppressed\n" : "\n", suppressed);
    return cw_printable(out.arena, out.data);
}

static cJSON *as_json(const cw_findings *findings, int suppressed)
{
    cJSON *report = cJSON_CreateObject();
    cJSON_AddItemToObject(report, "findings", findings->all);
    cJSON_AddNumberToObject(report, "suppressed", suppressed);
    cJSON_AddNumberToObject(report, "exit_status", cw_exit_status());
    return report;
}

static cw_status check(cw_arena *arena, const cw_options *options, cw_diagnostic *diagnostic)
{
    if (options->json && options->check.sarif) {
        return CW_MISUSE(diagnostic, "choose one of --json and --sarif");
    }
    cw_check_set checks = 0;
    CW_TRY(choose_checks(options, &checks, diagnostic));
    cw_suppressions suppressions = {0};
    CW_EACH (path, options->check.suppressions) {
        CW_TRY(cw_read_suppressions(arena, *path, &suppressions, diagnostic));
    }
    CW_TRY(cw_choose_device("vm", diagnostic));
    cw_findings findings = cw_no_findings(arena);
    cw_observation observation = {cw_arena_format(arena, "check:%u", checks), true, cw_add_finding,
                                  &findings};
    CW_TRY(cw_observe(arena, options, &observation, diagnostic));

    int suppressed = drop_unwanted(&findings, checks, suppressions);
    const char *report = as_text(&findings, suppressed);
    if (options->json || options->check.sarif || options->output) {
        fputs(report, stderr);
    }
    if (options->json || options->check.sarif) {
        const cJSON *json =
            options->json ? as_json(&findings, suppressed) : cw_sarif_of(arena, findings.all);
        report = cw_printable(arena, cw_arena_format(arena, "%s\n", cJSON_Print(json)));
    }
    if (findings.all->child) {
        cw_set_exit_status(EXIT_FAILURE);
    }
    return cw_deliver_report(options, report, diagnostic);
}

const cw_cli_command cw_check_command = {
    .name = "check",
    .summary = "find memory bugs, races and deadlocks in a CUDA program",
    .help = "usage: crosswarp check [OPTIONS] [NVCC FLAGS] FILE.cu [ARGUMENTS]\n"
            "       crosswarp check [OPTIONS] PROGRAM [ARGUMENTS]\n"
            "\n"
            "Runs the program on the vm device, and reports on stderr when it has ended.\n"
            "Build a program with -lineinfo -g to get lines of source.\n"
            "The exit status is 1 if there is a finding, and otherwise the program's.\n"
            "\n"
            "  --only CHECK,...   run just these checks\n"
            "  --skip CHECK,...   leave these out\n"
            "  --suppress FILE    hide findings that match its lines, such as 'race:my_kernel'\n"
            "                     or 'all:file.cu:12'; so does '// crosswarp: ignore CHECK'\n"
            "  --json, --sarif    also report in that form, on stdout; the program's own\n"
            "                     output then goes to stderr\n"
            "  -o FILE            write the report to this file\n"
            "\n"
            "The checks are out-of-bounds, misaligned, after-free, bad-copy, bad-free, leak,\n"
            "uninitialised, barrier, mask, deadlock, race and fault. 'all' adds same-value-race.\n"
            "\n" CW_COMPILER_HELP,
    .takes = CW_TAKES_FILE | CW_TAKES_PROGRAM_ARGUMENTS | CW_TAKES_JSON | CW_TAKES_OUTPUT |
             CW_TAKES_CHECKS,
    .run = check,
};
