/* What the runtime API does, and the driver's copy of this front end does not. */
#include "api/cudart/cudart.h"

int cw_front_end_fail(int error)
{
    cw_remember_error((cw_error)error);
    return error;
}

__attribute__((constructor)) static void answer_kernels(void)
{
    cw_device_calls_answer_with(cw_cudart_answer_kernel);
}
