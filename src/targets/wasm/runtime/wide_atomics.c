/* WebAssembly has no indivisible access of 16 bytes, so LLVM calls these. */
#include <stdatomic.h>

typedef unsigned __int128 wide;

wide cw_wasm_load_wide(const wide *place, int order) __asm__("__atomic_load_16");
void cw_wasm_store_wide(wide *place, wide value, int order) __asm__("__atomic_store_16");

/* A kernel's threads share its data, and one kernel runs at a time. */
static atomic_flag is_locked = ATOMIC_FLAG_INIT;

static void lock(void)
{
    while (atomic_flag_test_and_set(&is_locked)) {
    }
}

/* A bad address must trap before the lock is taken. */
static void touch(const wide *place)
{
    (void)*(const volatile char *)place;
}

wide cw_wasm_load_wide(const wide *place, int order)
{
    (void)order;
    touch(place);
    lock();
    wide value = *place;
    atomic_flag_clear(&is_locked);
    return value;
}

void cw_wasm_store_wide(wide *place, wide value, int order)
{
    (void)order;
    touch(place);
    lock();
    *place = value;
    atomic_flag_clear(&is_locked);
}
