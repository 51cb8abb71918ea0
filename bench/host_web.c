/* The WebAssembly contender. wasm.mjs does the work in Node, and the buffers pass through a file.
 */
#include <err.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <unistd.h>

#include "contender.h"

enum { DATA_DESCRIPTOR = 100 };

static FILE *requests;
static FILE *answers;

static void await_answer(void)
{
    if (fflush(requests) != 0 || fgetc(answers) != '\n') {
        errx(1, "Node has ended");
    }
}

const char *cw_contender_open(const cw_job *job)
{
    int ends[2];
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) != 0 ||
        dup2(memfd_create("buffer", 0), DATA_DESCRIPTOR) < 0) {
        err(1, "cannot connect to Node");
    }
    if (fork() == 0) {
        dup2(ends[1], STDIN_FILENO);
        execlp("node", "node", CW_WASM_SCRIPT, NULL);
        err(1, "cannot run Node");
    }
    close(ends[1]);
    requests = fdopen(ends[0], "w");
    answers = fdopen(dup(ends[0]), "r");
    for (unsigned i = 0; i < job->buffer_count; i++) {
        fprintf(requests, "allocate %zu\n", job->sizes[i]);
        await_answer();
    }
    return "WebAssembly in Node";
}

void cw_contender_compile(const cw_job *job)
{
}

void cw_contender_upload(const cw_job *job, unsigned buffer)
{
    if (pwrite(DATA_DESCRIPTOR, job->buffers[buffer], job->sizes[buffer], 0) < 0) {
        err(1, "cannot pass a buffer on");
    }
    fprintf(requests, "upload %u\n", buffer);
    await_answer();
}

void cw_contender_download(const cw_job *job, unsigned buffer)
{
    fprintf(requests, "download %u\n", buffer);
    await_answer();
    if (pread(DATA_DESCRIPTOR, job->buffers[buffer], job->sizes[buffer], 0) < 0) {
        err(1, "cannot take a buffer back");
    }
}

void cw_contender_run(const cw_job *job, cw_shape grid)
{
    const cw_benchmark *own = job->benchmark;
    fprintf(requests, "launch %s %u %u %u %u %u", own->name, grid.x, grid.y, own->block.x,
            own->block.y, job->buffer_count);
    for (unsigned i = 0; i < own->scalar_count; i++) {
        fprintf(requests, " %d", own->scalars[i].integer);
    }
    fputc('\n', requests);
    await_answer();
}
