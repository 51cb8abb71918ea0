/* The compiler worker and the cache, as a program that launches kernels meets them. */
#include <errno.h>
#include <glob.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/cache.h"
#include "unit/cpu/fixture.h"

/* This thread's one child. */
static pid_t only_child(void)
{
    cw_file children;
    cw_expect_ok(cw_file_read("/proc/thread-self/children", &children, &last_failure),
                 &last_failure);
    char *end;
    long child = strtol(children.data, &end, 10);
    assert_true(child > 0 && strtol(end, NULL, 10) == 0);
    cw_file_release(&children);
    return (pid_t)child;
}

static void kill_worker(void)
{
    pid_t worker = only_child();
    assert_int_equal(kill(worker, SIGKILL), 0);
    assert_int_equal(waitpid(worker, NULL, 0), worker);
}

/* It runs first and adopts orphans, so the only worker is its own child. */
CW_TEST(a_worker_is_kept_until_it_is_killed_and_then_replaced)
{
    assert_int_equal(prctl(PR_SET_CHILD_SUBREAPER, 1), 0);
    assert_true(cw_test_multiplies(2, 1));
    pid_t first = only_child();
    assert_true(cw_test_multiplies(3, 1));
    assert_int_equal(only_child(), first);
    kill_worker();
    assert_true(cw_test_multiplies(4, 1));
    kill_worker();
    assert_int_equal(prctl(PR_SET_CHILD_SUBREAPER, 0), 0);
}

CW_TEST(the_program_has_no_child_to_wait_for)
{
    assert_true(cw_test_multiplies(5, 1));
    assert_int_equal(waitpid(-1, NULL, WNOHANG), -1);
    assert_int_equal(errno, ECHILD);
}

/* Gives the cache's one entry a second name, "kept", which a replacement would not have. */
static void keep_entry(char *path)
{
    glob_t entries;
    assert_int_equal(glob("cache/*/*", 0, NULL, &entries), 0);
    assert_int_equal(entries.gl_pathc, 1);
    assert_true(cw_path_format(path, "%s", entries.gl_pathv[0]));
    globfree(&entries);
    assert_int_equal(link(path, "kept"), 0);
}

static bool is_kept(const char *path)
{
    struct stat about;
    assert_int_equal(stat(path, &about), 0);
    return about.st_nlink == 2;
}

CW_TEST(a_second_load_comes_from_the_cache)
{
    char path[PATH_MAX];
    assert_true(cw_test_multiplies(6, 1));
    keep_entry(path);
    assert_true(cw_test_multiplies(6, 3));
    assert_true(is_kept(path));
    *strrchr(path, '/') = '\0';
    assert_int_equal(count_entries(path), 1);
    assert_true(cw_test_multiplies(7, 1));
    assert_int_equal(count_entries(path), 2);
}

CW_TEST(a_damaged_entry_is_compiled_again)
{
    char path[PATH_MAX];
    assert_true(cw_test_multiplies(8, 1));
    keep_entry(path);
    assert_int_equal(truncate(path, 1000), 0);
    assert_true(cw_test_multiplies(8, 1));
    assert_false(is_kept(path));
}

CW_TEST(kernels_run_without_a_usable_cache_folder)
{
    write_text("cache", "not a folder", 0644);
    assert_true(cw_test_multiplies(9, 1));
    cw_cache_drop_temporary();

    assert_int_equal(setenv("TMPDIR", "cache", true), 0);
    assert_true(cw_test_multiplies(10, 1));
    assert_true(cw_test_multiplies(11, 1));
    assert_file_holds("cache", "not a folder");
    assert_int_equal(count_entries("."), 1);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        SANDBOXED(a_worker_is_kept_until_it_is_killed_and_then_replaced),
        SANDBOXED(the_program_has_no_child_to_wait_for),
        SANDBOXED(a_second_load_comes_from_the_cache),
        SANDBOXED(a_damaged_entry_is_compiled_again),
        SANDBOXED(kernels_run_without_a_usable_cache_folder),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
