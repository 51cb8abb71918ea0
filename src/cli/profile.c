/* crosswarp profile. */
#include <inttypes.h>
#include <stdlib.h>

#include "cli/programs.h"
#include "cli/quotes.h"
#include "cli/timeline.h"

typedef struct {
    const char *kind; /* "global", "shared" or "branch" */
    const char *file;
    int64_t line;
    int64_t requests;
    int64_t cost;
    int64_t least_cost;
} traffic;

/* A kernel, or all the copies, or all the memsets. Times are in nanoseconds. */
typedef struct {
    const char *name;
    bool is_kernel;
    int64_t count;
    int64_t time;
    int64_t least_time;
    int64_t most_time;
    int64_t compile_time;
    int64_t bytes;
    CW_ARRAY(traffic) lines;
} row;

typedef struct {
    cw_arena *arena;
    CW_ARRAY(row *) rows;
    cw_map by_name;
    cw_timeline *timeline;
    cw_sources sources;
} profile;

/* Reading */

static row *row_for(profile *self, const cJSON *entry)
{
    const char *kernel = cw_text_in(entry, "kernel");
    const char *key = *kernel ? kernel : cw_text_in(entry, "event");
    row **found = (row **)cw_map_slot(&self->by_name, key, strlen(key) + !*kernel);
    if (!*found) {
        *found = CW_NEW(self->arena, row);
        **found = (row){cw_demangle(self->arena, key), .is_kernel = *kernel};
        CW_PUSH(self->arena, self->rows, *found);
    }
    return *found;
}

static traffic *line_for(cw_arena *arena, row *kernel, const cJSON *entry)
{
    traffic wanted = {cw_text_in(entry, "kind"), cw_text_in(entry, "file"),
                      .line = cw_number_in(entry, "line")};
    CW_EACH (known, kernel->lines) {
        if (known->line == wanted.line && strcmp(known->kind, wanted.kind) == 0 &&
            strcmp(known->file, wanted.file) == 0) {
            return known;
        }
    }
    wanted.kind = cw_arena_format(arena, "%s", wanted.kind);
    wanted.file = cw_arena_format(arena, "%s", wanted.file);
    CW_PUSH(arena, kernel->lines, wanted);
    return &CW_LAST(kernel->lines);
}

static void read_entry(void *context, const cJSON *entry)
{
    profile *self = context;
    const char *event = cw_text_in(entry, "event");
    if (strcmp(event, "start") == 0) {
        return;
    }
    row *subject = row_for(self, entry);
    if (strcmp(event, "traffic") == 0) {
        traffic *line = line_for(self->arena, subject, entry);
        line->requests += cw_number_in(entry, "requests");
        line->cost += cw_number_in(entry, "cost");
        line->least_cost += cw_number_in(entry, "least_cost");
        return;
    }
    int64_t time = cw_number_in(entry, "duration");
    bool is_compile = strcmp(event, "compile") == 0;
    if (is_compile) {
        subject->compile_time += time;
    } else {
        subject->least_time = subject->count++ ? CW_MIN(subject->least_time, time) : time;
        subject->most_time = CW_MAX(subject->most_time, time);
        subject->time += time;
        subject->bytes += cw_number_in(entry, "bytes");
    }
    if (self->timeline) {
        cw_timeline_add(self->timeline, entry,
                        is_compile ? cw_arena_format(self->arena, "compile %s", subject->name)
                                   : subject->name);
    }
}

static int compare_rows(const void *left, const void *right)
{
    const row *a = *(row *const *)left;
    const row *b = *(row *const *)right;
    return a->is_kernel != b->is_kernel ? b->is_kernel - a->is_kernel
                                        : (a->time < b->time) - (a->time > b->time);
}

static int compare_lines(const void *left, const void *right)
{
    const traffic *a = left;
    const traffic *b = right;
    int order = strcmp(a->file, b->file);
    order = order ? order : (a->line > b->line) - (a->line < b->line);
    return order ? order : strcmp(a->kind, b->kind);
}

static void sort(profile *self)
{
    if (self->rows.count) {
        qsort((void *)self->rows.items, self->rows.count, sizeof(row *), compare_rows);
    }
    CW_EACH (each, self->rows) {
        if ((*each)->lines.count) {
            qsort((*each)->lines.items, (*each)->lines.count, sizeof(traffic), compare_lines);
        }
    }
}

/* Text */

static const char *judge(cw_arena *arena, const traffic *line)
{
    double cost = (double)line->cost;
    double least = (double)line->least_cost;
    if (strcmp(line->kind, "global") == 0) {
        return cw_arena_format(arena, "%.0f%% coalesced, %.1f sectors each", 100 * least / cost,
                               cost / (double)line->requests);
    }
    if (strcmp(line->kind, "shared") == 0) {
        return cost > least ? cw_arena_format(arena, "%.1f-way bank conflicts", cost / least)
                            : "no bank conflicts";
    }
    return cw_arena_format(arena, "%.1f%% divergent", 100 * (cost - least) / least);
}

static void print_lines(profile *self, cw_text *out, const row *kernel)
{
    cw_text_format(out, "\n%s\n", cw_abridge(self->arena, kernel->name));
    const traffic *previous = NULL;
    CW_EACH (line, kernel->lines) {
        if (!previous || previous->line != line->line || strcmp(previous->file, line->file) != 0) {
            const char *source = cw_source_line(&self->sources, line->file, line->line);
            cw_text_format(out, "  %s:%" PRId64 ": %s\n", cw_short_path(self->arena, line->file),
                           line->line, source ? source : "");
        }
        cw_text_format(out, "    %-7s %10" PRId64 " requests   %s\n", line->kind, line->requests,
                       judge(self->arena, line));
        previous = line;
    }
}

