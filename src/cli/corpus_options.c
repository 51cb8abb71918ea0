#include "cli/corpus_options.h"

#include <stdlib.h>

#define MOST_PAIRS UINT64_C(100000000000)
#define LARGEST_SEED ((UINT64_C(1) << 53) - 1) /* that any reader of JSON keeps exact */
enum { MOST_SHARDS = 1 << 20 };

/* The text must be digits up to the character `end`. */
static bool read_number(const char *text, char end, uint64_t limit, uint64_t *number)
{
    size_t digits = strspn(text, "0123456789");
    *number = strtoull(text, NULL, 10);
    return digits && text[digits] == end && *number <= limit;
}

/* `value` may be NULL for the first. */
static cw_status choose(const char *option, const char *value, const char *first,
                        const char *second, bool *is_second, cw_diagnostic *diagnostic)
{
    *is_second = value && strcmp(value, second) == 0;
    return !value || *is_second || strcmp(value, first) == 0
               ? CW_OK
               : CW_MISUSE(diagnostic, "%s takes %s or %s, not '%s'", option, first, second, value);
}

/* Their order and repeats make no difference. */
static cw_status read_categories(cw_arena *arena, cw_words words, cw_corpus *corpus,
                                 cw_diagnostic *diagnostic)
{
    bool is_chosen[CW_CATEGORY_COUNT] = {0};
    CW_EACH (word, words) {
        unsigned found = 0;
        while (found < CW_CATEGORY_COUNT && strcmp(*word, cw_category_names[found]) != 0) {
            found++;
        }
        if (found == CW_CATEGORY_COUNT) {
            return CW_MISUSE(diagnostic, "there is no category named '%s'", *word);
        }
        is_chosen[found] = true;
    }
    for (cw_category category = 0; category < CW_CATEGORY_COUNT; category++) {
        if (is_chosen[category] || words.count == 0) {
            CW_PUSH(arena, corpus->categories, category);
        }
    }
    return CW_OK;
}

static cw_status read_kernels(cw_arena *arena, const cw_options *options, cw_corpus *corpus,
                              cw_diagnostic *diagnostic)
{
    const char *count = options->corpus.count;
    const char *path = options->corpus.from;
    if (!path) {
        if (!count || !read_number(count, 0, MOST_PAIRS, &corpus->count) || corpus->count == 0) {
            return CW_MISUSE(diagnostic, "-n must give the number of pairs, from 1 to %ju",
                             (uintmax_t)MOST_PAIRS);
        }
        return read_categories(arena, options->corpus.categories, corpus, diagnostic);
    }
    if (count || options->corpus.categories.count || corpus->uses_warp) {
        return CW_MISUSE(diagnostic, "--from goes without -n, -c and --codegen warp");
    }
    cw_file source;
    CW_TRY(cw_read_into_arena(arena, path, &source, diagnostic));
    CW_TRY(cw_py_parse(arena, path, source.data, source.size, &corpus->given, diagnostic));
    corpus->count = corpus->given->kernels.count;
    return CW_OK;
}

static bool read_share(const char *index, char end, const char *count, cw_shard *shard)
{
    uint64_t numbers[2] = {0};
    bool is_valid = read_number(index, end, MOST_SHARDS, &numbers[0]) &&
                    read_number(count, 0, MOST_SHARDS, &numbers[1]);
    *shard = (cw_shard){(uint32_t)numbers[0], (uint32_t)numbers[1]};
    return is_valid && shard->index < shard->count;
}

static cw_status read_shard(const char *given, cw_shard *shard, cw_diagnostic *diagnostic)
{
    /* A batch script has SLURM_NTASKS but runs once. Only srun's tasks have the step's count. */
    static const char *const launchers[][2] = {{"OMPI_COMM_WORLD_RANK", "OMPI_COMM_WORLD_SIZE"},
                                               {"PMI_RANK", "PMI_SIZE"},
                                               {"SLURM_PROCID", "SLURM_STEP_NUM_TASKS"}};
    if (given) {
        const char *slash = strchr(given, '/');
        return slash && read_share(given, '/', slash + 1, shard)
                   ? CW_OK
                   : CW_MISUSE(diagnostic, "--shard takes I/N with I from 0 to N - 1, not '%s'",
                               given);
    }
    *shard = (cw_shard){0, 1};
    for (size_t i = 0; i < CW_COUNT_OF(launchers); i++) {
        const char *rank = getenv(launchers[i][0]);
        const char *size = getenv(launchers[i][1]);
        if (rank && size) {
            return read_share(rank, 0, size, shard)
                       ? CW_OK
                       : CW_MISUSE(diagnostic, "%s=%s and %s=%s name no share; give --shard",
                                   launchers[i][0], rank, launchers[i][1], size);
        }
    }
    return CW_OK;
}

cw_status cw_read_corpus_options(cw_arena *arena, const cw_options *options, cw_corpus *corpus,
                                 cw_shard *shard, cw_diagnostic *diagnostic)
{
    *corpus = (cw_corpus){.folder = options->output, .verifies = options->corpus.verify};
    if (!options->device || !options->output) {
        return CW_MISUSE(diagnostic,
                         options->device ? "-o must name a folder" : "-d must name cpu or cuda");
    }
    bool is_cuda = false;
    CW_TRY(choose("-d", options->device, "cpu", "cuda", &is_cuda, diagnostic));
    CW_TRY(
        choose("--format", options->corpus.format, "json", "jsonl", &corpus->is_jsonl, diagnostic));
    CW_TRY(choose("--codegen", options->corpus.codegen, "crosswarp", "warp", &corpus->uses_warp,
                  diagnostic));
    corpus->device = is_cuda ? CW_PY_CUDA : CW_PY_CPU;
    if (options->corpus.seed &&
        !read_number(options->corpus.seed, 0, LARGEST_SEED, &corpus->seed)) {
        return CW_MISUSE(diagnostic, "-s takes a number from 0 to %ju", (uintmax_t)LARGEST_SEED);
    }
    if (corpus->verifies && corpus->uses_warp) {
        return CW_MISUSE(diagnostic, "--verify cannot run Warp's code, which needs Warp's runtime");
    }
    CW_TRY(read_shard(options->corpus.shard, shard, diagnostic));
    return read_kernels(arena, options, corpus, diagnostic);
}
