#include "report/format.h"

#include <math.h>

numeral format_decimal(double value, int decimals) {
    numeral out;
    const char format[] = {'%', '.', (char)('0' + decimals), 'f', '\0'};
    /* Halves round upward as in the page's script, and nothing rounds to -0. */
    const double scale = pow(10, decimals);
    g_ascii_formatd(out.text, sizeof out.text, format, floor(value * scale + 0.5) / scale);
    return out;
}

numeral format_points(const json_t *object, const char *name) {
    if (!member_is_number(object, name))
        return (numeral){"n/a"};
    return format_decimal(json_number_value(json_object_get(object, name)), 1);
}

numeral format_count(size_t count) {
    numeral out = {""};
    char digits[24];
    const int length = g_snprintf(digits, sizeof digits, "%zu", count);
    char *end = out.text;
    for (int i = 0; i < length; i++) {
        if (i > 0 && (length - i) % 3 == 0)
            *end++ = ',';
        *end++ = digits[i];
    }
    return out;
}

char *format_counted(size_t count, const char *noun) {
    return g_strdup_printf("%s %s%s", format_count(count).text, noun, count == 1 ? "" : "s");
}

enum { COLUMNS = 79 };

void append_wrapped(GString *out, const char *lead, const char *text) {
    if (!*text)
        return;
    g_autofree char *plain = format_plain(text);
    g_auto(GStrv) words = g_strsplit(plain, " ", -1);
    const long indent = g_utf8_strlen(lead, -1);
    long column = indent;
    g_string_append(out, lead);
    for (char **word = words; *word; word++) {
        const long length = g_utf8_strlen(*word, -1);
        if (length == 0)
            continue;
        if (column > indent && column + 1 + length > COLUMNS) {
            g_string_append_printf(out, "\n%*s", (int)indent, "");
            column = indent;
        } else if (column > indent) {
            g_string_append_c(out, ' ');
            column++;
        }
        g_string_append(out, *word);
        column += length;
    }
    g_string_append_c(out, '\n');
}

void append_caveats(GString *out, const json_t *result) {
    const json_t *caveats = json_object_get(result, "caveats");
    for (size_t i = 0; i < json_array_size(caveats); i++)
        append_wrapped(out, "Note: ", json_string_value(json_array_get(caveats, i)));
}
