/* cmocka, and assertions that show the diagnostic when they fail. */
#ifndef CW_TESTS_UNIT_SUPPORT_EXPECT_H
#define CW_TESTS_UNIT_SUPPORT_EXPECT_H

/* cmocka.h needs these first. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>
#include <string.h>

#include "unit/support/run.h"

#define CW_TEST(name) static void name(void **state __attribute__((unused)))

static inline void cw_expect_ok(cw_status status, const cw_diagnostic *diagnostic)
{
    if (status != CW_OK) {
        cw_diagnostic_print(diagnostic, stderr);
        fail();
    }
}

static inline void cw_expect_message(const cw_diagnostic *diagnostic, const char *part)
{
    if (!strstr(diagnostic->message, part)) {
        fail_msg("\"%s\" lacks \"%s\"", diagnostic->message, part);
    }
}

static inline void cw_expect_run(const char *text, cw_test_launch launch)
{
    cw_diagnostic diagnostic;
    cw_expect_ok(cw_test_run_text(text, launch, &diagnostic), &diagnostic);
}

#endif
