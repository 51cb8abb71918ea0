#include "cli/observe.h"

#include <errno.h>
#include <signal.h>
#include <spawn.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/journal.h"
#include "base/process.h"
#include "base/walk.h"
#include "cli/programs.h"

static volatile sig_atomic_t child;

/* The terminal signals the program itself. Either way we stay, to report what it got to. */
static void pass_on(int number, siginfo_t *sender, void *context)
{
    (void)context;
    if (child > 0 && sender->si_code != SI_KERNEL) {
        kill(child, number);
    }
}

static bool has_report_on_stdout(const cw_options *options)
{
    return (options->json || options->check.sarif) && !options->output;
}

static cw_status run_child(const cw_options *options, const cw_user_program *program,
                           cw_diagnostic *diagnostic)
{
    static const int signals[] = {SIGINT, SIGQUIT, SIGTERM, SIGHUP};
    struct sigaction before[CW_COUNT_OF(signals)];
    for (size_t i = 0; i < CW_COUNT_OF(signals); i++) {
        sigaction(signals[i], NULL, &before[i]);
        if (before[i].sa_handler != SIG_IGN) {
            sigaction(
                signals[i],
                &(struct sigaction){.sa_sigaction = pass_on, .sa_flags = SA_SIGINFO | SA_RESTART},
                NULL);
        }
    }
    posix_spawn_file_actions_t actions;
    int error = posix_spawn_file_actions_init(&actions);
    if (!error && has_report_on_stdout(options)) {
        error = posix_spawn_file_actions_adddup2(&actions, STDERR_FILENO, STDOUT_FILENO);
    }
    pid_t process = 0;
    error = error
                ? error
                : posix_spawn(&process, program->path, &actions, NULL, program->arguments, environ);
    posix_spawn_file_actions_destroy(&actions);
    child = process;
    int status = 0;
    error = !error && waitpid(process, &status, 0) < 0 ? errno : error;
    for (size_t i = 0; i < CW_COUNT_OF(signals); i++) {
        sigaction(signals[i], &before[i], NULL);
    }
    if (error) {
        errno = error;
        return cw_fail_errno(diagnostic, "run", options->file);
    }
    if (WIFSIGNALED(status)) {
        fprintf(stderr, "crosswarp: the program was ended by a signal: %s\n",
                strsignal(WTERMSIG(status)));
    }
    cw_set_exit_status(WIFSIGNALED(status) ? CW_EXIT_SIGNAL + WTERMSIG(status)
                                           : WEXITSTATUS(status));
    return CW_OK;
}

/* A program that was killed may have left half a line. */
static void read_journal(cw_arena *arena, cw_file journal, const cw_observation *observation)
{
    for (size_t at = 0; at < journal.size;) {
        const char *line = journal.data + at;
        const char *end = memchr(line, '\n', journal.size - at);
        size_t length = end ? (size_t)(end - line) : journal.size - at;
        cw_arena *scratch = cw_arena_child(arena);
        cw_keep_json_in(scratch);
        const cJSON *entry = cJSON_ParseWithLength(line, length);
        cw_keep_json_in(arena);
        if (entry) {
            observation->read(observation->context, entry);
        }
        cw_arena_destroy(scratch);
        at += length + 1;
    }
}

static cw_status run_with_journal(const cw_options *options, const cw_user_program *program,
                                  const char *tool, const char *folder, cw_file *journal,
                                  cw_diagnostic *diagnostic)
{
    char whole[PATH_MAX];
    char path[PATH_MAX];
    if (!realpath(folder, whole) || !cw_path_format(path, "%s/journal", whole)) {
        return cw_fail_errno(diagnostic, "use", folder);
    }
    CW_TRY(cw_file_write(path, "", 0, 0600, diagnostic));
    if (setenv(CW_JOURNAL_VARIABLE, path, true) != 0 || setenv(CW_TOOL_VARIABLE, tool, true) != 0) {
        return cw_fail_errno(diagnostic, "set", CW_JOURNAL_VARIABLE);
    }
    CW_TRY(run_child(options, program, diagnostic));
    return cw_file_map(path, journal, diagnostic);
}

static cw_words add_line_flags(cw_arena *arena, cw_words flags)
{
    cw_words all = {0};
    bool has_lines = false;
    CW_EACH (flag, flags) {
        CW_PUSH(arena, all, *flag);
        has_lines |= strcmp(*flag, "-G") == 0 || strcmp(*flag, "-lineinfo") == 0;
    }
    CW_PUSH(arena, all, "-g");
    if (!has_lines) {
        CW_PUSH(arena, all, "-lineinfo");
    }
    return all;
}

cw_status cw_observe(cw_arena *arena, const cw_options *options, const cw_observation *observation,
                     cw_diagnostic *diagnostic)
{
    cw_keep_json_in(arena);
    CW_TRY(cw_check_report_path(arena, options, options->output, diagnostic));
    cw_options changed = *options;
    if (observation->needs_lines) {
        changed.nvcc_flags = add_line_flags(arena, options->nvcc_flags);
    }
    cw_user_program program;
    CW_TRY(cw_prepare_program(arena, &changed, &program, diagnostic));
    char folder[PATH_MAX];
    CW_TRY(cw_folder_create_temporary(folder, diagnostic));
    cw_file journal = {0};
    cw_status status =
        run_with_journal(options, &program, observation->tool, folder, &journal, diagnostic);
    cw_folder_remove(folder);
    CW_TRY(status);
    if (!journal.size) {
        fprintf(stderr,
                "crosswarp: warning: '%s' never started the CUDA runtime, so there was nothing to "
                "see\n",
                options->file);
    }
    read_journal(arena, journal, observation);
    cw_file_release(&journal);
    return CW_OK;
}

cw_status cw_check_report_path(cw_arena *arena, const cw_options *options, const char *path,
                               cw_diagnostic *diagnostic)
{
    if (!path) {
        return CW_OK;
    }
    if (cw_is_same_file(path, options->file) || cw_is_folder(path)) {
        return CW_MISUSE(diagnostic, "the report cannot take the place of '%s'", path);
    }
    return access(path, W_OK) == 0 || access(cw_folder_of(arena, path), W_OK) == 0
               ? CW_OK
               : cw_fail_errno(diagnostic, "write", path);
}

cw_status cw_deliver_report(const cw_options *options, const char *text, cw_diagnostic *diagnostic)
{
    if (options->output) {
        return cw_file_write(options->output, text, strlen(text), 0666, diagnostic);
    }
    fputs(text, has_report_on_stdout(options) ? stdout : stderr);
    return CW_OK;
}

const char *cw_text_in(const cJSON *object, const char *key)
{
    const char *text = cJSON_GetStringValue(cJSON_GetObjectItem(object, key));
    return text ? text : "";
}

int64_t cw_number_in(const cJSON *object, const char *key)
{
    const cJSON *number = cJSON_GetObjectItem(object, key);
    if (!cJSON_IsNumber(number)) {
        return 0;
    }
    return (int64_t)CW_MAX(CW_MIN(number->valuedouble, 0x1p62), -0x1p62);
}
