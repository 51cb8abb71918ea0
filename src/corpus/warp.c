/* Has Python run warp_codegen.py. */
#include <stdlib.h>

#include "base/embed.h"
#include "base/process.h"
#include "corpus/corpus.h"

CW_EMBED(cw_warp_script, CW_EMBEDDED_FILE);

static cw_status take_answers(cw_file output, cw_pair *pairs, uint32_t count)
{
    const char *at = output.data;
    for (uint32_t i = 0; i < 2 * count; i++) {
        if (at >= output.data + output.size) {
            return CW_COMPILER_FAILED;
        }
        cw_text_add(i % 2 ? &pairs[i / 2].backward : &pairs[i / 2].forward, at);
        at += strlen(at) + 1;
    }
    return CW_OK;
}

/* Python says last what went wrong. */
static const char *last_line(cw_file text)
{
    const char *newline = text.size ? memrchr(text.data, '\n', text.size - 1) : NULL;
    return newline ? newline + 1 : text.data;
}

cw_status cw_pairs_ask_warp(cw_arena *arena, cw_py_device device, cw_pair *pairs, uint32_t count,
                            cw_diagnostic *diagnostic)
{
    const char *python = getenv("CROSSWARP_PYTHON");
    python = python && *python ? python : "python3";
    char path[PATH_MAX];
    if (!cw_find_program(python, path)) {
        return cw_fail(diagnostic, CW_NOT_FOUND, CW_NOWHERE,
                       "--codegen warp needs a Python with warp-lang, and there is no '%s'; "
                       "CROSSWARP_PYTHON names another",
                       python);
    }
    cw_text sources = {.arena = arena};
    for (uint32_t i = 0; i < count; i++) {
        cw_text_append(&sources, pairs[i].source.data, pairs[i].source.length + 1);
    }
    /* With -c alone, a file named warp.py in the current folder would be imported. */
    const char *script = cw_arena_format(
        arena, "import sys; sys.path = [p for p in sys.path if p]\n%s", cw_warp_script);
    const char *arguments[] = {path, "-c", script, device == CW_PY_CUDA ? "cuda" : "cpu", NULL};
    cw_process_result result;
    CW_TRY(
        cw_process_run(&(cw_command){arguments, .input = sources.data, .input_size = sources.length,
                                     .capture_output = true, .capture_errors = true},
                       &result, diagnostic));
    cw_status status =
        result.exit_status ? CW_COMPILER_FAILED : take_answers(result.output, pairs, count);
    if (status != CW_OK) {
        const char *cause = last_line(result.errors);
        cw_fail(diagnostic, status, CW_NOWHERE, "%s failed: %.*s", python,
                (int)strcspn(cause, "\n"), cause);
    }
    cw_process_result_release(&result);
    return status;
}
