#include "text/normalizer.h"

#include "text/bert_classes.h"
#include "text/character_map.h"

typedef struct rewrite rewrite;
struct rewrite {
    void (*apply)(const rewrite *self, span text, GString *out);
    bool clean, space_chinese, strip_accents, lowercase; /* BertNormalizer, Lowercase */
    bool left, right;                                    /* Strip */
    utf8proc_option_t form;                              /* NFC and its kin */
    GRegex *pattern;                                     /* Replace */
    char *content;                                       /* Replace, Prepend */
    character_map *map;                                  /* Precompiled */
};

struct normalizer {
    size_t count;
    rewrite steps[];
};
DEFINE_AUTO(normalizer)

static void append_cased(const rewrite *self, gunichar c, GString *out) {
    if (!self->lowercase)
        unicode_append(out, c);
    else if (c < 0x80)
        g_string_append_c(out, (char)(g_ascii_isupper(c) ? c + ('a' - 'A') : c));
    else if (c == 0x130) /* the one capital whose lower case is two characters */
        g_string_append(out, "i\u0307");
    else
        unicode_append(out, (gunichar)utf8proc_tolower((int32_t)c));
}

static void append_without_accents(const rewrite *self, gunichar c, GString *out) {
    gunichar parts[G_UNICHAR_MAX_DECOMPOSITION_LENGTH];
    const gsize count = g_unichar_fully_decompose(c, FALSE, parts, COUNT_OF(parts));
    for (gsize i = 0; i < count; i++)
        if (!bert_is_accent(parts[i]))
            append_cased(self, parts[i], out);
}

static void apply_bert(const rewrite *self, span text, GString *out) {
    for (const char *at = text.start; at < text.end; at = g_utf8_next_char(at)) {
        gunichar c = unicode_at(at);
        if (c >= ' ' && c < 0x7F) {
            append_cased(self, c, out);
            continue;
        }
        if (self->clean && bert_is_control(c))
            continue;
        c = self->clean && unicode_is_space(c) ? ' ' : c;
        const char *padding = self->space_chinese && bert_is_chinese(c) ? " " : "";
        g_string_append(out, padding);
        (self->strip_accents ? append_without_accents : append_cased)(self, c, out);
        g_string_append(out, padding);
    }
}

static void apply_form(const rewrite *self, span text, GString *out) {
    unicode_append_normal(out, text, self->form);
}

static void apply_strip_marks(const rewrite *self G_GNUC_UNUSED, span text, GString *out) {
    for (const char *at = text.start; at < text.end; at = g_utf8_next_char(at))
        if (!g_unichar_ismark(unicode_at(at)))
            unicode_append(out, unicode_at(at));
}

static void apply_strip(const rewrite *self, span text, GString *out) {
    span_append(out, span_trim(text, self->left, self->right));
}

static void apply_prepend(const rewrite *self, span text, GString *out) {
    if (text.start < text.end)
        span_append(g_string_append(out, self->content), text);
}

static void apply_replace(const rewrite *self, span text, GString *out) {
    g_autofree char *replaced = g_regex_replace_literal(
        self->pattern, text.start, (gssize)span_length(text), 0, self->content, 0, NULL);
    if (replaced && g_utf8_validate(replaced, -1, NULL))
        g_string_append(out, replaced);
    else
        span_append(out, text);
}

static void apply_map(const rewrite *self, span text, GString *out) {
    character_map_apply(self->map, text, out);
}

static emo_status init_content(rewrite *self, const char *content, emo_error *error) {
    if (strlen(content) > REPLACEMENT_MAX_BYTES)
        return FAIL(error, EMO_BAD_INPUT, "a normalizer adds more than the limit of %d bytes",
                    REPLACEMENT_MAX_BYTES);
    self->content = g_strdup(content);
    return EMO_OK;
}

