/* cmocka, and the assertions that all tests share. */
#ifndef EMO_TESTS_CHECK_H
#define EMO_TESTS_CHECK_H

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "base/error.h"

/* `call` passes `&error`, which these two macros declare. */
#define assert_ok(call)                                                                            \
    do {                                                                                           \
        emo_error error = {0};                                                                     \
        check_outcome((call), &error, EMO_OK, "", __FILE__, __LINE__);                             \
    } while (0)

#define assert_fails(call, status, message_part)                                                   \
    do {                                                                                           \
        emo_error error = {0};                                                                     \
        check_outcome((call), &error, (status), (message_part), __FILE__, __LINE__);               \
    } while (0)

/* Unlike cmocka's float assertion, this one fails on NaN. */
#define assert_near(actual, expected, tolerance)                                                   \
    check_near((actual), (expected), (tolerance), __FILE__, __LINE__)

void check_outcome(emo_status actual, const emo_error *error, emo_status expected,
                   const char *message_part, const char *file, int line);
void check_near(double actual, double expected, double tolerance, const char *file, int line);

#endif
