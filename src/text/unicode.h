/* The few Unicode routines that tokenizers and words share. All text is valid UTF-8. */
#ifndef EMO_TEXT_UNICODE_H
#define EMO_TEXT_UNICODE_H

#include <glib.h>
#include <stdbool.h>
#include <utf8proc.h>

/* The bytes from `start` up to `end`. */
typedef struct span {
    const char *start;
    const char *end;
} span;

static inline size_t span_length(span text) {
    return (size_t)(text.end - text.start);
}

static inline span span_of(const GString *text) {
    return (span){text->str, text->str + text->len};
}

static inline void span_append(GString *out, span text) {
    g_string_append_len(out, text.start, (gssize)span_length(text));
}

static inline gunichar unicode_at(const char *at) {
    return (guchar)*at < 0x80 ? (gunichar)*at : g_utf8_get_char(at);
}

static inline void unicode_append(GString *out, gunichar c) {
    if (c < 0x80)
        g_string_append_c(out, (char)c);
    else
        g_string_append_unichar(out, c);
}

/* The White_Space property, of which g_unichar_isspace lacks two characters. */
static inline bool unicode_is_space(gunichar c) {
    if (c < 0x80)
        return c == ' ' || (c >= '\t' && c <= '\r');
    return c == 0x85 || g_unichar_isspace(c);
}

/* What \w matches. */
static inline bool unicode_is_word(gunichar c) {
    return g_unichar_isalpha(c) || g_unichar_isdigit(c) || g_unichar_ismark(c) ||
           g_unichar_type(c) == G_UNICODE_CONNECT_PUNCTUATION ||
           g_unichar_type(c) == G_UNICODE_LETTER_NUMBER || c == 0x200C || c == 0x200D;
}

/* Where the run of characters that pass `test` ends. */
static inline const char *span_skip(span text, bool (*test)(gunichar)) {
    while (text.start < text.end && test(unicode_at(text.start)))
        text.start = g_utf8_next_char(text.start);
    return text.start;
}

span span_trim(span text, bool left, bool right);

/* Appends `text` in a normal form: UTF8PROC_COMPOSE or _DECOMPOSE, with or without _COMPAT. */
void unicode_append_normal(GString *out, span text, utf8proc_option_t form);

#endif
