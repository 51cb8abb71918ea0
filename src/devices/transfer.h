/* Copies and fills, of one to three dimensions. */
#ifndef CW_DEVICES_TRANSFER_H
#define CW_DEVICES_TRANSFER_H

#include <stdint.h>

typedef struct {
    uint64_t width;
    uint64_t height;
    uint64_t depth;
} cw_extent;

/* Bytes in rows and slices. */
typedef struct {
    uint64_t address;
    uint64_t row_pitch;
    uint64_t slice_pitch;
} cw_layout;

typedef struct {
    cw_layout target;
    cw_layout source; /* address 0 for a fill */
    cw_extent extent;
    uint32_t pattern; /* of a fill, repeated to four bytes */
} cw_transfer;

/* Rows are counted through all the slices. */
static inline uint64_t cw_row_address(cw_layout layout, cw_extent extent, uint64_t row)
{
    return layout.address + (row / extent.height * layout.slice_pitch) +
           (row % extent.height * layout.row_pitch);
}

/* With no source, it writes zeros. */
static inline cw_transfer cw_plain_copy(uint64_t target, uint64_t source, uint64_t size)
{
    return (cw_transfer){
        .target.address = target, .source.address = source, .extent = {size, 1, 1}};
}

#endif
