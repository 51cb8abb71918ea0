#include "source/stand_in.h"

#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static const char special_characters[] = "$`\"\\\n";

bool cw_is_plain_name(const char *path)
{
    return !strpbrk(path, special_characters);
}

bool cw_is_source_name(const char *path)
{
    static const char *const suffixes[] = {".cu", ".c", ".cc", ".cpp", ".cxx"};
    for (size_t i = 0; i < CW_COUNT_OF(suffixes); i++) {
        if (cw_path_has_suffix(path, suffixes[i])) {
            return true;
        }
    }
    return false;
}

/* The same file name as far as possible, since nvcc names its default outputs after it. */
static char *plain_name(cw_arena *arena, const char *path)
{
    char *name = cw_arena_format(arena, "%s", basename(path));
    for (char *at = name; (at = strpbrk(at, special_characters));) {
        *at = '_';
    }
    return name;
}

/* A copy that reports its errors under the original's name. */
static cw_status write_copy(cw_arena *arena, const char *source, const char *copy,
                            cw_diagnostic *diagnostic)
{
    cw_text text = {.arena = arena};
    cw_text_format(&text, "#line 1 \"");
    for (const char *at = source; *at; at++) {
        cw_text_format(&text, strchr(special_characters, *at) ? "\\%03o" : "%c", *at);
    }
    cw_text_format(&text, "\"\n");

    cw_file file;
    CW_TRY(cw_file_read(source, &file, diagnostic));
    cw_text_append(&text, file.data, file.size);
    cw_file_release(&file);
    return cw_file_write(copy, text.data, text.length, 0600, diagnostic);
}

static cw_status replace_source(cw_nvcc_job *job, uint32_t index, const char *full_path,
                                cw_diagnostic *diagnostic)
{
    cw_arena *arena = job->arena;
    const char *source = job->arguments.words.items[index];
    const char *folder = cw_arena_format(arena, "%s/copy-%u", job->scratch, index);
    const char *copy = cw_arena_format(arena, "%s/%s", folder, plain_name(arena, source));
    CW_TRY(cw_folder_create(folder, 0700, diagnostic));
    CW_TRY(write_copy(arena, source, copy, diagnostic));
    job->arguments.words.items[index] = copy;

    /* The headers beside the original are reached through a link with a plain name. */
    const char *neighbours = cw_arena_copy(arena, full_path, basename(full_path) - full_path);
    const char *link = cw_arena_format(arena, "%s/beside-%u", job->scratch, index);
    if (symlink(neighbours, link) != 0) {
        return cw_fail_errno(diagnostic, "create", link);
    }
    cw_nvcc_add(job, "-Xcompiler");
    cw_nvcc_add(job, cw_arena_format(arena, "\"-iquote%s\"", link));
    return CW_OK;
}

cw_status cw_stand_in_for_sources(cw_nvcc_job *job, cw_diagnostic *diagnostic)
{
    CW_EACH (index, job->arguments.inputs) {
        const char *input = job->arguments.words.items[*index];
        /* nvcc passes a source's full path along too, so the current folder's name matters. */
        char full_path[PATH_MAX];
        if (cw_is_source_name(input) && realpath(input, full_path) &&
            !(cw_is_plain_name(input) && cw_is_plain_name(full_path))) {
            CW_TRY(replace_source(job, *index, full_path, diagnostic));
        }
    }
    return CW_OK;
}

cw_status cw_copy_product(const char *from, const char *to, cw_diagnostic *diagnostic)
{
    struct stat about;
    if (stat(from, &about) != 0) {
        return cw_fail_errno(diagnostic, "read", from);
    }
    cw_file file;
    CW_TRY(cw_file_map(from, &file, diagnostic));
    cw_status status = cw_file_write(to, file.data, file.size, about.st_mode & 0777, diagnostic);
    cw_file_release(&file);
    return status;
}
