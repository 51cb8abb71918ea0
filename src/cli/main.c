/* The `crosswarp` program: chooses a command, and turns its status into an exit status. */
#include <signal.h>
#include <stdlib.h>
#include <string.h>

#include "cli/cli.h"

enum { EXIT_MISUSE = 2 };

static const cw_cli_command *const commands[] = {
    &cw_run_command,     &cw_check_command,     &cw_profile_command, &cw_cc_command,
    &cw_inspect_command, &cw_translate_command, &cw_corpus_command,  &cw_doctor_command,
};

static int exit_status = EXIT_SUCCESS;

void cw_set_exit_status(int status)
{
    exit_status = status;
}

int cw_exit_status(void)
{
    return exit_status;
}

static void print_help(FILE *stream)
{
    fputs("usage: crosswarp COMMAND [ARGUMENTS]\n\n"
          "Runs CUDA programs without an NVIDIA GPU.\n\n",
          stream);
    for (size_t i = 0; i < CW_COUNT_OF(commands); i++) {
        fprintf(stream, "  %-11s%s\n", commands[i]->name, commands[i]->summary);
    }
    fputs("\n'crosswarp COMMAND --help' says more. 'crosswarp --version' prints the version.\n",
          stream);
}

static const cw_cli_command *find_command(const char *name)
{
    for (size_t i = 0; i < CW_COUNT_OF(commands); i++) {
        if (strcmp(name, commands[i]->name) == 0) {
            return commands[i];
        }
    }
    return NULL;
}

typedef struct {
    cw_arena *arena;
    const char *name;
    const cw_cli_command *command; /* NULL if the name is no command's */
    cw_words words;
} invocation;

static cw_status run_without_command(const char *name, cw_diagnostic *diagnostic)
{
    if (strcmp(name, "--help") == 0 || strcmp(name, "-h") == 0 || strcmp(name, "help") == 0) {
        print_help(stdout);
        return CW_OK;
    }
    if (strcmp(name, "--version") == 0) {
        puts("crosswarp " CW_VERSION);
        return CW_OK;
    }
    if (cw_is_cuda_source(name)) {
        return CW_MISUSE(diagnostic, "a command comes first, as in 'crosswarp run %s'", name);
    }
    return CW_MISUSE(diagnostic, "unknown %s '%s'", name[0] == '-' ? "option" : "command", name);
}

/* The programs that we start inherit the choice. */
static cw_status choose_compiler(const char *name, cw_diagnostic *diagnostic)
{
    if (setenv("CROSSWARP_COMPILER", name, true) != 0) {
        return cw_fail_errno(diagnostic, "set", "CROSSWARP_COMPILER");
    }
    char path[PATH_MAX];
    bool is_clang = false;
    return cw_find_compiler(path, &is_clang, diagnostic);
}

static cw_status dispatch(void *context, cw_diagnostic *diagnostic)
{
    const invocation *call = context;
    if (!call->command) {
        return run_without_command(call->name, diagnostic);
    }
    cw_options options;
    CW_TRY(cw_parse_options(call->arena, call->command->takes, call->words, &options, diagnostic));
    if (options.help) {
        fputs(call->command->help, stdout);
        return CW_OK;
    }
    CW_TRY(options.compiler ? choose_compiler(options.compiler, diagnostic) : CW_OK);
    return call->command->run(call->arena, &options, diagnostic);
}

static int report(cw_status status, const cw_cli_command *command, const cw_diagnostic *diagnostic)
{
    if (status == CW_OK) {
        return exit_status;
    }
    cw_diagnostic_print(diagnostic, stderr);
    if (status != CW_INVALID_ARGUMENT) {
        return EXIT_FAILURE;
    }
    fprintf(stderr, "See 'crosswarp %s%s--help'.\n", command ? command->name : "",
            command ? " " : "");
    return EXIT_MISUSE;
}

int main(int argc, char **argv)
{
    if (argc < 2) {
        print_help(stderr);
        return EXIT_MISUSE;
    }
    /* If our parent ignores SIGCHLD then so do we, and would never learn how nvcc ended. */
    signal(SIGCHLD, SIG_DFL);

    static char help_option[] = "--help";
    if (argc == 3 && strcmp(argv[1], "help") == 0) {
        argv[1] = argv[2];
        argv[2] = help_option;
    }

    invocation call = {
        .arena = cw_arena_create(),
        .name = argv[1],
        .command = find_command(argv[1]),
        .words = {.items = (const char **)argv + 2, .count = argc - 2, .capacity = argc - 2},
    };
    cw_diagnostic diagnostic;
    cw_status status = call.arena
                           ? cw_arena_guard(dispatch, &call, &diagnostic)
                           : cw_fail(&diagnostic, CW_OUT_OF_MEMORY, CW_NOWHERE, "out of memory");
    if ((fflush(stdout) != 0 || ferror(stdout)) && status == CW_OK) {
        status = cw_fail_errno(&diagnostic, "write to", "stdout");
    }
    cw_arena_destroy(call.arena);
    return report(status, call.command, &diagnostic);
}
