/* The files of a corpus. Each appears whole or not at all, so one that exists is done. */
#include <dirent.h>
#include <signal.h>
#include <unistd.h>
#define XXH_INLINE_ALL
#include <xxhash.h>

#include "corpus/corpus.h"

enum { USUAL_PARTS = 16, SMALLEST_PART = 64, LARGEST_PART = 1000, LARGEST_VERIFIED_PART = 250 };

static uint64_t part_size(const cw_corpus *corpus)
{
    uint64_t size = CW_MAX((corpus->count + USUAL_PARTS - 1) / USUAL_PARTS, SMALLEST_PART);
    return CW_MIN(size, corpus->verifies ? LARGEST_VERIFIED_PART : LARGEST_PART);
}

uint32_t cw_corpus_part_count(const cw_corpus *corpus)
{
    return (uint32_t)((corpus->count + part_size(corpus) - 1) / part_size(corpus));
}

uint64_t cw_corpus_part_start(const cw_corpus *corpus, uint32_t part)
{
    return CW_MIN(part * part_size(corpus), corpus->count);
}

/* All that the files depend on. With one file a pair, a later run may ask for more of them. */
static cw_text describe(cw_arena *arena, const cw_corpus *corpus)
{
    cw_text text = {.arena = arena};
    cw_text_format(&text, "crosswarp " CW_VERSION " corpus -d %s -s %ju",
                   corpus->device == CW_PY_CUDA ? "cuda" : "cpu", (uintmax_t)corpus->seed);
    if (corpus->given) {
        cw_text_format(&text, " --from (a file with the hash %016jx)",
                       (uintmax_t)XXH3_64bits(corpus->given->source, corpus->given->size));
    }
    CW_EACH (category, corpus->categories) {
        cw_text_format(&text, "%s %s", category == corpus->categories.items ? " -c" : "",
                       cw_category_names[*category]);
    }
    if (corpus->is_jsonl) {
        cw_text_format(&text, " -n %ju --format jsonl", (uintmax_t)corpus->count);
    }
    cw_text_format(&text, "%s%s\n", corpus->verifies ? " --verify" : "",
                   corpus->uses_warp ? " --codegen warp" : "");
    return text;
}

static bool holds_records(const char *folder)
{
    DIR *listing = opendir(folder);
    bool holds = false;
    for (const struct dirent *entry; listing && !holds && (entry = readdir(listing));) {
        holds = cw_starts_with(entry->d_name, "pair-") || cw_starts_with(entry->d_name, "part-");
    }
    if (listing) {
        closedir(listing);
    }
    return holds;
}

/* Other ranks may be doing the same. Each writes the settings before any record. */
cw_status cw_corpus_prepare(cw_arena *arena, const cw_corpus *corpus, cw_diagnostic *diagnostic)
{
    CW_TRY(cw_folder_create(corpus->folder, 0777, diagnostic));
    const char *path = cw_arena_format(arena, "%s/.corpus", corpus->folder);
    cw_text wanted = describe(arena, corpus);
    bool has_records = holds_records(corpus->folder);
    if (!has_records && !cw_is_regular_file(path)) {
        return cw_file_write(path, wanted.data, wanted.length, 0666, diagnostic);
    }
    cw_file found = {.data = "something else"};
    if (cw_is_regular_file(path)) {
        CW_TRY(cw_read_into_arena(arena, path, &found, diagnostic));
    }
    if (strcmp(found.data, wanted.data) == 0) {
        return CW_OK;
    }
    if (!has_records) {
        return cw_file_write(path, wanted.data, wanted.length, 0666, diagnostic);
    }
    return cw_fail(
        diagnostic, CW_INVALID_ARGUMENT, CW_NOWHERE,
        "'%s' holds records that were made with other arguments; use those, or another folder. "
        "They came from: %.*s",
        corpus->folder, (int)strcspn(found.data, "\n"), found.data);
}

/* A signal that came in the middle would leave the temporary file behind. */
static cw_status save(const char *path, cw_text text, cw_diagnostic *diagnostic)
{
    sigset_t all;
    sigset_t previous;
    sigfillset(&all);
    pthread_sigmask(SIG_BLOCK, &all, &previous);
    cw_status status = cw_file_write(path, text.data, text.length, 0666, diagnostic);
    pthread_sigmask(SIG_SETMASK, &previous, NULL);
    return status;
}

static const char *pair_path(cw_arena *arena, const cw_corpus *corpus, uint64_t index)
{
    return cw_arena_format(arena, "%s/pair-%07ju.json", corpus->folder, (uintmax_t)index);
}

/* Makes the pairs of a range that have no file yet, and saves them or adds them to `lines`. */
static cw_status write_range(cw_arena *arena, const cw_corpus *corpus, uint64_t start, uint64_t end,
                             cw_text *lines, uint64_t *written, cw_diagnostic *diagnostic)
{
    cw_pair *pairs = CW_NEW_ARRAY(arena, cw_pair, end - start);
    uint32_t count = 0;
    for (uint64_t index = start; index < end; index++) {
        if (corpus->is_jsonl || access(pair_path(arena, corpus, index), F_OK) != 0) {
            CW_TRY(cw_pair_make(arena, corpus, index, &pairs[count++], diagnostic));
        }
    }
    if (count && corpus->uses_warp) {
        CW_TRY(cw_pairs_ask_warp(arena, corpus->device, pairs, count, diagnostic));
    }
    if (count && corpus->verifies) {
        CW_TRY(cw_pairs_verify(arena, corpus->device, pairs, count, diagnostic));
    }
    for (const cw_pair *pair = pairs; pair < pairs + count; pair++) {
        cw_pair_write(lines, corpus, pair);
        if (!corpus->is_jsonl) {
            CW_TRY(save(pair_path(arena, corpus, pair->index), *lines, diagnostic));
            lines->length = 0;
        }
    }
    *written += count;
    return CW_OK;
}

cw_status cw_corpus_write_part(cw_arena *arena, const cw_corpus *corpus, uint32_t part,
                               uint64_t *written, cw_diagnostic *diagnostic)
{
    const char *path = cw_arena_format(arena, "%s/part-%05u-of-%05u.jsonl", corpus->folder, part,
                                       cw_corpus_part_count(corpus));
    *written = 0;
    if (corpus->is_jsonl && access(path, F_OK) == 0) {
        return CW_OK;
    }
    uint64_t start = cw_corpus_part_start(corpus, part);
    uint64_t end = cw_corpus_part_start(corpus, part + 1);
    /* Another program is best started once for many pairs. Otherwise one pair stays in the cache.
     */
    uint64_t stride = corpus->verifies || corpus->uses_warp ? end - start : 1;
    cw_text lines = {.arena = arena};
    for (; start < end; start += stride) {
        cw_arena *scratch = cw_arena_child(arena);
        CW_TRY(write_range(scratch, corpus, start, start + stride, &lines, written, diagnostic));
        cw_arena_destroy(scratch);
    }
    return corpus->is_jsonl ? save(path, lines, diagnostic) : CW_OK;
}
