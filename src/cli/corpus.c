/* crosswarp corpus */
#include "corpus/corpus.h"

#include <signal.h>
#include <time.h>
#include <unistd.h>

#include "cli/batch.h"
#include "cli/corpus_options.h"

typedef struct {
    cw_arena *arena;
    cw_corpus corpus;
    cw_shard shard;
    uint64_t total; /* of this shard */
    uint64_t done;
    uint64_t written;
    uint64_t by_category[CW_CATEGORY_COUNT];
    double start_time;
    double shown_time;
    bool has_failed;
    cw_diagnostic *failure;
} progress;

static double now(void)
{
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec + 1e-9 * (double)time.tv_nsec;
}

static uint32_t part_of(const progress *self, uint32_t job)
{
    return job * self->shard.count + self->shard.index;
}

static uint64_t size_of(const progress *self, uint32_t job)
{
    uint32_t part = part_of(self, job);
    return cw_corpus_part_start(&self->corpus, part + 1) -
           cw_corpus_part_start(&self->corpus, part);
}

static cw_status run_job(void *context, uint32_t job, uint64_t *written, cw_diagnostic *diagnostic)
{
    progress *self = context;
    return cw_corpus_write_part(self->arena, &self->corpus, part_of(self, job), written,
                                diagnostic);
}

/* A terminal gets one line that changes, and a log gets a line now and then. */
static void show(progress *self)
{
    bool is_live = isatty(STDERR_FILENO) && self->shard.count == 1;
    bool is_last = self->done == self->total;
    if (is_last || now() - self->shown_time >= (is_live ? 0.1 : 5)) {
        self->shown_time = now();
        fprintf(stderr, "%ju of %ju pairs (%ju%%)%s", (uintmax_t)self->done, (uintmax_t)self->total,
                (uintmax_t)(100 * self->done / self->total), is_live && !is_last ? "\r" : "\n");
    }
}

static void finish_job(void *context, uint32_t job, uint64_t written, const cw_diagnostic *failure)
{
    progress *self = context;
    if (failure && !self->has_failed) {
        self->has_failed = true;
        *self->failure = *failure;
    }
    if (self->has_failed) {
        return;
    }
    const cw_corpus *corpus = &self->corpus;
    uint64_t start = cw_corpus_part_start(corpus, part_of(self, job));
    uint64_t size = size_of(self, job);
    for (uint64_t index = start; corpus->categories.count && index < start + size; index++) {
        self->by_category[corpus->categories.items[index % corpus->categories.count]]++;
    }
    self->done += size;
    self->written += written;
    show(self);
}

static void print_summary(const progress *self)
{
    const cw_corpus *corpus = &self->corpus;
    double seconds = now() - self->start_time;
    printf("%ju %s%s for %s in %s", (uintmax_t)self->total, corpus->verifies ? "verified " : "",
           self->total == 1 ? "pair" : "pairs", corpus->device == CW_PY_CUDA ? "cuda" : "cpu",
           corpus->folder);
    if (self->shard.count > 1) {
        printf(", as shard %u/%u", self->shard.index, self->shard.count);
    }
    printf("\n");
    CW_EACH (category, corpus->categories) {
        printf("  %-14s%ju\n", cw_category_names[*category],
               (uintmax_t)self->by_category[*category]);
    }
    printf("%ju written in %.2f s (%.0f a second), %ju there already\n", (uintmax_t)self->written,
           seconds, (double)self->written / seconds, (uintmax_t)(self->total - self->written));
}

static cw_status make_corpus(cw_arena *arena, const cw_options *options, cw_diagnostic *diagnostic)
{
    progress self = {
        .arena = arena, .start_time = now(), .shown_time = now(), .failure = diagnostic};
    CW_TRY(cw_read_corpus_options(arena, options, &self.corpus, &self.shard, diagnostic));
    /* A limit on the size of files then gives an error, as a full disk does. */
    signal(SIGXFSZ, SIG_IGN);
    CW_TRY(cw_corpus_prepare(arena, &self.corpus, diagnostic));
    cw_batch batch = {0, &self, run_job, finish_job, &self.has_failed};
    while (part_of(&self, batch.count) < cw_corpus_part_count(&self.corpus)) {
        self.total += size_of(&self, batch.count++);
    }
    CW_TRY(cw_run_batch(&batch, diagnostic));
    if (self.has_failed) {
        return diagnostic->status;
    }
    print_summary(&self);
    return CW_OK;
}

const cw_cli_command cw_corpus_command = {
    .name = "corpus",
    .summary = "make a dataset of Python kernels paired with their code",
    .help =
        "usage: crosswarp corpus -n N -d cpu|cuda [-c CATEGORY...] [-s SEED] [OPTIONS] -o FOLDER\n"
        "\n"
        "Generates kernels in Warp's dialect, each with its forward and backward code.\n"
        "The same command again completes a run that was interrupted.\n"
        "\n"
        "  -n N              how many pairs\n"
        "  -d, --device D    cuda for CUDA, or cpu for C++\n"
        "  -c CATEGORY...    arithmetic, math, vector, matrix, control_flow, atomic; all by "
        "default\n"
        "  -s SEED           0 by default\n"
        "  -o FOLDER         where the records go\n"
        "  --format F        json for a file a pair, which is the default, or jsonl for shards\n"
        "  --verify          compile and run each pair, and check its values and gradients\n"
        "  --codegen C       crosswarp, which is the default, or warp for the code that Warp "
        "emits\n"
        "  --shard I/N       do share I of N, counting from 0; mpirun and srun imply it\n"
        "  --from FILE.py    take the kernels of this file, in the place of -n and -c\n",
    .takes = CW_TAKES_CORPUS | CW_TAKES_DEVICE | CW_TAKES_OUTPUT,
    .run = make_corpus,
};
