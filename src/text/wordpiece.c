/* WordPiece (Devlin et al. 2019): take the longest known piece, again and again. */
#include <string.h>

#include "text/subword.h"

/* Takes the longest piece off the front of `rest`. `key` starts with a prefix of `prefix_length`.
 */
static int32_t take_piece(const vocabulary *pieces, char *key, size_t prefix_length, span *rest) {
    const size_t most = MIN(span_length(*rest), TOKEN_MAX_BYTES);
    memcpy(key + prefix_length, rest->start, most);
    for (size_t length = most; length > 0; length--) {
        const int32_t id = vocabulary_find(pieces, (span){key, key + prefix_length + length});
        if (id != NO_TOKEN) { /* pieces are valid UTF-8, so this ends on a whole character */
            rest->start += length;
            return id;
        }
    }
    return NO_TOKEN;
}

static bool append_pieces(const subword_model *model, span word, subword_work *work) {
    const size_t prefix_length = strlen(model->prefix);
    char *key = subword_nodes(work, prefix_length + TOKEN_MAX_BYTES);
    memcpy(key, model->prefix, prefix_length);
    for (span rest = word; rest.start < rest.end;) {
        const int32_t id = rest.start == word.start
                               ? take_piece(model->pieces, key + prefix_length, 0, &rest)
                               : take_piece(model->pieces, key, prefix_length, &rest);
        if (id == NO_TOKEN)
            return false;
        g_array_append_val(work->ids, id);
    }
    return true;
}

static void encode(const subword_model *model, span word, subword_work *work) {
    const guint before = work->ids->len;
    const bool too_long =
        span_length(word) > model->longest_word &&
        (size_t)g_utf8_strlen(word.start, (gssize)span_length(word)) > model->longest_word;
    if (too_long || !append_pieces(model, word, work))
        g_array_append_val(g_array_set_size(work->ids, before), model->unknown);
}

emo_status wordpiece_init(subword_model *model, const json_t *step, emo_error *error) {
    const char *unknown = json_text_or(step, "unk_token", "[UNK]");
    const json_t *longest = json_object_get(step, "max_input_chars_per_word");
    model->encode = encode;
    model->prefix = g_strdup(json_text_or(step, "continuing_subword_prefix", "##"));
    model->longest_word = longest ? (size_t)CLAMP(json_number_value(longest), 0, G_MAXINT) : 100;
    model->unknown = vocabulary_find_string(model->pieces, unknown);
    if (model->unknown == NO_TOKEN)
        return FAIL(error, EMO_BAD_INPUT, "the vocabulary lacks its unknown token \"%.60s\"",
                    unknown);
    return EMO_OK;
}
