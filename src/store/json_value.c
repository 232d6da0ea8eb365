#include "store/json_value.h"

#include <glib.h>
#include <math.h>
#include <string.h>

json_t *json_at(const json_t *value, const char *path) {
    while (value && *path) {
        const size_t length = strcspn(path, ".");
        if (json_is_array(value))
            value = g_ascii_isdigit(*path) ? json_array_get(value, strtoul(path, NULL, 10)) : NULL;
        else
            value = json_object_getn(value, path, length);
        path += length + (path[length] == '.');
    }
    return (json_t *)value;
}

double number_at(const json_t *value, const char *path) {
    const json_t *found = json_at(value, path);
    return json_is_number(found) ? json_number_value(found) : NAN;
}

const char *json_text_or(const json_t *object, const char *name, const char *otherwise) {
    const char *text = json_string_value(json_object_get(object, name));
    return text ? text : otherwise;
}

bool member_is(const json_t *object, const char *name, const char *text) {
    return g_strcmp0(json_string_value(json_object_get(object, name)), text) == 0;
}

char *json_join(const json_t *strings, size_t most, const char *separator) {
    GString *joined = g_string_new(NULL);
    for (size_t i = 0; i < most && json_is_string(json_array_get(strings, i)); i++)
        g_string_append_printf(joined, "%s%s", i ? separator : "",
                               json_string_value(json_array_get(strings, i)));
    return g_string_free(joined, false);
}

json_t *json_strings(char *const *strings, size_t count) {
    json_t *list = json_array();
    for (size_t i = 0; i < count; i++)
        json_array_append_new(list, json_string(strings[i]));
    return list;
}

json_t *json_float(double value) {
    char digits[G_ASCII_DTOSTR_BUF_SIZE];
    g_ascii_formatd(digits, sizeof digits, "%.7g", value);
    return isfinite(value) ? json_real(g_ascii_strtod(digits, NULL)) : json_null();
}

void set_number(json_t *object, const char *name, double value) {
    json_object_set_new(object, name, json_float(value));
}
