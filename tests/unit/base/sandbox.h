/* Runs a test in an empty current folder of its own, which TMPDIR and the cache point into too. */
#ifndef CW_TESTS_BASE_SANDBOX_H
#define CW_TESTS_BASE_SANDBOX_H

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "base/file.h"

int enter_sandbox(void **state);
int leave_sandbox(void **state);
#define SANDBOXED(test) cmocka_unit_test_setup_teardown(test, enter_sandbox, leave_sandbox)

extern cw_diagnostic last_failure;

void write_text(const char *path, const char *text, mode_t mode);
void assert_file_holds(const char *path, const char *text);
int count_entries(const char *folder);

#endif
