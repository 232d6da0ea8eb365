#include "text/added_tokens.h"

struct added_tokens {
    vocabulary *places; /* from a token's text to its place in `tokens` */
    GArray *tokens;
};

added_tokens *added_tokens_new(void) {
    added_tokens *self = g_new0(added_tokens, 1);
    self->places = vocabulary_new();
    self->tokens = g_array_new(FALSE, FALSE, sizeof(added_token));
    return self;
}

void added_tokens_free(added_tokens *self) {
    if (!self)
        return;
    vocabulary_free(self->places);
    g_array_unref(self->tokens);
    g_free(self);
}

void added_tokens_add(added_tokens *self, span content, added_token token) {
    vocabulary_add(self->places, content, (int32_t)self->tokens->len);
    g_array_append_val(self->tokens, token);
}

/* The longest token at the start of `found`, which is narrowed to it. */
static const added_token *longest_match(const added_tokens *self, span *found) {
    for (*found = vocabulary_reach(self->places, *found); found->end > found->start; found->end--) {
        const int32_t place = vocabulary_find(self->places, *found);
        if (place != NO_TOKEN)
            return &g_array_index(self->tokens, added_token, place);
    }
    return NULL;
}

static bool is_inside_word(span found, span text) {
    return (found.start > text.start &&
            unicode_is_word(unicode_at(g_utf8_prev_char(found.start)))) ||
           (found.end < text.end && unicode_is_word(unicode_at(found.end)));
}

int32_t added_tokens_take(const added_tokens *self, span *text, span *before) {
    for (const char *at = text->start; at < text->end && self->tokens->len > 0; at++) {
        span found = {at, text->end};
        const added_token *token = longest_match(self, &found);
        if (!token)
            continue;
        if (token->single_word && is_inside_word(found, *text)) {
            at = found.end - 1;
            continue;
        }
        *before = span_trim((span){text->start, found.start}, false, token->strip_left);
        *text = span_trim((span){found.end, text->end}, token->strip_right, false);
        return token->id;
    }
    *before = *text;
    text->start = text->end;
    return NO_TOKEN;
}
