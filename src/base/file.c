#include "base/file.h"

#include <errno.h>
#include <fcntl.h>
#include <ftw.h>
#include <libgen.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

cw_status cw_fail_errno(cw_diagnostic *diagnostic, const char *action, const char *path)
{
    int error = errno;
    char buffer[128];
    cw_status status = error == ENOENT   ? CW_NOT_FOUND
                       : error == ENOMEM ? CW_OUT_OF_MEMORY
                                         : CW_SYSTEM_ERROR;
    cw_fail(diagnostic, status, CW_NOWHERE, "cannot %s '%s': %s", action, path,
            strerror_r(error, buffer, sizeof buffer));
    return status;
}

bool cw_path_format(char *path, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    int length = vsnprintf(path, PATH_MAX, format, arguments);
    va_end(arguments);
    if (length < 0 || length >= PATH_MAX) {
        errno = ENAMETOOLONG;
        return false;
    }
    return true;
}

bool cw_path_has_suffix(const char *path, const char *suffix)
{
    size_t length = strlen(path);
    size_t suffix_length = strlen(suffix);
    return length >= suffix_length && strcmp(path + length - suffix_length, suffix) == 0;
}

cw_status cw_file_read_descriptor(int descriptor, const char *name, cw_file *file,
                                  cw_diagnostic *diagnostic)
{
    *file = (cw_file){0};
    char *data = NULL;
    size_t size = 0;
    size_t capacity = 0;
    for (;;) {
        if (capacity - size < 2) {
            capacity = capacity ? 2 * capacity : 1 << 16;
            char *larger = realloc(data, capacity);
            if (!larger) {
                break;
            }
            data = larger;
        }
        ssize_t count = read(descriptor, data + size, capacity - size - 1);
        if (count == 0) {
            data[size] = '\0';
            *file = (cw_file){.data = data, .size = size};
            return CW_OK;
        }
        if (count > 0) {
            size += (size_t)count;
        } else if (errno != EINTR) {
            break;
        }
    }
    cw_status status = cw_fail_errno(diagnostic, "read", name);
    free(data);
    return status;
}

static bool map_descriptor(int descriptor, cw_file *file)
{
    struct stat about;
    if (fstat(descriptor, &about) != 0 || !S_ISREG(about.st_mode)) {
        return false;
    }
    void *data = mmap(NULL, (size_t)about.st_size, PROT_READ, MAP_PRIVATE, descriptor, 0);
    if (data == MAP_FAILED) {
        return false;
    }
    *file = (cw_file){.data = data, .size = (size_t)about.st_size, .mapped = true};
    return true;
}

static cw_status load(const char *path, bool may_map, cw_file *file, cw_diagnostic *diagnostic)
{
    *file = (cw_file){0};
    int descriptor = open(path, O_RDONLY | O_CLOEXEC);
    if (descriptor < 0) {
        return cw_fail_errno(diagnostic, "read", path);
    }
    cw_status status = may_map && map_descriptor(descriptor, file)
                           ? CW_OK
                           : cw_file_read_descriptor(descriptor, path, file, diagnostic);
    close(descriptor);
    return status;
}

cw_status cw_file_read(const char *path, cw_file *file, cw_diagnostic *diagnostic)
{
    return load(path, false, file, diagnostic);
}

cw_status cw_file_map(const char *path, cw_file *file, cw_diagnostic *diagnostic)
{
    return load(path, true, file, diagnostic);
}

void cw_file_release(cw_file *file)
{
    if (file->mapped) {
        munmap((void *)file->data, file->size);
    } else {
        free((void *)file->data);
    }
    *file = (cw_file){0};
}

bool cw_write_all(int descriptor, const void *data, size_t size)
{
    for (size_t done = 0; done < size;) {
        ssize_t count = write(descriptor, (const char *)data + done, size - done);
        if (count >= 0) {
            done += (size_t)count;
        } else if (errno != EINTR) {
            return false;
        }
    }
    return true;
}

static bool write_and_close(int descriptor, const void *data, size_t size)
{
    bool written = cw_write_all(descriptor, data, size);
    return close(descriptor) == 0 && written;
}

