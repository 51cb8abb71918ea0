/* How many lanes a kernel is compiled for. */
#include "targets/simd/prepare.h"

/* From this many instructions on, 32 lanes spill and take LLVM several times as long as 8. */
enum { LARGE_KERNEL = 2500 };

/* Whether the lanes of a warp exchange values, openly or by relying on lockstep. */
static bool is_cooperative(const cw_instruction *instruction)
{
    return cw_op_is(instruction->op, CW_WARP_WIDE) || instruction->op == CW_OP_ACTIVE_LANES ||
           instruction->attributes.order == CW_ORDER_VOLATILE;
}

unsigned cw_choose_width(const cw_function *function, cw_stack_layout stack)
{
    uint32_t size = 0;
    CW_EACH (block, function->blocks) {
        CW_EACH_INSTRUCTION (instruction, *block) {
            if (is_cooperative(instruction)) {
                return CW_WARP_SIZE;
            }
            size++;
        }
    }
    /* Lanes at different depths of a recursion have nothing in common. */
    if (stack.has_call_stack) {
        return 1;
    }
    return size >= LARGE_KERNEL ? CW_MIN_SEGMENT : CW_WARP_SIZE;
}
