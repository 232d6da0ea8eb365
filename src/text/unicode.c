#include "text/unicode.h"

#include <stdlib.h>

/* Sorting a run of combining marks takes quadratic time, so an absurd run is sorted in parts, as
 * the Stream-Safe Text Format of Unicode Annex 15 does. No language needs more than 30. */
enum { MARKS_SORTED_AT_ONCE = 128 };

span span_trim(span text, bool left, bool right) {
    if (left)
        text.start = span_skip(text, unicode_is_space);
    while (right && text.end > text.start) {
        const char *last = g_utf8_prev_char(text.end);
        if (!unicode_is_space(unicode_at(last)))
            break;
        text.end = last;
    }
    return text;
}

static const char *stream_safe_end(span text) {
    for (int marks = 0; text.start < text.end && marks < MARKS_SORTED_AT_ONCE;) {
        const gunichar c = unicode_at(text.start);
        const bool is_halfwidth_mark = c == 0xFF9E || c == 0xFF9F;
        marks = g_unichar_ismark(c) || is_halfwidth_mark ? marks + 1 : 0;
        text.start = g_utf8_next_char(text.start);
    }
    return text.start;
}

void unicode_append_normal(GString *out, span text, utf8proc_option_t form) {
    while (text.start < text.end) {
        const char *end = stream_safe_end(text);
        utf8proc_uint8_t *normal = NULL;
        const utf8proc_ssize_t length =
            utf8proc_map((const utf8proc_uint8_t *)text.start, end - text.start, &normal,
                         form | UTF8PROC_STABLE);
        if (length >= 0)
            g_string_append_len(out, (const char *)normal, length);
        else
            span_append(out, (span){text.start, end});
        free(normal);
        text.start = end;
    }
}
