/* How a tool follows what the interpreter does. Any hook may be NULL. */
#ifndef CW_DEVICES_VM_OBSERVER_H
#define CW_DEVICES_VM_OBSERVER_H

#include "devices/vm/machine.h"

/* A hook that takes a thread comes before its current step has any effect. */
struct cw_vm_observer {
    bool is_serial; /* a launch runs on the calling thread alone */

    /* A block's `notes` are the observer's. They start as NULL, and stay when it is reused. */
    void (*start_block)(cw_vm_block *block);
    void (*destroy_block)(cw_vm_block *block);
    void (*end_turn)(void);

    /* The local memory from `old_top` on is new. It holds the function's frame, if there is one. */
    void (*grow_stack)(cw_vm_thread *thread, uint32_t old_top, const cw_function *function);
    /*
     * Takes a generic address, and the fault that the access would be, or CW_OK. Gives the memory
     * to use, or NULL after cw_vm_fault().
     */
    void *(*access)(cw_vm_thread *thread, uint64_t address, cw_status verdict);
    /* Goes with `access`, and may stand in for it if it has no objection to a weak read of a word.
     */
    bool (*allows_read)(cw_vm_thread *thread, const cw_vm_step *step, uint64_t address);
    void (*fence)(cw_vm_thread *thread);
    /* Comes before every step of a thread whose `is_traced` it has set. */
    void (*trace)(cw_vm_thread *thread);
    void (*retire)(cw_vm_thread *thread);
    void (*fail)(const cw_vm_thread *thread, cw_status status, const char *problem);

    /* The lanes go on together, and are at the step that they gathered for. */
    void (*gather)(cw_vm_warp *warp, uint32_t lanes);
    /* The lanes are about to complete a warp-wide operation. */
    void (*meet)(cw_vm_warp *warp, uint32_t peers);
    /* All the warp's live lanes are at the barrier. */
    void (*arrive)(cw_vm_warp *warp, uint32_t barrier);
    void (*open)(cw_vm_block *block, uint32_t barrier);
};

/*
 * The device's `load`, for a tool whose kernels are `size` bytes that start with a cw_vm_code.
 * `prepare` is guarded, and must decode it. The device's own `unload` frees it.
 */
cw_status cw_vm_load_with(cw_status (*prepare)(void *kernel, cw_diagnostic *diagnostic),
                          size_t size, const cw_program *program, cw_device_kernel **kernel,
                          cw_diagnostic *diagnostic);

#define CW_VM_TELL(grid, hook, ...)                       \
    do {                                                  \
        if ((grid)->observer && (grid)->observer->hook) { \
            (grid)->observer->hook(__VA_ARGS__);          \
        }                                                 \
    } while (0)

#endif
