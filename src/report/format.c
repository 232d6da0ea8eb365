#include "report/format.h"

#include <math.h>
#include <string.h>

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

static bool is_layout_code(gunichar c) {
    const bool separates_or_overrides = c >= 0x2028 && c <= 0x202e;
    const bool isolates = c >= 0x2066 && c <= 0x2069;
    return g_unichar_iscntrl(c) || separates_or_overrides || isolates;
}

char *format_plain(const char *text) {
    g_autofree char *valid = g_utf8_make_valid(text, -1);
    GString *plain = g_string_sized_new(strlen(valid));
    for (const char *at = valid; *at; at = g_utf8_next_char(at)) {
        const gunichar c = g_utf8_get_char(at);
        g_string_append_unichar(plain, is_layout_code(c) ? ' ' : c);
    }
    return g_string_free(plain, FALSE);
}
