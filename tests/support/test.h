/* What every test program needs: cmocka, seeded numbers and checks on errors. */
#ifndef WEFT_TESTS_TEST_H
#define WEFT_TESTS_TEST_H

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include <weft/error.h>

#include <stdlib.h>
#include <string.h>

#define TEST(name) static void name(void **state __attribute__((unused)))

/* cmocka's failures do not return, but its header does not say so. */
#define FAIL(...) (print_error("ERROR: " __VA_ARGS__), print_error("\n"), _fail(__FILE__, __LINE__), abort())
#define REQUIRE(condition) ((condition) ? (void)0 : FAIL("%s", #condition))
#define SKIP(...) (print_message("skipped: " __VA_ARGS__), print_message("\n"), skip(), abort())

/* These read a weft_error named `error` in the caller's scope. */
#define ASSERT_OK(call) ((call) == WEFT_OK ? (void)0 : FAIL("%s: %s", #call, error.message))
#define ASSERT_MADE(pointer) ((pointer) ? (void)0 : FAIL("%s: %s", #pointer, error.message))
#define ASSERT_ERROR(expected_code, words)                                                                             \
    (error.code == (expected_code) && strstr(error.message, words)                                                     \
         ? (void)0                                                                                                     \
         : FAIL("expected %s with \"%s\", got %d: %s", #expected_code, words, (int)error.code, error.message))
#define ASSERT_FAILS(call, expected_code, words)                                                                       \
    ((call) == (expected_code) ? ASSERT_ERROR(expected_code, words) : FAIL("%s is not %s", #call, #expected_code))

typedef struct test_random {
    uint64_t state;
} test_random;

uint64_t random_bits(test_random *random);
/* Both ends are included. */
int64_t random_between(test_random *random, int64_t low, int64_t high);
/* Uniform in [-1, 1). */
float random_float(test_random *random);

#endif