static const char *as_text(profile *self)
{
    cw_text out = {.arena = self->arena};
    cw_text_format(&out, "%9s %11s %11s %11s %11s %11s  %s\n", "launches", "total ms", "mean ms",
                   "least ms", "most ms", "compile ms", "kernel");
    CW_EACH (each, self->rows) {
        const row *it = *each;
        cw_text_format(&out, "%9" PRId64 " %11.3f %11.3f %11.3f %11.3f ", it->count,
                       (double)it->time / 1e6,
                       (double)it->time / 1e6 / (double)CW_MAX(it->count, 1),
                       (double)it->least_time / 1e6, (double)it->most_time / 1e6);
        if (it->is_kernel) {
            cw_text_format(&out, "%11.3f  %s\n", (double)it->compile_time / 1e6,
                           cw_abridge(self->arena, it->name));
        } else {
            cw_text_format(&out, "%11s  [%s, %" PRId64 " bytes]\n", "", it->name, it->bytes);
        }
    }
    CW_EACH (each, self->rows) {
        if ((*each)->lines.count) {
            print_lines(self, &out, *each);
        }
    }
    return out.data;
}

/* JSON */

static void add_lines(profile *self, cJSON *list, const row *kernel)
{
    CW_EACH (line, kernel->lines) {
        cJSON *object = cw_append_object(list);
        cJSON_AddStringToObject(object, "file", cw_short_path(self->arena, line->file));
        cJSON_AddNumberToObject(object, "line", (double)line->line);
        cJSON_AddStringToObject(object, "kind", line->kind);
        cJSON_AddNumberToObject(object, "requests", (double)line->requests);
        cJSON_AddNumberToObject(object, "cost", (double)line->cost);
        cJSON_AddNumberToObject(object, "least_cost", (double)line->least_cost);
    }
}

static const char *as_json(profile *self, bool has_lines)
{
    cJSON *report = cJSON_CreateObject();
    cJSON *kernels = cJSON_AddArrayToObject(report, "kernels");
    cJSON *transfers = cJSON_AddArrayToObject(report, "transfers");
    CW_EACH (each, self->rows) {
        const row *it = *each;
        cJSON *object = cw_append_object(it->is_kernel ? kernels : transfers);
        cJSON_AddStringToObject(object, "name", it->name);
        cJSON_AddNumberToObject(object, "launches", (double)it->count);
        cJSON_AddNumberToObject(object, "seconds", (double)it->time / 1e9);
        cJSON_AddNumberToObject(object, "least_seconds", (double)it->least_time / 1e9);
        cJSON_AddNumberToObject(object, "most_seconds", (double)it->most_time / 1e9);
        if (it->is_kernel) {
            cJSON_AddNumberToObject(object, "compile_seconds", (double)it->compile_time / 1e9);
        } else {
            cJSON_AddNumberToObject(object, "bytes", (double)it->bytes);
        }
        if (it->is_kernel && has_lines) {
            add_lines(self, cJSON_AddArrayToObject(object, "lines"), it);
        }
    }
    return cw_arena_format(self->arena, "%s\n", cJSON_Print(report));
}

static cw_status run(cw_arena *arena, const cw_options *options, cw_diagnostic *diagnostic)
{
    bool counts_memory = options->profile.memory;
    if (counts_memory && options->device && strcmp(options->device, "vm") != 0) {
        return CW_MISUSE(diagnostic, "--memory runs on the vm device, so leave out --device");
    }
    const char *trace = options->profile.trace;
    CW_TRY(cw_check_report_path(arena, options, trace, diagnostic));
    CW_TRY(cw_choose_device(counts_memory ? "vm" : options->device, diagnostic));
    cw_timeline timeline = {.text.arena = arena, .tracks.arena = arena};
    profile self = {arena, .by_name.arena = arena, .timeline = trace ? &timeline : NULL,
                    .sources.files.arena = arena};
    cw_observation observation = {counts_memory ? "memory" : "time", counts_memory, read_entry,
                                  &self};
    CW_TRY(cw_observe(arena, options, &observation, diagnostic));
    sort(&self);
    const char *report = options->json ? as_json(&self, counts_memory) : as_text(&self);
    CW_TRY(cw_deliver_report(options, cw_printable(arena, report), diagnostic));
    return trace ? cw_timeline_write(&timeline, trace, diagnostic) : CW_OK;
}

const cw_cli_command cw_profile_command = {
    .name = "profile",
    .summary = "time a program's kernels, or see how they would use a GPU's memory",
    .help = "usage: crosswarp profile [OPTIONS] [NVCC FLAGS] FILE.cu [ARGUMENTS]\n"
            "       crosswarp profile [OPTIONS] PROGRAM [ARGUMENTS]\n"
            "\n"
            "Runs the program, and then gives each kernel's launches, time and compile time on\n"
            "stderr. The exit status is the program's.\n"
            "\n"
            "  --device DEVICE   as for 'crosswarp run'\n"
            "  --memory          for each line, add coalescing, bank conflicts and divergence;\n"
            "                    this runs on the slow vm device, and a program needs -lineinfo\n"
            "  --trace FILE      write a timeline that Perfetto opens\n"
            "  --json            report in JSON on stdout; the program's output goes to stderr\n"
            "  -o FILE           write the report to this file\n"
            "\n" CW_COMPILER_HELP,
    .takes = CW_TAKES_FILE | CW_TAKES_PROGRAM_ARGUMENTS | CW_TAKES_DEVICE | CW_TAKES_JSON |
             CW_TAKES_OUTPUT | CW_TAKES_PROFILE,
    .run = run,
};
