#include "cli/timeline.h"

#include <inttypes.h>

#include "cli/quotes.h"

static void begin_event(cw_timeline *self, const char *phase, const int64_t track[2])
{
    cw_text_format(&self->text, "%s{\"ph\":\"%s\",\"pid\":%" PRId64 ",\"tid\":%" PRId64,
                   self->text.length ? ",\n" : "", phase, track[0], track[1]);
}

static void name_track(cw_timeline *self, const int64_t track[2], int64_t stream)
{
    void **known = cw_map_slot(&self->tracks, track, 2 * sizeof *track);
    if (!*known) {
        *known = self;
        begin_event(self, "M", track);
        cw_text_add(&self->text, ",\"name\":\"thread_name\",\"args\":{\"name\":");
        cw_text_format(&self->text, stream ? "\"stream %" PRId64 "\"}}" : "\"host\"}}", stream);
    }
}

void cw_timeline_add(cw_timeline *timeline, const cJSON *span, const char *name)
{
    /* Perfetto takes thread 0 for the system's idle task. */
    int64_t stream = cw_number_in(span, "stream");
    const int64_t track[] = {cw_number_in(span, "process"), stream + 1};
    name_track(timeline, track, stream);
    cw_arena *scratch = cw_arena_child(timeline->text.arena);
    cw_keep_json_in(scratch);
    cJSON *arguments = cJSON_CreateObject();
    static const char *const details[] = {"grid", "block", "bytes"};
    for (size_t i = 0; i < CW_COUNT_OF(details); i++) {
        cJSON_AddItemReferenceToObject(arguments, details[i],
                                       cJSON_GetObjectItem(span, details[i]));
    }
    begin_event(timeline, "X", track);
    cw_text_format(&timeline->text,
                   ",\"cat\":\"%s\",\"name\":%s,\"ts\":%.3f,\"dur\":%.3f,\"args\":%s}",
                   cw_text_in(span, "event"),
                   cJSON_PrintUnformatted(cJSON_CreateString(cw_printable(scratch, name))),
                   (double)cw_number_in(span, "start") / 1e3,
                   (double)cw_number_in(span, "duration") / 1e3, cJSON_PrintUnformatted(arguments));
    cw_keep_json_in(timeline->text.arena);
    cw_arena_destroy(scratch);
}

cw_status cw_timeline_write(cw_timeline *timeline, const char *path, cw_diagnostic *diagnostic)
{
    const char *trace = cw_arena_format(timeline->text.arena, "{\"traceEvents\":[\n%s\n]}\n",
                                        cw_text_string(&timeline->text));
    return cw_file_write(path, trace, strlen(trace), 0666, diagnostic);
}
