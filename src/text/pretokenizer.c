#include "text/pretokenizer.h"

#include <string.h>

#include "text/bert_classes.h"

/* A step may rewrite its text, then finds the words in it, then may rewrite each word. */
typedef struct splitter splitter;
struct splitter {
    span (*prepare)(const splitter *self, span text, GString *buffer);
    span (*first_word)(const splitter *self, span rest); /* empty if there is none */
    bool add_prefix;
    bool spell_bytes;    /* ByteLevel */
    gunichar space_mark; /* Metaspace */
};

struct pretokenizer {
    size_t count;
    splitter steps[TOKENIZER_MAX_STEPS];
};

static bool is_not_space(gunichar c) {
    return !unicode_is_space(c);
}

static bool is_bert_letter(gunichar c) {
    return !unicode_is_space(c) && !bert_is_punctuation(c);
}

static bool is_symbol(gunichar c) {
    return !unicode_is_space(c) && !unicode_is_word(c);
}

static bool is_letter(gunichar c) {
    return c < 0x80 ? g_ascii_isalpha(c) : g_unichar_isalpha(c);
}

static bool is_number(gunichar c) {
    return c < 0x80 ? g_ascii_isdigit(c) : g_unichar_isalnum(c) && !g_unichar_isalpha(c);
}

static bool is_other(gunichar c) {
    return !unicode_is_space(c) && !is_letter(c) && !is_number(c);
}

static span whole_text(const splitter *self G_GNUC_UNUSED, span rest) {
    return rest;
}

static span first_spaced_word(const splitter *self G_GNUC_UNUSED, span rest) {
    rest.start = span_skip(rest, unicode_is_space);
    return (span){rest.start, span_skip(rest, is_not_space)};
}

/* \w+|[^\w\s]+ */
static span first_word_or_symbols(const splitter *self G_GNUC_UNUSED, span rest) {
    rest.start = span_skip(rest, unicode_is_space);
    const char *end = span_skip(rest, unicode_is_word);
    return (span){rest.start, end > rest.start ? end : span_skip(rest, is_symbol)};
}

/* Each punctuation mark is a word of its own. */
static span first_bert_word(const splitter *self G_GNUC_UNUSED, span rest) {
    rest.start = span_skip(rest, unicode_is_space);
    const char *end = span_skip(rest, is_bert_letter);
    return (span){rest.start, end == rest.start && end < rest.end ? g_utf8_next_char(end) : end};
}

static size_t contraction_length(span rest) {
    static const char *const endings[] = {"'s", "'t", "'re", "'ve", "'m", "'ll", "'d"};
    for (size_t i = 0; *rest.start == '\'' && i < COUNT_OF(endings); i++) {
        const size_t length = strlen(endings[i]);
        if (length <= span_length(rest) && memcmp(rest.start, endings[i], length) == 0)
            return length;
    }
    return 0;
}

/* GPT-2's 's|'t|'re|'ve|'m|'ll|'d| ?\p{L}+| ?\p{N}+| ?[^\s\p{L}\p{N}]+|\s+(?!\S)|\s+ */
static span first_gpt2_word(const splitter *self G_GNUC_UNUSED, span rest) {
    const size_t contraction = contraction_length(rest);
    if (contraction > 0)
        return (span){rest.start, rest.start + contraction};
    const span body = {rest.start + (*rest.start == ' ' && span_length(rest) > 1), rest.end};
    const gunichar c = unicode_at(body.start);
    if (is_letter(c))
        return (span){rest.start, span_skip(body, is_letter)};
    if (!unicode_is_space(c))
        return (span){rest.start, span_skip(body, is_number(c) ? is_number : is_other)};
    const char *end = span_skip(rest, unicode_is_space);
    const char *last = g_utf8_prev_char(end);
    return (span){rest.start, end < rest.end && last > rest.start ? last : end};
}

static span first_marked_word(const splitter *self, span rest) {
    const char *end = g_utf8_next_char(rest.start);
    while (end < rest.end && unicode_at(end) != self->space_mark)
        end = g_utf8_next_char(end);
    return (span){rest.start, end};
}

static span prefix_space(const splitter *self, span text, GString *buffer) {
    if (!self->add_prefix || *text.start == ' ')
        return text;
    span_append(g_string_append_c(buffer, ' '), text);
    return span_of(buffer);
}

static span mark_spaces(const splitter *self, span text, GString *buffer) {
    if (self->add_prefix && *text.start != ' ' && unicode_at(text.start) != self->space_mark)
        unicode_append(buffer, self->space_mark);
    for (const char *at = text.start; at < text.end; at++) {
        if (*at == ' ')
            unicode_append(buffer, self->space_mark);
        else
            g_string_append_c(buffer, *at);
    }
    return span_of(buffer);
}

