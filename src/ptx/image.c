/* Fat binaries: a container of entries, each with PTX or machine code for one architecture. */
#include "ptx/image.h"

#include <elf.h>
#include <lz4.h>
#include <string.h>
#include <zstd.h>

#include "base/elf_file.h"

#define CONTAINER_MAGIC "\x50\xed\x55\xba"

typedef struct {
    uint32_t magic;
    uint16_t version;
    uint16_t header_size;
    uint64_t entries_size;
} container_header;

typedef struct {
    uint16_t kind;
    uint16_t version;
    uint32_t header_size;
    uint64_t payload_size; /* with padding */
    uint32_t compressed_size;
    uint32_t options_offset;
    uint16_t ptx_minor;
    uint16_t ptx_major;
    uint32_t architecture;
    uint32_t name_offset;
    uint32_t name_length;
    uint64_t flags;
    uint64_t reserved;
    uint64_t uncompressed_size;
} entry_header;

enum { KIND_PTX = 1, FLAG_LZ4 = 0x2000, FLAG_ZSTD = 0x8000, MAX_TEXT_SIZE = 1 << 30 };

typedef struct {
    entry_header header;
    const char *start;
} entry;

typedef struct {
    cw_arena *arena;
    cw_image image;
    unsigned architecture;
    cw_ptx_text *ptx;
} extraction;

bool cw_image_starts_with(cw_image image, const char *magic)
{
    /* Unlike memcmp, this stops at the NUL of a short text whose size is unknown. */
    return image.size >= strlen(magic) && strncmp(image.data, magic, strlen(magic)) == 0;
}

static cw_status fail_damaged(cw_image image, const char *cause, cw_diagnostic *diagnostic)
{
    return cw_fail(diagnostic, CW_INVALID_IMAGE, (cw_location){.file = image.name},
                   "the fat binary is damaged: %s", cause);
}

static cw_status fail_too_large(cw_image image, cw_diagnostic *diagnostic)
{
    return cw_fail(diagnostic, CW_UNSUPPORTED, (cw_location){.file = image.name},
                   "PTX of more than 1 GiB is not supported");
}

static cw_status fail_without_ptx(cw_image image, unsigned architecture, cw_diagnostic *diagnostic)
{
    return cw_fail(diagnostic, CW_NO_PTX, (cw_location){.file = image.name},
                   "the device code has no PTX, and Crosswarp does not run NVIDIA machine code; "
                   "rebuild with -arch=compute_%u, or add -gencode arch=compute_%u,code=compute_%u",
                   architecture, architecture, architecture);
}

/* The newest that the device supports. Failing that, the oldest, which may well need no more. */
static bool is_better(unsigned candidate, unsigned best, unsigned device)
{
    return best <= device ? candidate > best && candidate <= device : candidate < best;
}

static cw_status choose_entry(const extraction *self, entry *best, cw_diagnostic *diagnostic)
{
    cw_image image = self->image;
    container_header container;
    if (image.size < sizeof container) {
        return fail_damaged(image, "its header is cut short", diagnostic);
    }
    memcpy(&container, image.data, sizeof container);
    size_t size = CW_MIN(image.size, UINTPTR_MAX - (uintptr_t)image.data);
    if (container.version != 1 || container.header_size < sizeof container) {
        return fail_damaged(image, "its header is of an unknown kind", diagnostic);
    }
    if (container.header_size > size || container.entries_size > size - container.header_size) {
        return fail_damaged(image, "it is shorter than its header says", diagnostic);
    }
    entry next = {.start = (const char *)image.data + container.header_size};
    for (uint64_t left = container.entries_size; left > 0;) {
        const entry_header *header = &next.header;
        if (left < sizeof *header) {
            return fail_damaged(image, "an entry's header is cut short", diagnostic);
        }
        memcpy(&next.header, next.start, sizeof *header);
        if (header->header_size < sizeof *header || header->header_size > left ||
            header->payload_size > left - header->header_size) {
            return fail_damaged(image, "an entry does not fit in its container", diagnostic);
        }
        if (header->kind == KIND_PTX &&
            (!best->start ||
             is_better(header->architecture, best->header.architecture, self->architecture))) {
            *best = next;
        }
        next.start += header->header_size + header->payload_size;
        left -= header->header_size + header->payload_size;
    }
    return CW_OK;
}

static cw_status decompress(const extraction *self, const entry_header *header,
                            cw_diagnostic *diagnostic)
{
    enum { BEST_LZ4_RATIO = 255 };
    size_t size = header->uncompressed_size;
    const char *packed = self->ptx->text;
    if (size > MAX_TEXT_SIZE) {
        return fail_damaged(
            self->image, "an entry has an impossible size, beyond the limit of 1 GiB", diagnostic);
    }
    if (header->compressed_size > CW_MIN(header->payload_size, MAX_TEXT_SIZE) ||
        size > (header->flags & FLAG_ZSTD
                    ? ZSTD_getFrameContentSize(packed, header->compressed_size)
                    : (uint64_t)header->compressed_size * BEST_LZ4_RATIO)) {
        return fail_damaged(self->image, "its PTX has an impossible size", diagnostic);
    }
    char *text = cw_arena_allocate(self->arena, size + 1, 1);
    bool is_whole = header->flags & FLAG_ZSTD
                        ? ZSTD_decompress(text, size, packed, header->compressed_size) == size
                        : LZ4_decompress_safe(packed, text, (int)header->compressed_size,
                                              (int)size) == (int)size;
    if (!is_whole) {
        return fail_damaged(self->image, "its PTX does not decompress", diagnostic);
    }
    self->ptx->text = text;
    self->ptx->length = size;
    return CW_OK;
}