static emo_status init_replace(rewrite *self, const json_t *step, emo_error *error) {
    const json_t *pattern = json_object_get(step, "pattern");
    g_autofree char *literal = g_regex_escape_string(json_text_or(pattern, "String", ""), -1);
    const char *expression = json_text_or(pattern, "Regex", literal);
    self->apply = apply_replace;
    TRY(init_content(self, json_text_or(step, "content", ""), error));
    self->pattern = *expression ? g_regex_new(expression, 0, 0, NULL) : NULL;
    if (!self->pattern)
        return FAIL(error, EMO_BAD_INPUT, "the normalizer \"Replace\" has a bad pattern \"%.60s\"",
                    expression);
    return EMO_OK;
}

static emo_status init_step(rewrite *self, const json_t *step, emo_error *error) {
    if (step_is(step, "BertNormalizer")) {
        const bool lowercase = step_flag(step, "lowercase", true);
        *self = (rewrite){.apply = apply_bert,
                          .clean = step_flag(step, "clean_text", true),
                          .space_chinese = step_flag(step, "handle_chinese_chars", true),
                          .strip_accents = step_flag(step, "strip_accents", lowercase),
                          .lowercase = lowercase};
    } else if (step_is(step, "Lowercase")) {
        *self = (rewrite){.apply = apply_bert, .lowercase = true};
    } else if (step_is(step, "NFC") || step_is(step, "NFKC")) {
        *self = (rewrite){.apply = apply_form, .form = UTF8PROC_COMPOSE};
        self->form |= step_is(step, "NFKC") ? UTF8PROC_COMPAT : 0;
    } else if (step_is(step, "NFD") || step_is(step, "NFKD")) {
        *self = (rewrite){.apply = apply_form, .form = UTF8PROC_DECOMPOSE};
        self->form |= step_is(step, "NFKD") ? UTF8PROC_COMPAT : 0;
    } else if (step_is(step, "StripAccents")) {
        self->apply = apply_strip_marks;
    } else if (step_is(step, "Strip")) {
        *self = (rewrite){.apply = apply_strip,
                          .left = step_flag(step, "strip_left", true),
                          .right = step_flag(step, "strip_right", true)};
    } else if (step_is(step, "Prepend")) {
        self->apply = apply_prepend;
        return init_content(self, json_text_or(step, "prepend", ""), error);
    } else if (step_is(step, "Replace")) {
        return init_replace(self, step, error);
    } else if (step_is(step, "Precompiled")) {
        self->apply = apply_map;
        return character_map_decode(json_text_or(step, "precompiled_charsmap", ""), &self->map,
                                    error);
    } else {
        return STEP_REFUSE("normalizer", step, error);
    }
    return EMO_OK;
}

emo_status normalizer_new(const json_t *stage, normalizer **made, emo_error *error) {
    g_autoptr(GPtrArray) steps = steps_flatten(stage, "normalizers");
    if (steps->len > TOKENIZER_MAX_STEPS)
        return FAIL(error, EMO_BAD_INPUT, "it has over %d normalizers", TOKENIZER_MAX_STEPS);
    AUTO(normalizer) self = g_malloc0(sizeof *self + steps->len * sizeof(rewrite));
    self->count = steps->len;
    for (size_t i = 0; i < self->count; i++)
        TRY(init_step(&self->steps[i], steps->pdata[i], error));
    *made = TAKE(self);
    return EMO_OK;
}

void normalizer_free(normalizer *self) {
    for (size_t i = 0; self && i < self->count; i++) {
        g_clear_pointer(&self->steps[i].pattern, g_regex_unref);
        g_free(self->steps[i].content);
        character_map_free(self->steps[i].map);
    }
    g_free(self);
}

span normalizer_apply(const normalizer *self, span text, GString *const buffers[2]) {
    const size_t most = NORMALIZER_MAX_GROWTH * (span_length(text) + REPLACEMENT_MAX_BYTES);
    for (size_t i = 0; i < self->count; i++) {
        GString *out = g_string_truncate(buffers[i % 2], 0);
        self->steps[i].apply(&self->steps[i], text, out);
        if (out->len > most)
            return (span){0};
        text = span_of(out);
    }
    return text;
}
