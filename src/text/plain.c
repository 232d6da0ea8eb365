#include "text/plain.h"

#include <glib.h>
#include <stdbool.h>
#include <string.h>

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

char *text_cut(const char *text, size_t characters, const char *mark) {
    const char *end = text;
    for (size_t i = 0; *end && i < characters; i++)
        end = g_utf8_next_char(end);
    GString *cut = g_string_new_len(text, end - text);
    return g_string_free(g_string_append(cut, *end ? mark : ""), FALSE);
}
