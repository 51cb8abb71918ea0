#include "pipeline/worker_client.h"

#include <fcntl.h>
#include <pthread.h>
#include <signal.h>
#include <spawn.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/paths.h"
#include "pipeline/protocol.h"

enum { MAX_IDLE_WORKERS = 4 };

/* The host may fork, or close descriptors that it does not know, so a socket is checked before use.
 */
typedef struct {
    int socket;
    ino_t inode;
    pid_t owner;
} worker;

static struct {
    pthread_mutex_t lock;
    worker workers[MAX_IDLE_WORKERS];
    size_t count;
} idle = {.lock = PTHREAD_MUTEX_INITIALIZER};

cw_status cw_find_worker(char *path, cw_diagnostic *diagnostic)
{
    if (!cw_install_path(path, PATH_MAX, "libexec/crosswarp-worker")) {
        return cw_fail(diagnostic, CW_COMPILER_FAILED, CW_NOWHERE,
                       "the kernel compiler '%s' is missing; build or install Crosswarp again",
                       path);
    }
    return CW_OK;
}

static ino_t inode_of(int descriptor)
{
    struct stat status;
    return fstat(descriptor, &status) == 0 && S_ISSOCK(status.st_mode) ? status.st_ino : 0;
}

/* It gets none of the host's output, which a reader of that may be waiting to see closed. */
static int spawn_worker(const char *path, int socket, pid_t *child)
{
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, socket, STDIN_FILENO);
    posix_spawn_file_actions_addopen(&actions, STDOUT_FILENO, "/dev/null", O_WRONLY, 0);
    posix_spawn_file_actions_adddup2(&actions, STDOUT_FILENO, STDERR_FILENO);
    /* Nor does it get the host's environment, which may preload libraries, ours among them. */
    char *const arguments[] = {(char *)path, NULL};
    int error = posix_spawn(child, path, &actions, NULL, arguments, arguments + 1);
    posix_spawn_file_actions_destroy(&actions);
    return error;
}

static cw_status start_worker(worker *started, cw_diagnostic *diagnostic)
{
    char path[PATH_MAX];
    CW_TRY(cw_find_worker(path, diagnostic));
    int sockets[2];
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, sockets) != 0) {
        return cw_fail_errno(diagnostic, "connect to", path);
    }
    pid_t child;
    int error = spawn_worker(path, sockets[1], &child);
    close(sockets[1]);
    if (error) {
        close(sockets[0]);
        errno = error;
        return cw_fail_errno(diagnostic, "start", path);
    }
    while (waitpid(child, NULL, 0) < 0 && errno == EINTR) {
    }
    *started = (worker){sockets[0], inode_of(sockets[0]), getpid()};
    return CW_OK;
}

static bool take_idle_worker(worker *taken)
{
    bool found = false;
    pthread_mutex_lock(&idle.lock);
    while (!found && idle.count) {
        *taken = idle.workers[--idle.count];
        found = taken->owner == getpid() && taken->inode == inode_of(taken->socket);
    }
    pthread_mutex_unlock(&idle.lock);
    return found;
}

static void put_back(const worker *done)
{
    pthread_mutex_lock(&idle.lock);
    if (idle.count < MAX_IDLE_WORKERS) {
        idle.workers[idle.count++] = *done;
    } else {
        close(done->socket);
    }
    pthread_mutex_unlock(&idle.lock);
}

/* False if the worker gave no whole answer, and is closed. Otherwise `status` is the outcome. */
static bool ask(const worker *asked, const char *text, size_t length, cw_file *reply,
                cw_status *status, cw_diagnostic *diagnostic)
{
    cw_message_header header;
    char *data = NULL;
    if (cw_send_message(asked->socket, false, text, length) &&
        cw_receive_all(asked->socket, &header, sizeof header)) {
        data = calloc(header.size + 1, 1);
    }
    if (!data || !cw_receive_all(asked->socket, data, header.size)) {
        free(data);
        close(asked->socket);
        return false;
    }
    put_back(asked);
    if (header.failed) {
        *status = cw_fail(diagnostic, CW_COMPILER_FAILED, CW_NOWHERE, "%s", data);
        free(data);
    } else {
        *status = CW_OK;
        *reply = (cw_file){.data = data, .size = header.size};
    }
    return true;
}

cw_status cw_worker_compile(const char *text, size_t length, cw_file *shared_object,
                            cw_diagnostic *diagnostic)
{
    worker chosen = {0};
    cw_status status;
    /* An idle worker may have been killed meanwhile, which says nothing about this kernel. */
    if (take_idle_worker(&chosen) &&
        ask(&chosen, text, length, shared_object, &status, diagnostic)) {
        return status;
    }
    CW_TRY(start_worker(&chosen, diagnostic));
    if (ask(&chosen, text, length, shared_object, &status, diagnostic)) {
        return status;
    }
    return cw_fail(
        diagnostic, CW_COMPILER_FAILED, CW_NOWHERE,
        "the kernel compiler stopped without an answer; 'crosswarp doctor' checks that it can run");
}
