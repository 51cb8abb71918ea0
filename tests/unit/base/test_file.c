#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/bits.h"
#include "base/paths.h"
#include "sandbox.h"

static void files_of_any_size_read_back(void **state)
{
    (void)state;
    static char data[1 << 18];
    for (size_t i = 0; i < sizeof data; i++) {
        data[i] = (char)(i * 7 % 251);
    }
    static const size_t sizes[] = {0, 1, 4096, 65534, 65535, 65536, sizeof data};
    for (size_t i = 0; i < CW_COUNT_OF(sizes); i++) {
        assert_int_equal(cw_file_write("file", data, sizes[i], 0666, &last_failure), CW_OK);
        cw_file copied;
        cw_file mapped;
        assert_int_equal(cw_file_read("file", &copied, &last_failure), CW_OK);
        assert_int_equal(cw_file_map("file", &mapped, &last_failure), CW_OK);
        assert_int_equal(copied.size, sizes[i]);
        assert_int_equal(mapped.size, sizes[i]);
        assert_memory_equal(copied.data, data, sizes[i]);
        assert_memory_equal(mapped.data, data, sizes[i]);
        assert_int_equal(copied.data[sizes[i]], '\0');
        cw_file_release(&copied);
        cw_file_release(&mapped);
    }
    assert_int_equal(count_entries("."), 1);
}

static void failures_name_the_file_and_cause(void **state)
{
    (void)state;
    cw_file file;
    assert_int_equal(cw_file_map("absent", &file, &last_failure), CW_NOT_FOUND);
    assert_string_equal(last_failure.message, "cannot read 'absent': No such file or directory");
    assert_int_equal(cw_file_map(".", &file, &last_failure), CW_SYSTEM_ERROR);
    assert_string_equal(last_failure.message, "cannot read '.': Is a directory");
    assert_int_equal(cw_file_write("absent/file", "", 0, 0666, &last_failure), CW_NOT_FOUND);
    assert_int_equal(cw_file_write(".", "", 0, 0666, &last_failure), CW_SYSTEM_ERROR);
}

static void a_failed_write_leaves_the_old_file(void **state)
{
    (void)state;
    write_text("file", "old", 0666);
    struct rlimit usual;
    getrlimit(RLIMIT_FSIZE, &usual);
    signal(SIGXFSZ, SIG_IGN);
    setrlimit(RLIMIT_FSIZE, &(struct rlimit){4, usual.rlim_max});
    cw_status status = cw_file_write("file", "too long", 8, 0666, &last_failure);
    setrlimit(RLIMIT_FSIZE, &usual);

    assert_int_equal(status, CW_SYSTEM_ERROR);
    assert_file_holds("file", "old");
    assert_int_equal(count_entries("."), 1);
}

static void writing_keeps_links_and_obeys_the_umask(void **state)
{
    (void)state;
    write_text("file", "old", 0666);
    assert_int_equal(symlink("file", "link"), 0);
    write_text("link", "new", 0777);
    assert_file_holds("file", "new");
    struct stat about;
    assert_int_equal(stat("file", &about), 0);
    assert_int_equal(about.st_mode & 0777, 0755);
}

static void pipes_are_written_and_read_in_place(void **state)
{
    (void)state;
    int ends[2];
    assert_int_equal(pipe(ends), 0);
    char path[PATH_MAX];
    assert_true(cw_path_format(path, "/dev/fd/%d", ends[1]));
    write_text(path, "through", 0666);
    close(ends[1]);
    cw_file file;
    assert_int_equal(cw_file_read_descriptor(ends[0], "pipe", &file, &last_failure), CW_OK);
    close(ends[0]);
    assert_string_equal(file.data, "through");
    cw_file_release(&file);
}

static void folders_are_made_and_removed_without_following_links(void **state)
{
    (void)state;
    assert_int_equal(cw_folder_create("a/b//c", 0700, &last_failure), CW_OK);
    assert_int_equal(cw_folder_create("a/b", 0700, &last_failure), CW_OK);
    assert_int_equal(cw_folder_create("kept", 0700, &last_failure), CW_OK);
    write_text("kept/file", "", 0666);
    assert_int_equal(cw_folder_create("kept/file", 0700, &last_failure), CW_SYSTEM_ERROR);
    assert_int_equal(symlink("../../kept", "a/b/link"), 0);
    cw_folder_remove("a");
    assert_int_equal(count_entries("."), 1);
    assert_int_equal(count_entries("kept"), 1);
}

static void long_paths_are_refused(void **state)
{
    (void)state;
    char path[PATH_MAX];
    assert_true(cw_path_format(path, "%*s", PATH_MAX - 1, ""));
    assert_false(cw_path_format(path, "%*s", PATH_MAX, ""));
}

static void code_outside_a_prefix_finds_the_build_directory(void **state)
{
    (void)state;
    char path[PATH_MAX];
    char own[PATH_MAX];
    char found[PATH_MAX];
    assert_true(cw_install_path(path, sizeof path, "tests/base_test_file"));
    assert_string_equal(realpath(path, found), realpath("/proc/self/exe", own));
    assert_false(cw_install_path(path, sizeof path, "libexec/absent"));
    assert_false(cw_install_path(path, 2, "tests/base_test_file"));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        SANDBOXED(files_of_any_size_read_back),
        SANDBOXED(failures_name_the_file_and_cause),
        SANDBOXED(a_failed_write_leaves_the_old_file),
        SANDBOXED(writing_keeps_links_and_obeys_the_umask),
        SANDBOXED(pipes_are_written_and_read_in_place),
        SANDBOXED(folders_are_made_and_removed_without_following_links),
        SANDBOXED(long_paths_are_refused),
        SANDBOXED(code_outside_a_prefix_finds_the_build_directory),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
