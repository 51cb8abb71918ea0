#include "checks/regions.h"

#include <inttypes.h>
#include <stdlib.h>

#include "devices/host.h"

enum {
    LEAST_MARGIN = 1 << 10,
    GREATEST_MARGIN = 256 << 10,
    FARTHEST_STRAY = 1 << 20,
    NULL_PAGES = 1 << 24,
    /* Freed memory is not used again until this much more has been freed. */
    QUARANTINE_SIZE = 256 << 20,
    QUARANTINE_COUNT = 4096,
    RECENT_COUNT = 4,
};

static CW_ARRAY(cw_region *) regions; /* by address */
static cw_region *recent[RECENT_COUNT];
static unsigned recent_count;

static struct {
    cw_address_range ranges[QUARANTINE_COUNT];
    uint64_t first;
    uint64_t end;
    uint64_t size;
} quarantine;

static _Thread_local const cw_place *caller;

void cw_set_caller(const cw_place *place)
{
    caller = place;
}

cw_place cw_find_caller(void)
{
    if (caller) {
        return *caller;
    }
    return (cw_place){.site = cw_is_at_work() ? cw_site_of_work() : cw_site_on_host()};
}

/* The table */

static uint64_t end_of(const cw_region *region)
{
    return region->object.address + region->object.size;
}

