/*
 * Defines a function of the driver API that is one of the runtime API, after a check. The number is
 * that of the parameters, whose types come last, and which the check knows as a, b, c and so on.
 */
#ifndef CW_API_DRIVER_FORWARD_H
#define CW_API_DRIVER_FORWARD_H

#include "api/driver/driver.h"

#define FORWARD(name, check, target, parameters, arguments) \
    CUresult name parameters                                \
    {                                                       \
        TRY(check);                                         \
        return target arguments;                            \
    }

#define FORWARD_0(name, check, target) FORWARD(name, check, target, (void), ())
#define FORWARD_1(name, check, target, A) FORWARD(name, check, target, (A a), (a))
#define FORWARD_2(name, check, target, A, B) FORWARD(name, check, target, (A a, B b), (a, b))
#define FORWARD_3(name, check, target, A, B, C) \
    FORWARD(name, check, target, (A a, B b, C c), (a, b, c))
#define FORWARD_4(name, check, target, A, B, C, D) \
    FORWARD(name, check, target, (A a, B b, C c, D d), (a, b, c, d))
#define FORWARD_5(name, check, target, A, B, C, D, E) \
    FORWARD(name, check, target, (A a, B b, C c, D d, E e), (a, b, c, d, e))
#define FORWARD_6(name, check, target, A, B, C, D, E, F) \
    FORWARD(name, check, target, (A a, B b, C c, D d, E e, F f), (a, b, c, d, e, f))
#define FORWARD_7(name, check, target, A, B, C, D, E, F, G) \
    FORWARD(name, check, target, (A a, B b, C c, D d, E e, F f, G g), (a, b, c, d, e, f, g))
#define FORWARD_8(name, check, target, A, B, C, D, E, F, G, H) \
    FORWARD(name, check, target, (A a, B b, C c, D d, E e, F f, G g, H h), (a, b, c, d, e, f, g, h))

#endif
