/* Members that a result must have, by paths such as "labels.joy.f1". Only a header, since the
 * numeric core's tests are built without Jansson. */
#ifndef EMO_TESTS_SUPPORT_RESULT_H
#define EMO_TESTS_SUPPORT_RESULT_H

#include "store/json_value.h"
#include "support/check.h"

static inline const json_t *member(const json_t *value, const char *path) {
    const json_t *found = json_at(value, path);
    if (!found)
        fail_msg("the result has no %s", path);
    return found;
}

static inline double number(const json_t *value, const char *path) {
    assert_true(json_is_number(member(value, path)));
    return number_at(value, path);
}

#define assert_text(value, path, expected)                                                         \
    assert_string_equal(json_string_value(member((value), (path))), (expected))

#endif
