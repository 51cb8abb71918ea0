#include "sandbox.h"

#include <dirent.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

cw_diagnostic last_failure;
static char sandbox[PATH_MAX];

int enter_sandbox(void **state)
{
    *state = sandbox;
    umask(022);
    return cw_folder_create_temporary(sandbox, &last_failure) != CW_OK || chdir(sandbox) != 0 ||
           setenv("TMPDIR", sandbox, true) != 0 || setenv("CROSSWARP_CACHE", "cache", true) != 0 ||
           unsetenv("CROSSWARP_TUNING") != 0;
}

int leave_sandbox(void **state)
{
    (void)state;
    cw_folder_remove(sandbox);
    return access(sandbox, F_OK) == 0 || unsetenv("TMPDIR") != 0;
}

void write_text(const char *path, const char *text, mode_t mode)
{
    assert_int_equal(cw_file_write(path, text, strlen(text), mode, &last_failure), CW_OK);
}

void assert_file_holds(const char *path, const char *text)
{
    cw_file file;
    assert_int_equal(cw_file_read(path, &file, &last_failure), CW_OK);
    assert_int_equal(file.size, strlen(text));
    assert_string_equal(file.data, text);
    cw_file_release(&file);
}

int count_entries(const char *folder)
{
    DIR *stream = opendir(folder);
    if (!stream) {
        return -1;
    }
    int count = 0;
    for (struct dirent *entry; (entry = readdir(stream));) {
        count += strcmp(entry->d_name, ".") != 0 && strcmp(entry->d_name, "..") != 0;
    }
    closedir(stream);
    return count;
}
