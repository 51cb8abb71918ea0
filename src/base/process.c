#include "base/process.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <spawn.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/bits.h"

/*
 * The child's streams are files in memory. Unlike pipes they cannot fill up and deadlock, or raise
 * SIGPIPE in the host.
 */
enum { STREAM_COUNT = 3, FEED = STREAM_COUNT, INHERITED = -1 };

static bool open_stream(int *stream)
{
    int descriptor = memfd_create("crosswarp", MFD_CLOEXEC);
    if (descriptor < 0) {
        return false;
    }
    /* If the host has closed a standard stream, we got its number, and must move out of the way. */
    *stream = fcntl(descriptor, F_DUPFD_CLOEXEC, STREAM_COUNT);
    close(descriptor);
    return *stream >= 0;
}

/* `feed` gets our end of the pipe, if the input is yet to be made. */
static bool open_input(const cw_command *command, int *stream, int *feed)
{
    if (!command->produce_input) {
        return open_stream(stream) && cw_write_all(*stream, command->input, command->input_size) &&
               lseek(*stream, 0, SEEK_SET) == 0;
    }
    int ends[2] = {INHERITED, INHERITED};
    bool opened = pipe2(ends, O_CLOEXEC) == 0;
    *stream = ends[0];
    *feed = ends[1];
    return opened;
}

static bool open_streams(const cw_command *command, int *streams)
{
    return open_input(command, &streams[STDIN_FILENO], &streams[FEED]) &&
           (!command->capture_output || open_stream(&streams[STDOUT_FILENO])) &&
           (!command->capture_errors || open_stream(&streams[STDERR_FILENO]));
}

static void close_stream(int *stream)
{
    if (*stream >= 0) {
        close(*stream);
    }
    *stream = INHERITED;
}

/* The child must be able to wait for its own children, whatever the host has blocked or ignored. */
static void reset_signals(posix_spawnattr_t *attributes)
{
    sigset_t signals;
    sigemptyset(&signals);
    posix_spawnattr_setsigmask(attributes, &signals);
    sigaddset(&signals, SIGCHLD);
    sigaddset(&signals, SIGPIPE);
    posix_spawnattr_setsigdefault(attributes, &signals);
    posix_spawnattr_setflags(attributes, POSIX_SPAWN_SETSIGMASK | POSIX_SPAWN_SETSIGDEF);
}

static bool spawn(const cw_command *command, const int *streams, pid_t *child)
{
    posix_spawnattr_t attributes;
    posix_spawnattr_init(&attributes);
    reset_signals(&attributes);

    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    int error = 0;
    for (int i = 0; i < STREAM_COUNT && !error; i++) {
        if (streams[i] != INHERITED) {
            error = posix_spawn_file_actions_adddup2(&actions, streams[i], i);
        }
    }
    if (!error) {
        char *const *arguments = (char *const *)command->arguments;
        char *const *environment = (char *const *)command->environment;
        error = posix_spawnp(child, arguments[0], &actions, &attributes, arguments,
                             environment ? environment : environ);
    }
    posix_spawn_file_actions_destroy(&actions);
    posix_spawnattr_destroy(&attributes);
    errno = error;
    return !error;
}

static int wait_for(pid_t child)
{
    int state = 0;
    while (waitpid(child, &state, 0) < 0) {
        if (errno != EINTR) {
            return CW_EXIT_UNKNOWN;
        }
    }
    return WIFEXITED(state) ? WEXITSTATUS(state) : CW_EXIT_SIGNAL + WTERMSIG(state);
}

static cw_status collect(int stream, const char *program, cw_file *file, cw_diagnostic *diagnostic)
{
    if (stream == INHERITED) {
        return CW_OK;
    }
    lseek(stream, 0, SEEK_SET);
    return cw_file_read_descriptor(stream, program, file, diagnostic);
}

static cw_status run_with_streams(const cw_command *command, int *streams,
                                  cw_process_result *result, cw_diagnostic *diagnostic)
{
    const char *program = command->arguments[0];
    pid_t child = 0;
    if (!open_streams(command, streams) || !spawn(command, streams, &child)) {
        return cw_fail_errno(diagnostic, "run", program);
    }
    if (command->produce_input) {
        close_stream(&streams[STDIN_FILENO]);
        cw_file input = command->produce_input(command->context);
        /* A program that stops reading says why itself. */
        (void)cw_write_all(streams[FEED], input.data, input.size);
        close_stream(&streams[FEED]);
    }
    result->exit_status = wait_for(child);
    CW_TRY(collect(streams[STDOUT_FILENO], program, &result->output, diagnostic));
    return collect(streams[STDERR_FILENO], program, &result->errors, diagnostic);
}

cw_status cw_process_run(const cw_command *command, cw_process_result *result,
                         cw_diagnostic *diagnostic)
{
    *result = (cw_process_result){.exit_status = CW_EXIT_UNKNOWN};
    int streams[] = {INHERITED, INHERITED, INHERITED, [FEED] = INHERITED};
    cw_status status = run_with_streams(command, streams, result, diagnostic);
    for (size_t i = 0; i < CW_COUNT_OF(streams); i++) {
        close_stream(&streams[i]);
    }
    if (status != CW_OK) {
        cw_process_result_release(result);
    }
    return status;
}

void cw_process_result_release(cw_process_result *result)
{
    cw_file_release(&result->output);
    cw_file_release(&result->errors);
}

static bool is_executable(const char *path)
{
    struct stat about;
    return stat(path, &about) == 0 && S_ISREG(about.st_mode) && access(path, X_OK) == 0;
}

bool cw_find_program(const char *name, char *path)
{
    if (strchr(name, '/')) {
        return cw_path_format(path, "%s", name) && is_executable(path);
    }
    const char *folder = getenv("PATH");
    if (!folder) {
        folder = "/bin:/usr/bin";
    }
    for (;;) {
        int length = (int)strcspn(folder, ":");
        bool fits = length ? cw_path_format(path, "%.*s/%s", length, folder, name)
                           : cw_path_format(path, "./%s", name);
        if (fits && is_executable(path)) {
            return true;
        }
        if (!folder[length]) {
            return false;
        }
        folder += length + 1;
    }
}
