/* The device is a guest in the program's process: its signals, floating-point mode and threads. */
#include <fenv.h>
#include <pthread.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#if defined(__x86_64__)
#include <xmmintrin.h>
#endif

#include "unit/cpu/fixture.h"

static uint32_t words[CW_TEST_WORDS];

static cw_status run_wild_store(void)
{
    cw_diagnostic diagnostic;
    uint32_t own_words[CW_TEST_WORDS] = {0};
    return cw_test_run_text(CW_TEST_KERNEL "store.global i64 64, %thread\nreturn",
                            cw_test_on_cpu(8, 32, own_words), &diagnostic);
}

static volatile char *locked_page;
static volatile sig_atomic_t host_faults;

static void unlock_page(int number, siginfo_t *info, void *context)
{
    (void)number, (void)context;
    if (info->si_addr != locked_page) {
        _exit(1);
    }
    host_faults++;
    mprotect(info->si_addr, 1, PROT_READ);
}

static cw_status touch_locked_page(const cw_service_request *request, uint64_t *result)
{
    (void)request;
    *result = (uint64_t)*locked_page;
    return CW_OK;
}

CW_TEST(the_hosts_handler_gets_its_own_faults_and_no_others)
{
    locked_page = mmap(NULL, 1, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    struct sigaction earlier;
    sigaction(SIGSEGV, &(struct sigaction){.sa_sigaction = unlock_page, .sa_flags = SA_SIGINFO},
              &earlier);
    assert_int_equal(run_wild_store(), CW_ILLEGAL_ADDRESS);
    assert_int_equal(host_faults, 0);

    cw_test_launch launch = cw_test_on_cpu(1, 1, words);
    launch.serve = touch_locked_page;
    cw_expect_run(CW_TEST_KERNEL "%memory = i64 service malloc, i64 8\nreturn", launch);
    assert_int_equal(host_faults, 1);

    struct sigaction afterwards;
    sigaction(SIGSEGV, &earlier, &afterwards);
    assert_true(afterwards.sa_sigaction == unlock_page);
    munmap((void *)locked_page, 1);
}

static void exit_with_seven(int number)
{
    (void)number;
    _exit(7);
}

/* Launches with no handler of the host's, then perhaps with one, and then faults in the host. */
static int status_of_host_fault(bool adds_handler)
{
    pid_t child = fork();
    if (child == 0) {
        (void)signal(SIGSEGV, SIG_DFL);
        (void)signal(SIGBUS, SIG_DFL);
        bool caught = run_wild_store() == CW_ILLEGAL_ADDRESS;
        if (adds_handler) {
            (void)signal(SIGSEGV, exit_with_seven);
        }
        if (caught && run_wild_store() == CW_ILLEGAL_ADDRESS) {
            *(volatile char *)mmap(NULL, 1, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0) = 1;
        }
        _exit(1);
    }
    int status;
    assert_int_equal(waitpid(child, &status, 0), child);
    return status;
}

/* It runs first, so that the child inherits no threads' state. */
CW_TEST(a_handler_that_stays_does_not_hide_the_hosts_faults)
{
    int status = status_of_host_fault(false);
    assert_true(WIFSIGNALED(status) && WTERMSIG(status) == SIGSEGV);
    status = status_of_host_fault(true);
    assert_true(WIFEXITED(status) && WEXITSTATUS(status) == 7);
}

/* The blocks of the calling thread wait for ever, so another has to fault, if there is another. */
CW_TEST(a_fault_on_a_worker_thread_ends_the_launch)
{
    cw_diagnostic diagnostic;
    const char *text = CW_TEST_KERNEL "%processor = i32 special processor\n"
                                      "%count = i32 special processor_count\n"
                                      "%needed = i32 min_u %count, i32 2\n"
                                      "%rank = i32 add %processor, i32 1\n"
                                      "%waits = i1 lt_u %rank, %needed\n"
                                      "branch %waits, wait, fault\n"
                                      "wait:\n"
                                      "%flag = i32 load.global.volatile %buffer\n"
                                      "%clear = i1 eq %flag, i32 0\n"
                                      "branch %clear, wait, end\n"
                                      "fault:\n"
                                      "store.global i64 64, %thread\n"
                                      "jump end\n"
                                      "end:\n"
                                      "return";
    memset(words, 0, sizeof words);
    assert_int_equal(cw_test_run_text(text, cw_test_on_cpu(1 << 20, 32, words), &diagnostic),
                     CW_ILLEGAL_ADDRESS);
    cw_expect_message(&diagnostic, "illegal address 0x40");
    assert_true(cw_test_multiplies(3, 100));
}

/* Rounding upwards, and where the processor can, flushing subnormals. */
static void choose_odd_mode(void)
{
    fesetround(FE_UPWARD);
#if defined(__x86_64__)
    _MM_SET_FLUSH_ZERO_MODE(_MM_FLUSH_ZERO_ON);
#endif
}

static bool is_in_odd_mode(void)
{
    volatile float one = 1;
    volatile float least_normal = 0x1p-126F;
    bool flushes = true;
#if defined(__x86_64__)
    flushes = least_normal / 2 == 0;
#endif
    return flushes && one + least_normal > 1;
}

CW_TEST(the_hosts_floating_point_mode_is_ignored_and_kept)
{
    enum { ONE = 0x3f800000, SUBNORMAL = 5 };
    const char *text = CW_TEST_KERNEL "%old = f32 load.global %cell\n"
                                      "%step = f32 bitcast i32 1\n"
                                      "%new = f32 fadd %old, %step\n"
                                      "store.global %cell, %new\n"
                                      "return";
    words[0] = ONE;
    words[1] = SUBNORMAL;
    choose_odd_mode();
    cw_expect_run(text, cw_test_on_cpu(1, 2, words));
    bool kept = is_in_odd_mode();
    cw_status status = run_wild_store();
    kept &= is_in_odd_mode();
    fesetenv(FE_DFL_ENV);
    assert_true(kept);
    assert_int_equal(status, CW_ILLEGAL_ADDRESS);
    assert_int_equal(words[0], ONE);
    assert_int_equal(words[1], SUBNORMAL + 1);
}

typedef struct {
    pthread_t thread;
    uint32_t factor;
    bool succeeded;
} launcher;

static void *launch_repeatedly(void *context)
{
    launcher *self = context;
    self->succeeded = true;
    for (int round = 0; round < 20; round++) {
        self->succeeded &= cw_test_multiplies(self->factor, 200);
        self->succeeded &= run_wild_store() == CW_ILLEGAL_ADDRESS;
    }
    return NULL;
}

CW_TEST(threads_compile_launch_and_fault_at_once)
{
    struct sigaction before;
    struct sigaction after;
    sigaction(SIGSEGV, NULL, &before);
    launcher launchers[] = {{.factor = 5}, {.factor = 5}, {.factor = 7}};
    for (size_t i = 0; i < CW_COUNT_OF(launchers); i++) {
        assert_int_equal(
            pthread_create(&launchers[i].thread, NULL, launch_repeatedly, &launchers[i]), 0);
    }
    bool succeeded = true;
    for (size_t i = 0; i < CW_COUNT_OF(launchers); i++) {
        pthread_join(launchers[i].thread, NULL);
        succeeded &= launchers[i].succeeded;
    }
    assert_true(succeeded);
    sigaction(SIGSEGV, NULL, &after);
    assert_true(after.sa_handler == before.sa_handler);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        SANDBOXED(a_handler_that_stays_does_not_hide_the_hosts_faults),
        SANDBOXED(the_hosts_handler_gets_its_own_faults_and_no_others),
        SANDBOXED(a_fault_on_a_worker_thread_ends_the_launch),
        SANDBOXED(the_hosts_floating_point_mode_is_ignored_and_kept),
        SANDBOXED(threads_compile_launch_and_fault_at_once),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