/* GPT-2 writes a byte as its Latin-1 character, and the 68 invisible ones from U+0100 on. */
static span spell_bytes(span word, GString *buffer) {
    for (const char *at = word.start; at < word.end; at++) {
        const gunichar byte = (guchar)*at;
        unicode_append(buffer, byte <= 0x20                   ? 0x100 + byte
                               : byte >= 0x7F && byte <= 0xA0 ? 0x121 + byte - 0x7F
                               : byte == 0xAD                 ? 0x143
                                                              : byte);
    }
    return span_of(buffer);
}

static GString *emptied(GString **buffer) {
    return *buffer = *buffer ? g_string_truncate(*buffer, 0) : g_string_new(NULL);
}

static bool apply_from(const pretokenizer *self, size_t index, span text, word_sink *sink) {
    if (text.start == text.end)
        return true;
    if (index == self->count)
        return sink->take(sink->user, text);
    const splitter *step = &self->steps[index];
    if (step->prepare)
        text = step->prepare(step, text, emptied(&sink->buffers[index][0]));
    while (text.start < text.end) {
        span word = step->first_word(step, text);
        text.start = word.end;
        if (step->spell_bytes)
            word = spell_bytes(word, emptied(&sink->buffers[index][1]));
        if (!apply_from(self, index + 1, word, sink))
            return false;
    }
    return true;
}

bool pretokenizer_apply(const pretokenizer *self, span text, word_sink *sink) {
    return apply_from(self, 0, text, sink);
}

void word_sink_clear(word_sink *sink) {
    for (size_t step = 0; step < TOKENIZER_MAX_STEPS; step++)
        for (size_t i = 0; i < 2; i++)
            if (sink->buffers[step][i])
                g_string_free(sink->buffers[step][i], TRUE);
}

static emo_status init_metaspace(splitter *self, const json_t *step, emo_error *error) {
    const char *scheme = json_text_or(step, "prepend_scheme", "always");
    if (!g_str_equal(scheme, "always") && !g_str_equal(scheme, "never"))
        return FAIL(error, EMO_BAD_INPUT,
                    "Metaspace with prepend_scheme \"%.60s\" is not supported", scheme);
    *self = (splitter){
        .prepare = mark_spaces,
        .first_word = step_flag(step, "split", true) ? first_marked_word : whole_text,
        .add_prefix = g_str_equal(scheme, "always") && step_flag(step, "add_prefix_space", true),
        .space_mark = unicode_at(json_text_or(step, "replacement", "\u2581"))};
    return self->space_mark ? EMO_OK : FAIL(error, EMO_BAD_INPUT, "Metaspace has no replacement");
}

static emo_status init_step(splitter *self, const json_t *step, emo_error *error) {
    if (step_is(step, "BertPreTokenizer"))
        self->first_word = first_bert_word;
    else if (step_is(step, "WhitespaceSplit"))
        self->first_word = first_spaced_word;
    else if (step_is(step, "Whitespace"))
        self->first_word = first_word_or_symbols;
    else if (step_is(step, "ByteLevel"))
        *self = (splitter){.prepare = prefix_space,
                           .first_word =
                               step_flag(step, "use_regex", true) ? first_gpt2_word : whole_text,
                           .add_prefix = step_flag(step, "add_prefix_space", true),
                           .spell_bytes = true};
    else if (step_is(step, "Metaspace"))
        return init_metaspace(self, step, error);
    else
        return STEP_REFUSE("pre-tokenizer", step, error);
    return EMO_OK;
}

emo_status pretokenizer_new(const json_t *stage, pretokenizer **made, emo_error *error) {
    g_autoptr(GPtrArray) steps = steps_flatten(stage, "pretokenizers");
    if (steps->len > TOKENIZER_MAX_STEPS)
        return FAIL(error, EMO_BAD_INPUT, "it has over %d pre-tokenizers", TOKENIZER_MAX_STEPS);
    g_autofree pretokenizer *self = g_new0(pretokenizer, 1);
    self->count = steps->len;
    size_t rewriting = 0; /* each may double a word's length */
    for (size_t i = 0; i < self->count; i++) {
        TRY(init_step(&self->steps[i], steps->pdata[i], error));
        rewriting += self->steps[i].prepare != NULL;
    }
    if (rewriting > 2)
        return FAIL(error, EMO_BAD_INPUT, "it has over 2 ByteLevel or Metaspace pre-tokenizers");
    *made = TAKE(self);
    return EMO_OK;
}
