/*
 * Preloaded, this makes the system fail. FAIL_ALLOCATION is the number of the one call for memory
 * that fails, counted from when this library starts. FULL_FOLDER is a folder where nothing can be
 * written.
 */
#include <dlfcn.h>
#include <errno.h>
#include <limits.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

/* NOLINTBEGIN(bugprone-reserved-identifier,readability-inconsistent-declaration-parameter-name) */
void *__libc_malloc(size_t size);
void *__libc_calloc(size_t count, size_t size);
void *__libc_realloc(void *memory, size_t size);
void *__libc_memalign(size_t alignment, size_t size);

static atomic_long calls_left;
static const char *full_folder;

/* The programs that it starts are not ours to test. */
__attribute__((constructor)) static void start(void)
{
    const char *number = getenv("FAIL_ALLOCATION");
    calls_left = number ? strtol(number, NULL, 10) : 0;
    unsetenv("LD_PRELOAD");
    full_folder = getenv("FULL_FOLDER");
}

static bool fails(void)
{
    static const char news[] = "[failed]\n";
    if (--calls_left != 0) {
        return false;
    }
    syscall(SYS_write, STDERR_FILENO, news, sizeof news - 1);
    errno = ENOMEM;
    return true;
}

void *malloc(size_t size)
{
    return fails() ? NULL : __libc_malloc(size);
}

void *calloc(size_t count, size_t size)
{
    return fails() ? NULL : __libc_calloc(count, size);
}

void *realloc(void *memory, size_t size)
{
    return fails() ? NULL : __libc_realloc(memory, size);
}

void *aligned_alloc(size_t alignment, size_t size)
{
    return fails() ? NULL : __libc_memalign(alignment, size);
}

void *mmap(void *address, size_t size, int protection, int flags, int descriptor, off_t offset)
{
    return fails()
               ? MAP_FAILED
               : (void *)syscall(SYS_mmap, address, size, protection, flags, descriptor, offset);
}

/* The disk fills up half-way through. */
ssize_t write(int descriptor, const void *data, size_t size)
{
    char link[64];
    char path[PATH_MAX] = "";
    (void)snprintf(link, sizeof link, "/proc/self/fd/%d", descriptor);
    if (full_folder && readlink(link, path, sizeof path - 1) > 0 &&
        strncmp(path, full_folder, strlen(full_folder)) == 0) {
        syscall(SYS_write, descriptor, data, size / 2);
        errno = ENOSPC;
        return -1;
    }
    return syscall(SYS_write, descriptor, data, size);
}
/* NOLINTEND(bugprone-reserved-identifier,readability-inconsistent-declaration-parameter-name) */
