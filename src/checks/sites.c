#include "checks/sites.h"

#include <execinfo.h>
#include <link.h>
#include <unistd.h>

#include "base/file.h"

enum { MAX_CALLS = 32 };

/* The command turns these into lines, which would take too long here. */
struct cw_host_calls {
    uint32_t count;
    struct {
        const char *file;
        uintptr_t offset;
    } calls[MAX_CALLS];
};

static CW_ARRAY(cw_site) sites;

static cw_site_id add_site(cw_site site)
{
    if (!sites.count) {
        CW_CHECK_PUSH(sites, (cw_site){0});
    }
    CW_CHECK_PUSH(sites, site);
    return sites.count - 1;
}

const cw_site *cw_site_at(cw_site_id id)
{
    static const cw_site nowhere;
    return id ? &sites.items[id] : &nowhere;
}

static const char *action_of(const cw_instruction *instruction)
{
    if (!cw_is_access(instruction)) {
        return NULL;
    }
    bool is_load = instruction->op == CW_OP_LOAD;
    if (!is_load && instruction->op != CW_OP_STORE) {
        return "atomic update";
    }
    return is_load ? "read" : "write";
}

cw_site_id cw_site_in_kernel(const cw_instruction *instruction)
{
    cw_location location = instruction->location;
    location.file = cw_check_keep(location.file);
    return add_site((cw_site){
        .action = action_of(instruction),
        .size = cw_is_access(instruction) ? cw_access_size(instruction) : 0,
        .kernel = cw_check_keep(cw_kernel_of(instruction->block->function->program)->name),
        .location = location,
    });
}

static const char *own_path(void)
{
    char path[PATH_MAX];
    ssize_t length = readlink("/proc/self/exe", path, sizeof path);
    return cw_check_intern(path, (size_t)CW_MAX(length, 0));
}

typedef struct {
    void *const *addresses;
    struct cw_host_calls *found;
} search;

static int place_in_object(struct dl_phdr_info *object, size_t size, void *context)
{
    (void)size;
    const search *self = context;
    for (uint32_t i = 0; i < self->found->count; i++) {
        /* The address to return to may be on the next line. */
        uintptr_t offset = (uintptr_t)self->addresses[i] - 1 - object->dlpi_addr;
        for (uint32_t j = 0; j < object->dlpi_phnum; j++) {
            const ElfW(Phdr) *segment = &object->dlpi_phdr[j];
            if (segment->p_type == PT_LOAD && offset - segment->p_vaddr < segment->p_memsz) {
                self->found->calls[i].file =
                    *object->dlpi_name ? cw_check_keep(object->dlpi_name) : own_path();
                self->found->calls[i].offset = offset;
            }
        }
    }
    return 0;
}

cw_site_id cw_site_on_host(void)
{
    void *addresses[MAX_CALLS];
    int count = backtrace(addresses, MAX_CALLS);
    uint64_t *id = cw_check_value_of((void *)addresses, (size_t)count * sizeof *addresses);
    if (!*id) {
        struct cw_host_calls *found = cw_check_allocate(1, sizeof *found);
        found->count = (uint32_t)count;
        dl_iterate_phdr(place_in_object, &(search){addresses, found});
        *id = add_site((cw_site){.calls = found});
    }
    return (cw_site_id)*id;
}

cw_site_id cw_site_doing(cw_site_id id, const char *action)
{
    const uintptr_t key[] = {id, (uintptr_t)action};
    uint64_t *doing = cw_check_value_of(key, sizeof key);
    if (!*doing) {
        *doing = add_site((cw_site){.action = action, .calls = cw_site_at(id)->calls});
    }
    return (cw_site_id)*doing;
}

void cw_place_write(cw_entry *entry, const cw_place *place)
{
    const cw_site *site = cw_site_at(place->site);
    if (site->kernel) {
        cw_entry_text(entry, "file", site->location.file);
        cw_entry_number(entry, "line", site->location.line);
        cw_entry_text(entry, "kernel", site->kernel);
        cw_entry_triple(entry, "block", place->block.x, place->block.y, place->block.z);
        cw_entry_triple(entry, "thread", place->thread.x, place->thread.y, place->thread.z);
    }
    if (site->calls) {
        cw_entry_open(entry, "calls", '[');
        for (uint32_t i = 0; i < site->calls->count; i++) {
            cw_entry_open(entry, NULL, '{');
            cw_entry_text(entry, "file", site->calls->calls[i].file);
            cw_entry_number(entry, "offset", (int64_t)site->calls->calls[i].offset);
            cw_entry_close(entry, '}');
        }
        cw_entry_close(entry, ']');
    }
}