/* Creates a file with a new name in the folder of `path`. Unlike mkstemp, it obeys the umask. */
static int create_beside(const char *path, mode_t mode, char *partial)
{
    static atomic_uint counter;
    const char *slash = strrchr(path, '/');
    int folder_length = slash ? (int)(slash + 1 - path) : 0;
    while (cw_path_format(partial, "%.*s.crosswarp-%d-%u", folder_length, path, (int)getpid(),
                          atomic_fetch_add(&counter, 1))) {
        int descriptor = open(partial, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, mode);
        if (descriptor >= 0 || errno != EEXIST) {
            return descriptor;
        }
    }
    return -1;
}

/*
 * A file that has no name until it is whole leaves nothing even if the process is killed. It cannot
 * replace another, and not every file system has such files.
 */
static bool write_unnamed(const char *path, const void *data, size_t size, mode_t mode)
{
    char name[PATH_MAX];
    int descriptor = cw_path_format(name, "%s", path)
                         ? open(dirname(name), O_TMPFILE | O_WRONLY | O_CLOEXEC, mode)
                         : -1;
    if (descriptor < 0) {
        return false;
    }
    bool is_linked = cw_write_all(descriptor, data, size) &&
                     cw_path_format(name, "/proc/self/fd/%d", descriptor) &&
                     linkat(AT_FDCWD, name, AT_FDCWD, path, AT_SYMLINK_FOLLOW) == 0;
    close(descriptor);
    return is_linked;
}

cw_status cw_file_write(const char *path, const void *data, size_t size, mode_t mode,
                        cw_diagnostic *diagnostic)
{
    struct stat about;
    bool exists = stat(path, &about) == 0;
    if (!exists && write_unnamed(path, data, size, mode)) {
        return CW_OK;
    }
    if (exists && !S_ISREG(about.st_mode)) {
        int descriptor = open(path, O_WRONLY | O_CLOEXEC);
        bool written = descriptor >= 0 && write_and_close(descriptor, data, size);
        return written ? CW_OK : cw_fail_errno(diagnostic, "write", path);
    }

    /* A link stays a link: what it points at is replaced. */
    char resolved[PATH_MAX];
    const char *target = realpath(path, resolved) ? resolved : path;
    char partial[PATH_MAX];
    int descriptor = create_beside(target, mode, partial);
    if (descriptor < 0) {
        return cw_fail_errno(diagnostic, "write", path);
    }
    if (write_and_close(descriptor, data, size) && rename(partial, target) == 0) {
        return CW_OK;
    }
    cw_status status = cw_fail_errno(diagnostic, "write", path);
    unlink(partial);
    return status;
}

cw_status cw_folder_create(const char *path, mode_t mode, cw_diagnostic *diagnostic)
{
    char parent[PATH_MAX];
    if (!cw_path_format(parent, "%s/", path)) {
        return cw_fail_errno(diagnostic, "create the folder", path);
    }
    for (char *slash = strchr(parent + 1, '/'); slash; slash = strchr(slash + 1, '/')) {
        *slash = '\0';
        if (mkdir(parent, mode) != 0 && errno != EEXIST) {
            return cw_fail_errno(diagnostic, "create the folder", parent);
        }
        *slash = '/';
    }
    /* With its final slash, the name fails here if it belongs to a file. */
    return access(parent, F_OK) == 0 ? CW_OK : cw_fail_errno(diagnostic, "create the folder", path);
}

cw_status cw_folder_create_temporary(char *path, cw_diagnostic *diagnostic)
{
    const char *chosen = secure_getenv("TMPDIR");
    /* A relative name would go stale when the process changes its folder. */
    if (chosen && chosen[0] == '/' && cw_path_format(path, "%s/crosswarp-XXXXXX", chosen) &&
        mkdtemp(path)) {
        return CW_OK;
    }
    if (cw_path_format(path, "/tmp/crosswarp-XXXXXX") && mkdtemp(path)) {
        return CW_OK;
    }
    return cw_fail_errno(diagnostic, "create a temporary folder in", "/tmp");
}

static int remove_entry(const char *path, const struct stat *about, int kind, struct FTW *place)
{
    (void)about;
    (void)kind;
    (void)place;
    remove(path);
    return 0;
}

void cw_folder_remove(const char *path)
{
    enum { OPEN_FOLDERS = 8 };
    nftw(path, remove_entry, OPEN_FOLDERS, FTW_DEPTH | FTW_PHYS);
}
