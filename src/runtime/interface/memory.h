/* Allocations, pools, managed and virtual memory. Include runtime/runtime.h. */
#ifndef CW_RUNTIME_INTERFACE_MEMORY_H
#define CW_RUNTIME_INTERFACE_MEMORY_H

typedef enum {
    CW_MEMORY_DEVICE,
    CW_MEMORY_MANAGED,
    CW_MEMORY_PINNED,
    CW_MEMORY_REGISTERED, /* the program's own */
    CW_MEMORY_HEAP,       /* from a kernel's malloc */
    CW_MEMORY_MAPPED,     /* by the virtual memory calls */
    CW_MEMORY_GRAPH,      /* of an allocation node */
    /* The program does not know these as memory. */
    CW_MEMORY_ARRAY,
    CW_MEMORY_TEXTURE, /* the descriptor of a texture or a surface */
    CW_MEMORY_CONDITION,
    CW_MEMORY_SCRATCH,
} cw_memory_kind;

typedef uint64_t cw_pool;

/* A bit for each device. */
typedef struct {
    uint16_t readers;
    uint16_t writers;
} cw_memory_access;

typedef struct {
    uint64_t address;
    uint64_t size;
    cw_memory_kind kind;
    bool is_variable;
    const char *name; /* of a variable */
    unsigned flags;   /* the front end's */
    int device;
    cw_context *context; /* NULL if it outlives them all */
    cw_pool pool;
    cw_memory_access access; /* of mapped and graph memory */
    uint64_t id;
    uint64_t device_offset; /* what a kernel must add; only registered memory on a GPU has one */
    void *attachment;       /* what its kind needs besides; from malloc, and freed with it */
} cw_allocation;

/* The host may follow it unless it is in a GPU's own memory; see memory/storage.h. */
static inline void *cw_pointer_to(uint64_t address)
{
    return (void *)(uintptr_t)address;
}

/* No bytes give address 0. */
cw_error cw_memory_allocate(cw_memory_kind kind, uint64_t size, unsigned flags, uint64_t *address);
cw_error cw_memory_register(uint64_t address, uint64_t size, unsigned flags);
/* Waits for all work first. CW_MEMORY_DEVICE covers managed and graph memory too. */
cw_error cw_memory_free(cw_memory_kind kind, uint64_t address);
cw_error cw_memory_free_in_stream(uint64_t address, cw_stream stream);
bool cw_memory_find(uint64_t address, cw_allocation *allocation);
/* Returns the error, for which one side of a copy or a fill is to blame. The checker hears of it.
 */
cw_error cw_refuse_transfer(cw_error error, uint64_t address, uint64_t size, bool is_written);

/* Pools. They keep accounts, and leave the reuse of memory to the device's allocator. */

/* They have CUDA's numbers. */
typedef enum {
    CW_POOL_FOLLOWS_EVENTS = 1,
    CW_POOL_REUSES_WHEN_DONE,
    CW_POOL_ADDS_DEPENDENCIES,
    CW_POOL_RELEASE_THRESHOLD,
    CW_POOL_RESERVED,
    CW_POOL_MOST_RESERVED,
    CW_POOL_USED,
    CW_POOL_MOST_USED,
    CW_POOL_ATTRIBUTE_COUNT
} cw_pool_attribute;

typedef struct {
    int device;
    cw_memory_kind kind;
    uint64_t max_size; /* 0 for no limit */
    cw_memory_access access;
    uint64_t attributes[CW_POOL_ATTRIBUTE_COUNT];
} cw_pool_description;

cw_error cw_pool_create(int device, cw_memory_kind kind, uint64_t max_size, cw_pool *pool);
/* Its allocations last until they are freed. */
cw_error cw_pool_destroy(cw_pool pool);
cw_error cw_pool_default(int device, cw_pool *pool);
cw_error cw_pool_current(int device, cw_pool *pool);
cw_error cw_pool_make_current(int device, cw_pool pool);
cw_error cw_pool_describe(cw_pool pool, cw_pool_description *description);
cw_error cw_pool_set(cw_pool pool, cw_pool_attribute attribute, uint64_t value);
cw_error cw_pool_set_access(cw_pool pool, cw_memory_access access);
cw_error cw_pool_trim(cw_pool pool, uint64_t kept_size);
/* Pool 0 is the current one of the stream's device. */
cw_error cw_pool_allocate(cw_pool pool, uint64_t size, cw_stream stream, uint64_t *address);

/* Managed memory never moves, but a program can read back what it asked for, page by page. */

enum { CW_HOST_LOCATION = -1, CW_NO_LOCATION = -2 };

typedef struct {
    bool is_read_mostly;
    int preferred; /* a device or one of the two locations above */
    int prefetched;
    uint32_t accessors; /* bit 0 is the host, and the devices follow */
} cw_advice;

typedef enum {
    CW_ADVISE_READ_MOSTLY = 1, /* up to CW_ADVISE_NOT_ACCESSED_BY, with CUDA's numbers */
    CW_ADVISE_NOT_READ_MOSTLY,
    CW_ADVISE_PREFERRED,
    CW_ADVISE_NONE_PREFERRED,
    CW_ADVISE_ACCESSED_BY,
    CW_ADVISE_NOT_ACCESSED_BY,
    CW_ADVISE_PREFETCHED,
} cw_advice_change;

/* Checks that the range lies in one piece of managed memory. */
cw_error cw_managed_check(uint64_t address, uint64_t size);
cw_error cw_managed_advise(uint64_t address, uint64_t size, cw_advice_change change, int location);
/* What all the range's pages have in common. */
cw_error cw_managed_read_advice(uint64_t address, uint64_t size, cw_advice *advice);

/* Virtual memory: a program reserves addresses, and maps backing memory there. */

enum { CW_MAPPING_GRANULE = 2 << 20 };

typedef uint64_t cw_backing;

typedef struct {
    int device; /* or CW_HOST_LOCATION */
    bool is_shareable;
} cw_backing_options;

/* `hint` may be 0. */
cw_error cw_virtual_reserve(uint64_t size, uint64_t alignment, uint64_t hint, uint64_t *address);
cw_error cw_virtual_free(uint64_t address, uint64_t size);
cw_error cw_virtual_map(uint64_t address, uint64_t size, cw_backing backing);
/* These two take a run of whole mappings. The second changes the bits of `devices`. */
cw_error cw_virtual_unmap(uint64_t address, uint64_t size);
cw_error cw_virtual_set_access(uint64_t address, uint64_t size, uint16_t devices,
                               cw_memory_access access);

cw_error cw_backing_create(uint64_t size, cw_backing_options options, cw_backing *backing);
/* The memory lasts until it is also unmapped everywhere. */
cw_error cw_backing_release(cw_backing backing);
cw_error cw_backing_retain_at(uint64_t address, cw_backing *backing);
cw_error cw_backing_describe(cw_backing backing, cw_backing_options *options);
/* Another process can import the descriptor. The caller closes it. */
cw_error cw_backing_export(cw_backing backing, int *descriptor);
cw_error cw_backing_import(int descriptor, cw_backing *backing);

#endif
