/* What graphs, executables and pending launches keep alive together. Needs the scheduler's lock. */
#ifndef CW_RUNTIME_GRAPHS_RESOURCES_H
#define CW_RUNTIME_GRAPHS_RESOURCES_H

#include "runtime/lists.h"
#include "runtime/runtime.h"

typedef enum { CW_RESOURCE_OBJECT, CW_RESOURCE_MEMORY, CW_RESOURCE_CONDITION } cw_resource_kind;

typedef struct {
    cw_resource_kind kind;
    uint64_t holds;
    uint64_t handle; /* of an object; else the address */
    union {
        struct {
            void (*destroy)(void *data);
            void *data;
            cw_context *context;
            uint64_t program_holds;
        } object;
        /* It lives, with a hold of its own, from the launch that allocates it until it is freed. */
        struct {
            uint64_t size;
            int device;
            bool is_live;
            bool will_be_live; /* while a launch is being checked */
            bool is_counted;
            bool is_freed_by_owner;
        } memory;
        struct {
            uint32_t value;
            bool is_reset;
            bool is_taken; /* by a node */
        } condition;
    };
} cw_resource;

typedef struct {
    cw_resource *resource;
    uint64_t count;
} cw_hold;

typedef CW_ARRAY(cw_hold) cw_hold_list;

cw_hold *cw_holds_find(const cw_hold_list *holds, const cw_resource *resource);
cw_error cw_holds_add(cw_hold_list *holds, cw_resource *resource, uint64_t count);
cw_error cw_holds_add_all(cw_hold_list *holds, const cw_hold_list *others);
void cw_holds_release(cw_hold_list *holds);

/* Both give the new resource to `holds`. */
cw_error cw_resource_create_memory(cw_hold_list *holds, cw_allocation allocation,
                                   cw_resource **resource);
cw_error cw_resource_create_condition(cw_hold_list *holds, uint32_t value, bool is_reset,
                                      uint64_t *handle);
/* For CW_MEMORY_GRAPH or CW_MEMORY_CONDITION. Gives NULL if there is none. */
cw_resource *cw_resource_at(cw_memory_kind kind, uint64_t address);
void cw_resource_set_live(cw_resource *memory, bool is_live);

/* This one takes the lock itself. */
cw_error cw_graph_memory_free(uint64_t address, cw_stream stream);

#endif
