/* Copies and fills. */
#include <inttypes.h>

#include "checks/regions.h"
#include "checks/written.h"

/* One side of a row. */
typedef struct {
    cw_region *region; /* NULL for the host's own memory */
    uint64_t address;
} side;

static void report_side(cw_check_kind kind, uint64_t address, uint64_t size, const char *what,
                        const char *problem)
{
    cw_finding finding = {kind, cw_find_caller(), .address = address, .size = size};
    if (cw_is_news(kind, finding.place.site, 0)) {
        const cw_region *region = cw_region_near(address);
        finding.object = region ? region->object : finding.object;
        cw_report_finding(&finding, "%s of %" PRIu64 " byte%s %s", what, size, cw_plural(size),
                          problem);
    }
}

void cw_check_refused_transfer(uint64_t address, uint64_t size, bool is_written)
{
    cw_check_lock();
    const char *what = is_written ? "the target of a copy or memset" : "the source of a copy";
    const cw_region *region = cw_region_near(address);
    if (!address) {
        report_side(CW_FINDS_BAD_COPY, address, size, what, "is a null pointer");
    } else if (!region) {
        report_side(CW_FINDS_BAD_COPY, address, size, what,
                    "is not device memory, or has a bad pitch; is the direction right?");
    } else if (!region->is_live) {
        report_side(CW_FINDS_AFTER_FREE, address, size, what, "has been freed");
    } else {
        report_side(CW_FINDS_BAD_COPY, address, size, what, "does not fit its allocation or pitch");
    }
    cw_check_unlock();
}

static side touch(cw_job *job, uint64_t address, uint64_t size, const char *action, unsigned manner)
{
    cw_region *region = address ? cw_region_at(address) : NULL;
    if (region && !region->is_live) {
        report_side(CW_FINDS_AFTER_FREE, address, size, action, "runs after its memory is freed");
        region = NULL;
    }
    if (region && cw_is_checked(CW_FINDS_RACE)) {
        cw_access access = cw_whole_access(job, action, manner, &region->object);
        access.address = address;
        access.size = CW_MIN(size, region->object.address + region->object.size - address);
        cw_history_add(&region->history, &access);
    }
    return (side){region, address};
}

static bool is_tracked(side row)
{
    return row.region && row.region->written;
}

/* Returns whether any of the source is written. */
static bool carry_written(side target, side source, uint64_t size)
{
    bool is_any_written = !is_tracked(source);
    for (uint64_t done = 0; done < size && (is_tracked(target) || !is_any_written); done += 64) {
        unsigned count = (unsigned)CW_MIN(size - done, 64);
        uint64_t bits = cw_low_bits(count);
        if (is_tracked(source)) {
            bits = cw_get_bits(source.region->written,
                               source.address - source.region->object.address + done, count);
        }
        if (is_tracked(target)) {
            cw_put_bits(target.region->written,
                        target.address - target.region->object.address + done, count, bits);
        }
        is_any_written |= bits != 0;
    }
    return is_any_written;
}

static bool overlaps_itself(const cw_transfer *transfer)
{
    uint64_t apart = CW_MAX(transfer->target.address, transfer->source.address) -
                     CW_MIN(transfer->target.address, transfer->source.address);
    return transfer->source.address && apart && apart < transfer->extent.width;
}

/* Programs often copy back a buffer that they have only partly filled, so that alone is no fault.
 */
void cw_check_transfer(const cw_transfer *transfer)
{
    cw_check_lock();
    cw_regions_trim();
    cw_job job = cw_job_begin((cw_dim3){1, 1, 1}, (cw_dim3){1, 1, 1});
    cw_extent extent = transfer->extent;
    bool is_fill = !transfer->source.address;
    bool is_any_written = false;
    side target = {0};
    for (uint64_t row = 0; row < extent.height * extent.depth; row++) {
        side source = touch(&job, is_fill ? 0 : cw_row_address(transfer->source, extent, row),
                            extent.width, "copy", 0);
        target = touch(&job, cw_row_address(transfer->target, extent, row), extent.width,
                       is_fill ? "memset" : "copy", CW_WRITES);
        is_any_written |= carry_written(target, source, extent.width);
    }
    uint64_t size = extent.width * extent.height * extent.depth;
    if (size && !is_any_written && !is_tracked(target)) {
        report_side(CW_FINDS_UNINITIALISED, transfer->source.address, size, "copy",
                    "from memory that nothing has written");
    }
    if (overlaps_itself(transfer)) {
        report_side(CW_FINDS_BAD_COPY, transfer->target.address, size, "copy",
                    "overlaps its own source");
    }
    cw_check_unlock();
}

void cw_check_routine_access(const char *routine, cw_layout layout, cw_extent extent,
                             bool is_written)
{
    cw_check_lock();
    cw_job job = cw_job_begin((cw_dim3){1, 1, 1}, (cw_dim3){1, 1, 1});
    for (uint64_t row = 0; row < extent.height; row++) {
        side target = touch(&job, cw_row_address(layout, extent, row), extent.width, routine,
                            is_written ? CW_WRITES : 0);
        if (is_written) {
            carry_written(target, (side){0}, extent.width);
        }
    }
    cw_check_unlock();
}
