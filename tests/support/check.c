#include "support/check.h"

#include <math.h>
#include <string.h>

void check_outcome(emo_status actual, const emo_error *error, emo_status expected,
                   const char *message_part, const char *file, int line) {
    if (actual == expected && strstr(error->message, message_part))
        return;
    print_error("status %d \"%s\"; expected status %d with \"%s\"\n", actual, error->message,
                expected, message_part);
    _fail(file, line);
}

void check_near(double actual, double expected, double tolerance, const char *file, int line) {
    if (fabs(actual - expected) <= tolerance)
        return;
    print_error("%.9g is not within %g of %.9g\n", actual, tolerance, expected);
    _fail(file, line);
}