/* Line numbers are the PTX's, so the name must not pass for that of the CUDA source. */
static const char *name_of(const extraction *self, const entry *chosen)
{
    const entry_header *header = &chosen->header;
    if (header->name_length &&
        (uint64_t)header->name_offset + header->name_length <= header->header_size) {
        return cw_arena_format(self->arena, "%.*s (PTX)", (int)CW_MIN(header->name_length, 400),
                               chosen->start + header->name_offset);
    }
    return cw_arena_format(self->arena, "%s (PTX)", self->image.name);
}

/* Machine code that was built with -lineinfo carries its PTX, with a NUL to end each line. */
static cw_status recover_from_cubin(const extraction *self, cw_file cubin,
                                    cw_diagnostic *diagnostic)
{
    cubin.size = CW_MIN(cubin.size, UINTPTR_MAX - (uintptr_t)cubin.data);
    cw_file lines = cw_elf_section(cubin, ".nv_debug_ptx_txt");
    if (!lines.size) {
        return fail_without_ptx(self->image, self->architecture, diagnostic);
    }
    if (lines.size > MAX_TEXT_SIZE) {
        return fail_too_large(self->image, diagnostic);
    }
    char *text = cw_arena_copy(self->arena, lines.data, lines.size);
    for (size_t i = 0; i < lines.size; i++) {
        if (!text[i]) {
            text[i] = '\n';
        }
    }
    *self->ptx =
        (cw_ptx_text){cw_arena_format(self->arena, "%s (PTX)", self->image.name), text, lines.size};
    return CW_OK;
}

static cw_status unpack_container(const extraction *self, cw_diagnostic *diagnostic)
{
    entry chosen = {0};
    CW_TRY(choose_entry(self, &chosen, diagnostic));
    if (!chosen.start) {
        return fail_without_ptx(self->image, self->architecture, diagnostic);
    }
    const entry_header *header = &chosen.header;
    *self->ptx = (cw_ptx_text){name_of(self, &chosen), chosen.start + header->header_size,
                               header->payload_size};
    return header->flags & (FLAG_LZ4 | FLAG_ZSTD) ? decompress(self, header, diagnostic) : CW_OK;
}

static cw_status extract(void *context, cw_diagnostic *diagnostic)
{
    const extraction *self = context;
    cw_image image = self->image;
    cw_ptx_text *ptx = self->ptx;
    if (!image.data) {
        return cw_fail(diagnostic, CW_INVALID_IMAGE, (cw_location){.file = image.name},
                       "the device code is missing");
    }
    if (cw_image_starts_with(image, ELFMAG)) {
        CW_TRY(recover_from_cubin(self, (cw_file){.data = image.data, .size = image.size},
                                  diagnostic));
    } else if (cw_image_starts_with(image, CONTAINER_MAGIC)) {
        CW_TRY(unpack_container(self, diagnostic));
    } else {
        *ptx =
            (cw_ptx_text){cw_arena_format(self->arena, "%s", image.name), image.data, image.size};
    }
    ptx->length =
        ptx->length == CW_UNKNOWN_SIZE ? strlen(ptx->text) : strnlen(ptx->text, ptx->length);
    if (ptx->length > MAX_TEXT_SIZE) {
        return fail_too_large(image, diagnostic);
    }
    return CW_OK;
}

cw_status cw_image_extract_ptx(cw_arena *arena, cw_image image, unsigned architecture,
                               cw_ptx_text *ptx, cw_diagnostic *diagnostic)
{
    image.name = image.name ? image.name : "device code";
    extraction self = {arena, image, architecture, ptx};
    return cw_arena_guard(extract, &self, diagnostic);
}

cw_status cw_images_of_wrapper(cw_arena *arena, const void *wrapper, const char *name,
                               cw_image_list *images, cw_diagnostic *diagnostic)
{
    const cw_wrapper *header = wrapper;
    *images = (cw_image_list){0};
    if (!header || header->magic != CW_WRAPPER_MAGIC ||
        (header->version != CW_WRAPPER_PLAIN && header->version != CW_WRAPPER_LINKED)) {
        return cw_fail(diagnostic, CW_INVALID_IMAGE, (cw_location){.file = name},
                       "the program registered something that is not a fat binary's wrapper");
    }
    if (header->version == CW_WRAPPER_LINKED) {
        for (const void *const *object = header->objects; object && *object; object++) {
            CW_PUSH(arena, *images, (cw_image){name, *object, CW_UNKNOWN_SIZE});
        }
    }
    if (images->count == 0) {
        CW_PUSH(arena, *images, (cw_image){name, header->data, CW_UNKNOWN_SIZE});
    }
    return CW_OK;
}

cw_image cw_image_wrap(cw_arena *arena, cw_image text, unsigned architecture)
{
    static const char padding[8];
    size_t padding_size = sizeof padding - (text.size % sizeof padding);
    entry_header header = {.kind = KIND_PTX,
                           .version = 0x101,
                           .header_size = sizeof header,
                           .payload_size = text.size + padding_size,
                           .architecture = architecture};
    container_header container = {.version = 1,
                                  .header_size = sizeof container,
                                  .entries_size = sizeof header + header.payload_size};
    memcpy(&container.magic, CONTAINER_MAGIC, sizeof container.magic);
    cw_text bytes = {.arena = arena};
    cw_text_append(&bytes, (const char *)&container, sizeof container);
    cw_text_append(&bytes, (const char *)&header, sizeof header);
    cw_text_append(&bytes, text.data, text.size);
    cw_text_append(&bytes, padding, padding_size);
    return (cw_image){text.name, bytes.data, bytes.length};
}