/* The index of the first that ends after the address. */
static uint32_t search(uint64_t address)
{
    uint32_t low = 0;
    for (uint32_t high = regions.count; low < high;) {
        uint32_t middle = (low + high) / 2;
        if (end_of(regions.items[middle]) <= address) {
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    return low;
}

cw_region *cw_region_at(uint64_t address)
{
    for (unsigned i = 0; i < RECENT_COUNT; i++) {
        if (recent[i] && address - recent[i]->object.address < recent[i]->object.size) {
            return recent[i];
        }
    }
    uint32_t index = search(address);
    if (index == regions.count || regions.items[index]->object.address > address) {
        return NULL;
    }
    return recent[recent_count++ % RECENT_COUNT] = regions.items[index];
}

const cw_region *cw_region_near(uint64_t address)
{
    uint32_t index = search(address);
    const cw_region *above = index < regions.count ? regions.items[index] : NULL;
    const cw_region *below = index > 0 ? regions.items[index - 1] : NULL;
    uint64_t short_by = above ? CW_MAX(above->object.address, address) - address : UINT64_MAX;
    uint64_t over_by = below ? address - end_of(below) : UINT64_MAX;
    if (CW_MIN(short_by, over_by) >
        (cw_host_is_reserved(address) ? FARTHEST_STRAY : LEAST_MARGIN)) {
        return NULL;
    }
    /* An index is far more often too large than negative. */
    return short_by < CW_MIN(over_by, LEAST_MARGIN / 2) || over_by > FARTHEST_STRAY ? above : below;
}

const char *cw_describe_stray(uint64_t address)
{
    if (address < NULL_PAGES) {
        return ", through a null pointer";
    }
    if (cw_region_near(address)) {
        return "";
    }
    return cw_host_is_reserved(address) ? ", far from any allocation"
                                        : ", which is not the device's; is it a host pointer?";
}

static void drop_knowledge(cw_region *region)
{
    free(region->written);
    region->written = NULL;
    cw_history_clear(&region->history);
}

/* Returns where they were. */
static uint32_t erase_regions(uint64_t begin, uint64_t end)
{
    uint32_t first = search(begin);
    uint32_t last = first;
    for (; last < regions.count && regions.items[last]->object.address < end; last++) {
        drop_knowledge(regions.items[last]);
        free(regions.items[last]);
    }
    if (last > first) {
        memmove((void *)&regions.items[first], (void *)&regions.items[last],
                (regions.count - last) * sizeof(cw_region *));
        regions.count -= last - first;
        memset((void *)recent, 0, sizeof recent);
    }
    return first;
}

void cw_regions_trim(void)
{
    if (cw_history_footprint() > cw_host_memory_size() / 4) {
        CW_EACH (region, regions) {
            cw_history_clear(&(*region)->history);
        }
    }
}

/* Lives */

void cw_check_add_memory(const cw_check_memory *memory)
{
    cw_region *region = cw_check_allocate(1, sizeof *region);
    cw_check_lock();
    *region = (cw_region){
        .object = {memory->kind, cw_check_keep(memory->name), memory->address, memory->size,
                   .allocated = memory->name ? (cw_place){0} : cw_find_caller()},
        .is_live = true,
        .needs_free = memory->needs_free,
        .history = cw_history_create(memory->address, memory->size, false),
    };
    if (memory->starts_unwritten && cw_is_checked(CW_FINDS_UNINITIALISED)) {
        region->written = cw_check_allocate(cw_bitset_words(memory->size), sizeof(uint64_t));
    }
    uint32_t index = erase_regions(memory->address, end_of(region));
    CW_CHECK_PUSH(regions, NULL);
    memmove((void *)&regions.items[index + 1], (void *)&regions.items[index],
            (regions.count - 1 - index) * sizeof(cw_region *));
    regions.items[index] = region;
    cw_check_unlock();
}

static void report_leak(const cw_region *region)
{
    const cw_object *object = &region->object;
    if (region->is_live && region->needs_free &&
        cw_is_news(CW_FINDS_LEAK, object->allocated.site, 0)) {
        cw_report_finding(&(cw_finding){CW_FINDS_LEAK, object->allocated, .object = *object},
                          "%s of %" PRIu64 " byte%s is never freed", object->kind, object->size,
                          cw_plural(object->size));
    }
}

void cw_report_leaks(void)
{
    CW_EACH (region, regions) {
        report_leak(*region);
    }
}

/* A free in a stream must come after every use, as a write must. */
static void check_ordered_free(cw_region *region)
{
    cw_job job = cw_job_begin((cw_dim3){1, 1, 1}, (cw_dim3){1, 1, 1});
    if (!job.summary.follows_all && region->history.chunks) {
        cw_access access = cw_whole_access(&job, "free", CW_WRITES, &region->object);
        access.address = region->object.address;
        access.size = region->object.size;
        cw_history_add(&region->history, &access);
    }
}

void cw_check_remove_memory(uint64_t address, bool is_abandoned)
{
    cw_check_lock();
    cw_region *region = cw_region_at(address);
    if (region && region->is_live) {
        if (is_abandoned) {
            report_leak(region);
        } else if (cw_is_at_work() && !caller) {
            check_ordered_free(region);
        }
        region->is_live = false;
        region->object.freed = cw_find_caller();
        drop_knowledge(region);
        /* The program may use its own memory again for anything. */
        if (!cw_host_is_reserved(address)) {
            erase_regions(address, address + 1);
        }
    }
    cw_check_unlock();
}

void cw_check_refused_free(uint64_t address, const char *kind)
{
    cw_check_lock();
    const cw_region *region = cw_region_at(address);
    cw_finding finding = {CW_FINDS_BAD_FREE, cw_find_caller(), .address = address};
    if (cw_is_news(finding.kind, finding.place.site, 0)) {
        finding.object = region ? region->object : finding.object;
        if (!region) {
            cw_report_finding(&finding, "free of 0x%" PRIx64 ", which is no %s", address, kind);
        } else if (address != region->object.address) {
            cw_report_finding(&finding, "free of a pointer into the middle of an allocation");
        } else if (!region->is_live || strcmp(kind, region->object.kind) == 0) {
            cw_report_finding(&finding, "free of memory that is already freed");
        } else {
            cw_report_finding(&finding, "free of a %s, by the call for a %s", region->object.kind,
                              kind);
        }
    }
    cw_check_unlock();
}

/* Storage */

static uint64_t margin_for(uint64_t size)
{
    return cw_align_up(CW_MIN(size, GREATEST_MARGIN - 1) + 1, LEAST_MARGIN);
}

static void shrink_quarantine(uint64_t size, uint64_t count)
{
    while (quarantine.size > size || quarantine.end - quarantine.first > count) {
        cw_address_range range = quarantine.ranges[quarantine.first++ % QUARANTINE_COUNT];
        quarantine.size -= range.end - range.begin;
        erase_regions(range.begin, range.end);
        cw_host_release(range.begin, range.end - range.begin);
    }
}

cw_status cw_allocate_with_margins(size_t size, uint64_t *address, cw_diagnostic *diagnostic)
{
    size_t whole = size > INT64_MAX ? size : size + (2 * margin_for(size));
    if (cw_host_allocate(whole, address, diagnostic) != CW_OK) {
        cw_check_lock();
        shrink_quarantine(0, 0);
        cw_check_unlock();
        CW_TRY(cw_host_allocate(whole, address, diagnostic));
    }
    *address += margin_for(size);
    return CW_OK;
}

void cw_quarantine(uint64_t address, size_t size)
{
    cw_address_range range = {address - margin_for(size), address + size + margin_for(size)};
    cw_check_lock();
    shrink_quarantine(QUARANTINE_SIZE, QUARANTINE_COUNT - 1);
    quarantine.ranges[quarantine.end++ % QUARANTINE_COUNT] = range;
    quarantine.size += range.end - range.begin;
    cw_check_unlock();
}
