#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/process.h"
#include "sandbox.h"

#define WORDS(...) ((const char *[]){__VA_ARGS__, NULL})

static cw_process_result capture(cw_command command)
{
    command.capture_output = true;
    command.capture_errors = true;
    cw_process_result result;
    assert_int_equal(cw_process_run(&command, &result, &last_failure), CW_OK);
    return result;
}

static void expect(cw_command command, int exit_status, const char *output, const char *errors)
{
    cw_process_result result = capture(command);
    assert_int_equal(result.exit_status, exit_status);
    assert_string_equal(result.output.data, output);
    assert_string_equal(result.errors.data, errors);
    cw_process_result_release(&result);
}

static void status_and_streams_come_back(void **state)
{
    (void)state;
    expect((cw_command){.arguments = WORDS("sh", "-c", "echo out; echo err >&2; exit 7")}, 7,
           "out\n", "err\n");
    expect((cw_command){.arguments = WORDS("sh", "-c", "kill -TERM $$")}, CW_EXIT_SIGNAL + SIGTERM,
           "", "");
    expect((cw_command){.arguments = WORDS("env"), .environment = WORDS("ONLY=this")}, 0,
           "ONLY=this\n", "");
}

static void arguments_stay_text(void **state)
{
    (void)state;
    expect((cw_command){.arguments = WORDS("printf", "[%s]", "$HOME", "a b", "", "*;'\"")}, 0,
           "[$HOME][a b][][*;'\"]", "");
}

static void large_streams_do_not_deadlock(void **state)
{
    (void)state;
    static char input[1 << 20];
    memset(input, 'x', sizeof input - 1);
    cw_command command = {.arguments = WORDS("cat"), .input = input, .input_size = strlen(input)};
    expect(command, 0, input, "");
    command.arguments = WORDS("true");
    expect(command, 0, "", "");
}

static void a_missing_program_is_named(void **state)
{
    (void)state;
    int descriptors = count_entries("/proc/self/fd");
    cw_command command = {.arguments = WORDS("./absent"), .capture_output = true};
    cw_process_result result;
    cw_status status = cw_process_run(&command, &result, &last_failure);
    assert_int_equal(status, CW_NOT_FOUND);
    assert_string_equal(last_failure.message, "cannot run './absent': No such file or directory");
    assert_int_equal(count_entries("/proc/self/fd"), descriptors);
}

static void a_host_may_ignore_sigchld(void **state)
{
    (void)state;
    signal(SIGCHLD, SIG_IGN);
    /* The shell learns the status of its own child only if it can wait for it. */
    const char *script = "sleep 0.05; sh -c 'exit 3'; echo $?";
    expect((cw_command){.arguments = WORDS("sh", "-c", script)}, CW_EXIT_UNKNOWN, "3\n", "");
    assert_true(signal(SIGCHLD, SIG_DFL) == SIG_IGN);
}

static void a_host_may_have_closed_stdin(void **state)
{
    (void)state;
    close(STDIN_FILENO);
    expect((cw_command){.arguments = WORDS("cat"), .input = "in", .input_size = 2}, 0, "in", "");
}

static void path_is_searched_in_order_for_executables(void **state)
{
    (void)state;
    assert_int_equal(cw_folder_create("a/tool", 0700, &last_failure), CW_OK);
    assert_int_equal(cw_folder_create("b", 0700, &last_failure), CW_OK);
    assert_int_equal(cw_folder_create("c", 0700, &last_failure), CW_OK);
    write_text("b/tool", "", 0600);
    write_text("c/tool", "", 0700);
    write_text("tool", "", 0700);
    char path[PATH_MAX];
    setenv("PATH", "a:b:c:", true);
    assert_true(cw_find_program("tool", path));
    assert_string_equal(path, "c/tool");
    setenv("PATH", "a:b:", true);
    assert_true(cw_find_program("tool", path));
    assert_string_equal(path, "./tool");
    setenv("PATH", "a:b", true);
    assert_false(cw_find_program("tool", path));
    assert_true(cw_find_program("c/tool", path));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        SANDBOXED(status_and_streams_come_back),
        SANDBOXED(arguments_stay_text),
        SANDBOXED(large_streams_do_not_deadlock),
        SANDBOXED(a_missing_program_is_named),
        SANDBOXED(a_host_may_ignore_sigchld),
        SANDBOXED(a_host_may_have_closed_stdin),
        SANDBOXED(path_is_searched_in_order_for_executables),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
