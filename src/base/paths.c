#include "base/paths.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/bits.h"
#include "base/file.h"

/* Whether a line of /proc/self/maps, "BEGIN-END ... /PATH", covers the address. */
static bool covers(const char *line, uintptr_t address)
{
    char *dash = NULL;
    uintptr_t begin = strtoull(line, &dash, 16);
    return *dash == '-' && begin <= address && address < strtoull(dash + 1, NULL, 16);
}

/* dladdr would give the name that the loader used, which may be relative to a folder since left. */
static bool find_own_folder(char *folder)
{
    FILE *maps = fopen("/proc/self/maps", "re");
    if (!maps) {
        return false;
    }
    bool found = false;
    char line[PATH_MAX + 128];
    while (!found && fgets(line, sizeof line, maps)) {
        const char *path = strchr(line, '/');
        found = path && covers(line, (uintptr_t)find_own_folder) &&
                cw_path_format(folder, "%.*s", (int)(strrchr(path, '/') - path), path);
    }
    fclose(maps);
    return found;
}

static bool find_prefix(char *prefix)
{
    static const char *const code_folders[] = {"/bin", "/lib", "/lib/crosswarp", "/libexec"};
    if (!find_own_folder(prefix)) {
        return false;
    }
    for (size_t i = 0; i < CW_COUNT_OF(code_folders); i++) {
        if (cw_path_has_suffix(prefix, code_folders[i])) {
            prefix[strlen(prefix) - strlen(code_folders[i])] = '\0';
            return true;
        }
    }
    return false;
}

static bool exists_under(const char *prefix, const char *relative, char *buffer, size_t size)
{
    int length = snprintf(buffer, size, "%s/%s", prefix, relative);
    return length >= 0 && (size_t)length < size && access(buffer, F_OK) == 0;
}

bool cw_install_path(char *buffer, size_t size, const char *relative)
{
    char prefix[PATH_MAX];
    return (find_prefix(prefix) && exists_under(prefix, relative, buffer, size)) ||
           exists_under(CW_BUILD_DIR, relative, buffer, size);
}

cw_status cw_require_installed(char *path, const char *relative, cw_diagnostic *diagnostic)
{
    if (!cw_install_path(path, PATH_MAX, relative)) {
        return cw_fail(
            diagnostic, CW_NOT_FOUND, CW_NOWHERE,
            "'%s' is missing; install Crosswarp again, or run './dev build' in its checkout", path);
    }
    return CW_OK;
}
