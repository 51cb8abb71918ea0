#include "base/journal.h"
#include "profiling/profiling.h"

void cw_record_span(const cw_span *span)
{
    cw_entry entry;
    cw_entry_begin(&entry, span->event);
    cw_entry_text(&entry, "kernel", span->kernel);
    cw_entry_number(&entry, "stream", (int64_t)span->stream);
    cw_entry_number(&entry, "start", (int64_t)span->start);
    cw_entry_number(&entry, "duration", (int64_t)span->duration);
    if (span->launch) {
        cw_dim3 grid = span->launch->grid;
        cw_dim3 block = span->launch->block;
        cw_entry_triple(&entry, "grid", grid.x, grid.y, grid.z);
        cw_entry_triple(&entry, "block", block.x, block.y, block.z);
    } else if (!span->kernel) {
        cw_entry_number(&entry, "bytes", (int64_t)span->bytes);
    }
    cw_entry_write(&entry);
}
