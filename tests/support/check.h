/* cmocka, and the assertions that the tests share. */
#pragma once

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "base/error.h"
#include "math/vector.h"

/* A failed assertion leaves the test by longjmp, which cmocka 1.1 does not tell the analyzer. */
#ifdef __clang_analyzer__
#include <stdlib.h>
#undef assert_true
#undef assert_non_null
#define assert_true(condition) ((condition) ? (void)0 : abort())
#define assert_non_null(pointer) assert_true(pointer)
#endif

#define assert_near(value, expected, tolerance)                                                    \
    check_between(#value, value, (expected) - (tolerance), (expected) + (tolerance), __FILE__,     \
                  __LINE__)
#define assert_between(value, low, high) check_between(#value, value, low, high, __FILE__, __LINE__)
#define assert_below(value, high) assert_between(value, -INFINITY, high)
#define assert_above(value, low) assert_between(value, low, INFINITY)
#define assert_vec3_near(value, expected, tolerance)                                               \
    assert_below(vec3_length(vec3_sub(value, expected)), tolerance)
#define assert_contains(text, part) check_contains(text, part, __FILE__, __LINE__)

/* For a call that fills in `error` when it fails: shows the message. */
#define assert_succeeds(call, error) check_succeeds(call, &(error), __FILE__, __LINE__)

void check_between(const char *name, double value, double low, double high, const char *file,
                   int line);
void check_contains(const char *text, const char *part, const char *file, int line);
void check_succeeds(bool succeeded, const struct error *error, const char *file, int line);
