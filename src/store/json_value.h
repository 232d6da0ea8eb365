/* Reading and making the JSON values of results and stored files. Every reader takes NULL, or a
 * value of another type, for one without members. */
#ifndef EMO_STORE_JSON_VALUE_H
#define EMO_STORE_JSON_VALUE_H

#include <jansson.h>
#include <stdbool.h>

/* The member at a path such as "topics.0.name", or NULL. "" is the value itself. */
json_t *json_at(const json_t *value, const char *path);

/* NaN unless it is a number. */
double number_at(const json_t *value, const char *path);

/* The member's string, or `otherwise` if it is none. */
const char *json_text_or(const json_t *object, const char *name, const char *otherwise);

bool member_is(const json_t *object, const char *name, const char *text);

static inline bool member_is_number(const json_t *object, const char *name) {
    return json_is_number(json_object_get(object, name));
}

/* The member `name`, or 0 if it is not an integer. */
static inline size_t member_count(const json_t *object, const char *name) {
    return (size_t)json_integer_value(json_object_get(object, name));
}

/* The first `most` strings of an array, joined. For g_free. */
char *json_join(const json_t *strings, size_t most, const char *separator);

/* A new array. */
json_t *json_strings(char *const *strings, size_t count);

/* A new number with only a float's digits (2e-5, not 1.99999995e-5); null unless it is finite. */
json_t *json_float(double value);

/* Sets a member to json_float(value). */
void set_number(json_t *object, const char *name, double value);

#endif
