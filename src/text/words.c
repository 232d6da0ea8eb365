#include "text/words.h"

#include <string.h>

#include "text/unicode.h"

typedef enum letter_kind { NO_LETTER, SPACED, MARK, HAN, HIRAGANA, KATAKANA } letter_kind;

enum { RIGHT_QUOTE = 0x2019, PROLONGED_SOUND = 0x30FC, ZERO_WIDTH_NON_JOINER = 0x200C };

static letter_kind kind_at(const char *at) {
    const gunichar c = unicode_at(at);
    if (c < 0x80)
        return g_ascii_isalnum(c) ? SPACED : NO_LETTER;
    if (g_unichar_ismark(c) || c == PROLONGED_SOUND)
        return MARK;
    if (!g_unichar_isalnum(c))
        return NO_LETTER;
    switch (g_unichar_get_script(c)) {
    case G_UNICODE_SCRIPT_HAN:
        return HAN;
    case G_UNICODE_SCRIPT_HIRAGANA:
        return HIRAGANA;
    case G_UNICODE_SCRIPT_KATAKANA:
        return KATAKANA;
    default:
        return SPACED;
    }
}

static bool is_apostrophe(gunichar c) {
    return c == '\'' || c == RIGHT_QUOTE;
}

/* An apostrophe as in "don't" and "l'eau", or the non-joiner inside Persian words. */
static bool joins_letters(const char *at) {
    const gunichar c = unicode_at(at);
    return (is_apostrophe(c) || c == ZERO_WIDTH_NON_JOINER) &&
           kind_at(g_utf8_next_char(at)) == SPACED;
}

static bool is_closing_s(const char *at) {
    if (!is_apostrophe(unicode_at(at)))
        return false;
    const char *s = g_utf8_next_char(at);
    return g_ascii_tolower(*s) == 's' && kind_at(s + 1) != SPACED && kind_at(s + 1) != MARK;
}

static const char *run_end(const char *at, letter_kind kind) {
    while (kind_at(at) == kind || kind_at(at) == MARK ||
           (kind == SPACED && joins_letters(at) && !is_closing_s(at)))
        at = g_utf8_next_char(at);
    return at;
}

static void fold(span text, GString *word) {
    g_string_truncate(word, 0);
    span_append(word, text);
    if (g_str_is_ascii(word->str)) {
        g_string_ascii_down(word);
        return;
    }
    g_autofree char *lower = g_utf8_strdown(word->str, (gssize)word->len);
    g_string_truncate(word, 0);
    for (const char *part = lower; *part;) {
        const char *quote = strstr(part, "\u2019");
        const char *end = quote ? quote : part + strlen(part);
        unicode_append_normal(word, (span){part, end}, UTF8PROC_COMPOSE);
        if (quote)
            g_string_append_c(word, '\'');
        part = quote ? g_utf8_next_char(quote) : end;
    }
}

static bool starts_word(const word_scan *scan, const char *at) {
    const letter_kind kind = kind_at(at);
    return kind == NO_LETTER ? scan->ellipses && strncmp(at, ELLIPSIS, strlen(ELLIPSIS)) == 0
                             : kind != MARK;
}

bool word_next(word_scan *scan, GString *word) {
    const char *start = scan->text + scan->next;
    while (*start && !starts_word(scan, start))
        start = g_utf8_next_char(start);
    if (!*start)
        return false;

    const letter_kind kind = kind_at(start);
    const char *end =
        kind == HAN || kind == NO_LETTER ? g_utf8_next_char(start) : run_end(start, kind);
    const char *next = is_closing_s(end) ? g_utf8_next_char(end) + 1 : end;
    if (kind == HAN && kind_at(end) == HAN) {
        end = g_utf8_next_char(end);
        next = kind_at(end) == HAN ? next : end; /* pairs overlap */
    }
    scan->start = (size_t)(start - scan->text);
    scan->end = (size_t)(end - scan->text);
    scan->next = (size_t)(next - scan->text);
    fold((span){start, end}, word);
    return true;
}

bool word_alone(const char *start, size_t bytes, GString *word) {
    if (!g_utf8_validate_len(start, bytes, NULL))
        return false;
    g_autofree char *text = g_strndup(start, bytes);
    word_scan scan = {.text = text};
    return word_next(&scan, word) && scan.start == 0 && scan.end == bytes;
}

bool word_is_substantial(const char *word) {
    if (*word && !*g_utf8_next_char(word))
        return kind_at(word) == HAN ||
               g_unichar_get_script(unicode_at(word)) == G_UNICODE_SCRIPT_HANGUL;
    for (; *word; word = g_utf8_next_char(word))
        if (g_unichar_isalpha(unicode_at(word)))
            return true;
    return false;
}

struct word_set {
    GHashTable *words;
};

word_set *word_set_new(void) {
    word_set *set = g_new(word_set, 1);
    set->words = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    return set;
}

void word_set_free(word_set *set) {
    if (!set)
        return;
    g_hash_table_unref(set->words);
    g_free(set);
}

void word_set_add(word_set *set, const char *text) {
    g_autoptr(GString) word = g_string_new(NULL);
    for (word_scan scan = {.text = text}; word_next(&scan, word);)
        g_hash_table_add(set->words, g_strdup(word->str));
}

bool word_set_has(const word_set *set, const char *word) {
    return g_hash_table_contains(set->words, word);
}
