/* The main program of every contender: runs one benchmark and prints what it found as JSON. */
#include <err.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <time.h>

#include "contender.h"

enum {
    HUGE_PAGE_SIZE = 2 << 20,
    CHECKSUM_COUNT = 4,
    EMPTY_BATCH = 200, /* an empty launch is too short to time alone */
};

static double now(void)
{
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec + 1e-9 * (double)time.tv_nsec;
}

static void *allocate(size_t size)
{
    size = (size + HUGE_PAGE_SIZE - 1) / HUGE_PAGE_SIZE * HUGE_PAGE_SIZE;
    void *memory = aligned_alloc(HUGE_PAGE_SIZE, size);
    if (memory == NULL) {
        err(1, "cannot allocate %zu bytes", size);
    }
    /* Crosswarp's device memory asks for huge pages, so the others get them too. */
    (void)madvise(memory, size, MADV_HUGEPAGE);
    return memory;
}

static cw_job make_job(const char *name)
{
    cw_benchmark_id id = 0;
    while (strcmp(cw_benchmarks[id].name, name) != 0) {
        if (++id == CW_BENCHMARK_COUNT) {
            errx(2, "there is no benchmark '%s'", name);
        }
    }
    cw_job job = {.id = id, .benchmark = &cw_benchmarks[id]};
    for (unsigned i = 0; i < CW_MAX_BUFFERS && job.benchmark->buffers[i].word_count > 0; i++) {
        job.sizes[i] = job.benchmark->buffers[i].word_count * sizeof(cw_word);
        job.buffers[i] = allocate(job.sizes[i]);
        job.buffer_count++;
    }
    return job;
}

static void fill_buffers(const cw_job *job, cw_role role)
{
    for (unsigned i = 0; i < job->buffer_count; i++) {
        if (job->benchmark->buffers[i].role == role) {
            cw_fill_buffer(&job->benchmark->buffers[i], i, job->buffers[i]);
            cw_contender_upload(job, i);
        }
    }
}

static double time_launch(const cw_job *job, cw_shape grid)
{
    unsigned batch = job->id == CW_BENCHMARK_empty ? EMPTY_BATCH : 1;
    fill_buffers(job, CW_UPDATED);
    double start = now();
    for (unsigned i = 0; i < batch; i++) {
        cw_contender_run(job, grid);
    }
    return (now() - start) / batch;
}

/* Both runtimes finish compiling at the first launch. A second shows how much of it was running. */
static double time_compilation(const cw_job *job)
{
    const cw_shape one_block = {1, 1};
    fill_buffers(job, CW_UPDATED);
    double start = now();
    cw_contender_compile(job);
    cw_contender_run(job, one_block);
    double first = now() - start;
    return first - time_launch(job, one_block);
}

/* A compiler's start-up is paid once by a program, so it is no part of a kernel's compile time. */
static void start_compiler(void)
{
    cw_job job = make_job("empty");
    cw_contender_compile(&job);
    cw_contender_run(&job, job.benchmark->grid);
}

static double least_time(const cw_job *job, double seconds)
{
    /* The first whole launch may compile another variant, so it is never the only one. */
    double least = time_launch(job, job->benchmark->grid);
    double end = now() + seconds;
    do {
        least = fmin(least, time_launch(job, job->benchmark->grid));
    } while (now() < end);
    return least;
}

/*
 * Each checksum weighs every element by a random number of mean 0 and variance about 1. So the
 * checksums of two outputs differ by about their Euclidean distance, wherever the errors are.
 */
static void print_checksums(const cw_buffer *buffer, const cw_word *words)
{
    double sums[CHECKSUM_COUNT] = {0};
    double squares = 0;
    for (uint32_t index = 0; index < buffer->word_count; index++) {
        double value =
            buffer->contents == CW_REALS ? (double)words[index].real : (double)words[index].integer;
        uint32_t random = cw_hash(~index);
        for (unsigned i = 0; i < CHECKSUM_COUNT; i++) {
            sums[i] += value * (((random >> 8 * i & 255) - 127.5) * (1 / 74.0));
        }
        squares += value * value;
    }
    /* As strings, because JSON has no NaN. */
    printf("{\"norm\": \"%a\", \"checksums\": [", sqrt(squares));
    for (unsigned i = 0; i < CHECKSUM_COUNT; i++) {
        printf("%s\"%a\"", i == 0 ? "" : ", ", sums[i]);
    }
    printf("]}");
}

static void print_outputs(const cw_job *job)
{
    const char *separator = "";
    for (unsigned i = 0; i < job->buffer_count; i++) {
        if (job->benchmark->buffers[i].role != CW_INPUT) {
            cw_contender_download(job, i);
            printf("%s", separator);
            print_checksums(&job->benchmark->buffers[i], job->buffers[i]);
            separator = ", ";
        }
    }
}

static void run_benchmark(const char *name, double seconds)
{
    cw_job job = make_job(name);
    const char *runtime = cw_contender_open(&job);
    fill_buffers(&job, CW_INPUT);
    fill_buffers(&job, CW_OUTPUT);
    start_compiler();
    double compile_time = time_compilation(&job);
    double run_time = least_time(&job, seconds);
    printf("{\"runtime\": \"%s\", \"compile_time\": %g, \"run_time\": %g, \"tolerance\": %g, "
           "\"outputs\": [",
           runtime, compile_time, run_time, job.benchmark->tolerance);
    print_outputs(&job);
    printf("]}\n");
}

int main(int argc, char **argv)
{
    if (argc == 2 && strcmp(argv[1], "--list") == 0) {
        for (unsigned id = 0; id < CW_BENCHMARK_COUNT; id++) {
            puts(cw_benchmarks[id].name);
        }
        return 0;
    }
    char *end = NULL;
    double seconds = argc == 3 ? strtod(argv[2], &end) : 0;
    if (end == NULL || end == argv[2] || *end != '\0') {
        errx(2, "expected BENCHMARK SECONDS, or --list");
    }
    run_benchmark(argv[1], seconds);
    return 0;
}
