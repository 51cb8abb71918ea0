#include "cli/host_lines.h"

#include <inttypes.h>
#include <stdlib.h>

#include "base/process.h"
#include "base/walk.h"
#include "cli/observe.h"

/* A function, and the place in it. Inlining puts several at one address. */
typedef struct {
    const char *function;
    cw_location location;
} frame;

typedef CW_ARRAY(frame) frame_list;

static bool is_library_of_ours(const char *file)
{
    const char *name = basename(file);
    return cw_starts_with(name, "libcrosswarp") || cw_starts_with(name, "libptxrt") ||
           cw_starts_with(name, "libcu") || cw_starts_with(name, "libc.so");
}

/* addr2line gives a line for the function, and then one like "file:line (discriminator 1)". */
static void parse_frames(cw_arena *arena, char *text, frame_list *frames)
{
    for (char *function; (function = strsep(&text, "\n")) && text;) {
        char *place = strsep(&text, "\n");
        char *colon = strrchr(place, ':');
        if (colon) {
            *colon = '\0';
            CW_PUSH(arena, *frames,
                    (frame){function, {place, (uint32_t)strtoul(colon + 1, NULL, 10), 0}});
        }
    }
}

/* GNU's addr2line gets the files of templates wrong, so this is LLVM's. It reads the calls from
 * `first` on that lie in the same file, and returns the one after them. */
static const cJSON *add_frames(cw_map *known, const cJSON *first, frame_list *frames)
{
    cw_arena *arena = known->arena;
    const char *file = cw_text_in(first, "file");
    cw_words words = {0};
    cw_text key = {.arena = arena};
    CW_PUSH(arena, words, CW_ADDR2LINE);
    CW_PUSH(arena, words, "-if");
    CW_PUSH(arena, words, cw_arena_format(arena, "--exe=%s", file));
    cw_text_add(&key, file);
    const cJSON *call = first;
    for (; call && strcmp(cw_text_in(call, "file"), file) == 0; call = call->next) {
        CW_PUSH(arena, words, cw_arena_format(arena, "0x%" PRIx64, cw_number_in(call, "offset")));
        cw_text_add(&key, CW_LAST(words));
    }
    CW_PUSH(arena, words, NULL);
    if (is_library_of_ours(file)) {
        return call;
    }
    const char **answer = (const char **)cw_map_slot(known, key.data, key.length);
    cw_command command = {.arguments = words.items, .capture_output = true, .capture_errors = true};
    cw_process_result result;
    cw_diagnostic ignored;
    if (!*answer && cw_process_run(&command, &result, &ignored) == CW_OK) {
        *answer = cw_arena_copy(arena, result.output.data, result.output.size);
        cw_process_result_release(&result);
    }
    parse_frames(arena, cw_arena_format(arena, "%s", *answer ? *answer : ""), frames);
    return call;
}

static bool is_users(const frame *self)
{
    const char *file = self->location.file;
    return self->location.line && !strstr(file, "/bin/../") && !strstr(file, "/include/cccl/") &&
           !cw_starts_with(file, "/usr/include/") && !cw_starts_with(file, "/usr/lib/") &&
           cw_is_regular_file(file);
}

cw_location cw_find_host_line(cw_map *known, const cJSON *calls)
{
    frame_list frames = {0};
    cw_location program = {0};
    for (const cJSON *call = calls->child; call; call = add_frames(known, call, &frames)) {
        const char *file = cw_text_in(call, "file");
        program.file = program.file || is_library_of_ours(file) ? program.file : file;
    }
    /* Our runtime may be linked in statically, and a launch goes through two of nvcc's functions.
     */
    uint32_t first = 0;
    for (uint32_t i = 0; i < frames.count; i++) {
        if (strstr(frames.items[i].function, "__device_stub_")) {
            first = i + 2;
        } else if (strstr(frames.items[i].location.file, "/src/api/cudart/") ||
                   strstr(frames.items[i].location.file, "/src/api/driver/")) {
            first = i + 1;
        }
    }
    for (uint32_t i = first; i < frames.count; i++) {
        if (is_users(&frames.items[i])) {
            return frames.items[i].location;
        }
    }
    return program;
}
