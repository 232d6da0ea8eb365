/* The stages of Hugging Face's pipeline: added tokens, normalizer, added tokens that are matched in
 * normalised text, pre-tokenizer, subword model, truncation, and the special tokens around it. */
#include "text/tokenizer.h"

#include <string.h>

#include "text/added_tokens.h"
#include "text/normalizer.h"
#include "text/pretokenizer.h"
#include "text/subword.h"

enum { TEXTS_PER_BLOCK = 64, TEXT_MAX_BYTES = 16 << 20 };

struct tokenizer {
    added_tokens *raw_tokens;
    normalizer *normalizer;
    added_tokens *normalized_tokens;
    pretokenizer *pretokenizer;
    subword_model model;
    GArray *opening; /* ids that go before and after each text */
    GArray *closing;
    size_t id_count;
};

static emo_status read_id(tokenizer *self, const json_t *value, int32_t *id, emo_error *error) {
    const double number = json_is_number(value) ? json_number_value(value) : -1;
    if (number < 0 || number >= TOKENIZER_MAX_ID)
        return FAIL(error, EMO_BAD_INPUT, "a special or added token has no valid id");
    *id = (int32_t)number;
    self->id_count = MAX(self->id_count, (size_t)*id + 1);
    return EMO_OK;
}

static emo_status append_id(tokenizer *self, const json_t *value, GArray *ids, emo_error *error) {
    int32_t id = 0;
    TRY(read_id(self, value, &id, error));
    g_array_append_val(ids, id);
    return EMO_OK;
}

static emo_status init_model(tokenizer *self, tokenizer_files *files, emo_error *error) {
    const json_t *step = json_object_get(files->steps, "model");
    self->model.pieces = TAKE(files->pieces);
    self->id_count = files->id_count;
    if (self->model.pieces->count == 0)
        return FAIL(error, EMO_BAD_INPUT, "its vocabulary is empty");
    if (step_is(step, "WordPiece"))
        return wordpiece_init(&self->model, step, error);
    if (step_is(step, "BPE"))
        return bpe_init(&self->model, step, files->merges, error);
    if (step_is(step, "Unigram"))
        return unigram_init(&self->model, step, files->scores, error);
    return STEP_REFUSE("tokenizer model", step, error);
}

static emo_status refuse_growth(emo_error *error) {
    return FAIL(
        error, EMO_BAD_INPUT,
        "the tokenizer's normalizers make a text over %d times as long; choose another model",
        NORMALIZER_MAX_GROWTH);
}

static emo_status init_added_tokens(tokenizer *self, const json_t *list, emo_error *error) {
    g_autoptr(GString) first = g_string_new(NULL);
    g_autoptr(GString) second = g_string_new(NULL);
    for (size_t i = 0; i < json_array_size(list); i++) {
        const json_t *entry = json_array_get(list, i);
        const char *content = json_text_or(entry, "content", NULL);
        if (!content || strlen(content) > TOKEN_MAX_BYTES)
            return FAIL(error, EMO_BAD_INPUT, "added token %zu has no valid content", i + 1);
        added_token token = {.id = vocabulary_find_string(self->model.pieces, content),
                             .single_word = step_flag(entry, "single_word", false),
                             .strip_left = step_flag(entry, "lstrip", false),
                             .strip_right = step_flag(entry, "rstrip", false)};
        if (token.id == NO_TOKEN)
            TRY(read_id(self, json_object_get(entry, "id"), &token.id, error));
        span text = {content, content + strlen(content)};
        const bool normalized = step_flag(entry, "normalized", false);
        if (normalized)
            text = normalizer_apply(self->normalizer, text, (GString *[]){first, second});
        if (!text.start)
            return refuse_growth(error);
        added_tokens_add(normalized ? self->normalized_tokens : self->raw_tokens, text, token);
    }
    return EMO_OK;
}

static emo_status init_template(tokenizer *self, const json_t *step, emo_error *error) {
    const json_t *parts = json_object_get(step, "single");
    size_t texts = 0;
    for (size_t p = 0; p < json_array_size(parts); p++) {
        const json_t *part = json_array_get(parts, p);
        if (json_object_get(part, "Sequence")) {
            texts++;
            continue;
        }
        const char *name = json_text_or(json_object_get(part, "SpecialToken"), "id", "");
        const json_t *ids =
            json_object_get(json_object_get(json_object_get(step, "special_tokens"), name), "ids");
        if (!json_is_array(ids))
            return FAIL(error, EMO_BAD_INPUT, "its template names an unknown token \"%.60s\"",
                        name);
        for (size_t i = 0; i < json_array_size(ids); i++)
            TRY(append_id(self, json_array_get(ids, i), texts ? self->closing : self->opening,
                          error));
    }
    return texts == 1 ? EMO_OK : FAIL(error, EMO_BAD_INPUT, "its template must hold the text once");
}

static emo_status init_post_processor(tokenizer *self, const json_t *stage, emo_error *error) {
    g_autoptr(GPtrArray) steps = steps_flatten(stage, "processors");
    for (guint i = 0; i < steps->len; i++) {
        const json_t *step = steps->pdata[i];
        if (step_is(step, "ByteLevel"))
            continue; /* it only moves offsets */
        if (self->opening->len + self->closing->len > 0)
            return FAIL(error, EMO_BAD_INPUT,
                        "two post-processors that add tokens are unsupported");
        if (step_is(step, "TemplateProcessing")) {
            TRY(init_template(self, step, error));
        } else if (step_is(step, "BertProcessing") || step_is(step, "RobertaProcessing")) {
            TRY(append_id(self, json_array_get(json_object_get(step, "cls"), 1), self->opening,
                          error));
            TRY(append_id(self, json_array_get(json_object_get(step, "sep"), 1), self->closing,
                          error));
        } else {
            return STEP_REFUSE("post-processor", step, error);
        }
    }
    return EMO_OK;
}

static emo_status init_stages(tokenizer *self, tokenizer_files *files, emo_error *error) {
    const json_t *steps = files->steps;
    TRY(init_model(self, files, error));
    TRY(normalizer_new(json_object_get(steps, "normalizer"), &self->normalizer, error));
    TRY(init_added_tokens(self, json_object_get(steps, "added_tokens"), error));
    TRY(pretokenizer_new(json_object_get(steps, "pre_tokenizer"), &self->pretokenizer, error));
    return init_post_processor(self, json_object_get(steps, "post_processor"), error);
}

static GArray *ids_new(void) {
    return g_array_new(FALSE, FALSE, sizeof(int32_t));
}

emo_status tokenizer_load(const char *folder, tokenizer **loaded, emo_error *error) {
    AUTO(tokenizer_files) files = NULL;
    TRY(tokenizer_files_read(folder, &files, error));
    AUTO(tokenizer) self = g_new0(tokenizer, 1);
    self->raw_tokens = added_tokens_new();
    self->normalized_tokens = added_tokens_new();
    self->opening = ids_new();
    self->closing = ids_new();
    const emo_status status = init_stages(self, files, error);
    if (status == EMO_OK)
        *loaded = TAKE(self);
    else
        error_prefix(error, "cannot use %s", files->path);
    return status;
}

void tokenizer_free(tokenizer *self) {
    if (!self)
        return;
    added_tokens_free(self->raw_tokens);
    normalizer_free(self->normalizer);
    added_tokens_free(self->normalized_tokens);
    g_free(self->pretokenizer);
    vocabulary_free(self->model.pieces);
    vocabulary_free(self->model.ranks);
    g_free(self->model.prefix);
    g_clear_pointer(&self->model.merges, g_array_unref);
    g_clear_pointer(&self->model.scores, g_array_unref);
    g_array_unref(self->opening);
    g_array_unref(self->closing);
    g_free(self);
}

size_t tokenizer_vocabulary_size(const tokenizer *self) {
    return self->id_count;
}

/* One thread's state. */
typedef struct encoding {
    const tokenizer *tokenizer;
    subword_work work;
    size_t limit; /* work.ids may grow to this before the text at hand must be cut */
    GString *normalized[2];
    word_sink sink;
    bool overgrown; /* by the normalizer */
} encoding;

/* What became of some texts. */
typedef struct encoded_block {
    int32_t *ids; /* NULL if memory was short */
    size_t cut;
    bool overgrown;
} encoded_block;

/* Each of the next four returns false once the text is known to be too long. */
static bool take_word(void *user, span word) {
    encoding *state = user;
    state->tokenizer->model.encode(&state->tokenizer->model, word, &state->work);
    return state->work.ids->len <= state->limit;
}

static bool take_added(encoding *state, int32_t id) {
    if (id != NO_TOKEN)
        g_array_append_val(state->work.ids, id);
    return state->work.ids->len <= state->limit;
}

static bool encode_normalized(encoding *state, span text) {
    for (span before; text.start < text.end;) {
        const int32_t id = added_tokens_take(state->tokenizer->normalized_tokens, &text, &before);
        if (!pretokenizer_apply(state->tokenizer->pretokenizer, before, &state->sink) ||
            !take_added(state, id))
            return false;
    }
    return true;
}

static bool encode_raw(encoding *state, span text) {
    for (span before; text.start < text.end;) {
        const int32_t id = added_tokens_take(state->tokenizer->raw_tokens, &text, &before);
        before = normalizer_apply(state->tokenizer->normalizer, before, state->normalized);
        state->overgrown |= !before.start;
        if (!encode_normalized(state, before) || !take_added(state, id))
            return false;
    }
    return true;
}

/* Appends the text's ids to the thread's. True if it was cut. */
static bool encode_text(encoding *state, const char *text, size_t max_length) {
    const tokenizer *self = state->tokenizer;
    GArray *ids = state->work.ids;
    state->limit = ids->len + max_length - self->closing->len;
    g_array_append_vals(ids, self->opening->data, self->opening->len);
    const bool cut = !encode_raw(state, (span){text, text + strlen(text)});
    if (cut)
        g_array_set_size(ids, (guint)state->limit);
    g_array_append_vals(ids, self->closing->data, self->closing->len);
    return cut;
}

/* Also writes the length of each text. */
static encoded_block encode_block(const tokenizer *self, const char *const *texts, size_t count,
                                  size_t max_length, size_t *lengths) {
    g_autoptr(GArray) ids = g_array_sized_new(FALSE, FALSE, sizeof(int32_t), 1024);
    g_autoptr(GByteArray) nodes = g_byte_array_new();
    g_autoptr(GString) first = g_string_new(NULL);
    g_autoptr(GString) second = g_string_new(NULL);
    encoding state = {.tokenizer = self, .work = {ids, nodes}, .normalized = {first, second}};
    state.sink = (word_sink){.take = take_word, .user = &state};
    size_t cut = 0;
    for (size_t t = 0; t < count; t++) {
        const size_t before = ids->len;
        cut += encode_text(&state, texts[t], max_length);
        lengths[t] = ids->len - before;
    }
    word_sink_clear(&state.sink);
    int32_t *kept = array_new(ids->len, sizeof *kept);
    if (kept)
        memcpy(kept, ids->data, ids->len * sizeof *kept);
    return (encoded_block){kept, cut, state.overgrown};
}

static emo_status check_input(const tokenizer *self, const char *const *texts, size_t count,
                              int max_length, emo_error *error) {
    const int specials = (int)(self->opening->len + self->closing->len);
    if (max_length <= specials)
        return FAIL(error, EMO_BAD_INPUT,
                    "a length of %d tokens leaves no room for text beside %d special tokens",
                    max_length, specials);
    for (size_t t = 0; t < count; t++) {
        const char *end = NULL;
        if (!g_utf8_validate(texts[t], -1, &end))
            return FAIL(error, EMO_BAD_INPUT, "text %zu is not UTF-8", t + 1);
        if (end - texts[t] > TEXT_MAX_BYTES)
            return FAIL(error, EMO_BAD_INPUT, "text %zu is over the limit of %d MB", t + 1,
                        TEXT_MAX_BYTES >> 20);
    }
    return EMO_OK;
}

/* Turns the lengths in list->starts into offsets, and copies the blocks' ids there. */
static emo_status join_blocks(token_list *list, const encoded_block *blocks, emo_error *error) {
    for (size_t t = 0; t < list->texts; t++)
        list->starts[t + 1] += list->starts[t];
    TRY_ALLOC(list->ids, list->starts[list->texts], error);
    for (size_t first = 0; first < list->texts; first += TEXTS_PER_BLOCK) {
        const int32_t *ids = blocks[first / TEXTS_PER_BLOCK].ids;
        const size_t end = list->starts[MIN(first + TEXTS_PER_BLOCK, list->texts)];
        if (blocks[first / TEXTS_PER_BLOCK].overgrown)
            return refuse_growth(error);
        if (!ids)
            return FAIL_MEMORY(error, "the tokenized texts");
        memcpy(list->ids + list->starts[first], ids, (end - list->starts[first]) * sizeof *ids);
    }
    return EMO_OK;
}

emo_status tokenizer_encode(const tokenizer *self, const char *const *texts, size_t count,
                            int max_length, token_list **tokens, size_t *cut, emo_error *error) {
    TRY(check_input(self, texts, count, max_length, error));
    const size_t block_count = (count + TEXTS_PER_BLOCK - 1) / TEXTS_PER_BLOCK;
    AUTO(token_list) list = NULL;
    AUTO_FREE encoded_block *blocks = NULL;
    TRY_ALLOC(list, 1, error);
    TRY_ALLOC(list->starts, count + 1, error);
    TRY_ALLOC(blocks, block_count, error);
    list->texts = count;

#pragma omp parallel for schedule(dynamic) if (block_count > 1)
    for (size_t b = 0; b < block_count; b++) {
        const size_t first = b * TEXTS_PER_BLOCK;
        blocks[b] = encode_block(self, texts + first, MIN(TEXTS_PER_BLOCK, count - first),
                                 (size_t)max_length, list->starts + first + 1);
    }
    const emo_status status = join_blocks(list, blocks, error);
    size_t cut_count = 0;
    for (size_t b = 0; b < block_count; b++) {
        cut_count += blocks[b].cut;
        free(blocks[b].ids);
    }
    TRY(status);
    if (cut)
        *cut = cut_count;
    *tokens = TAKE(list);
    return EMO_OK;
}

/* WordPiece marks the pieces that go on with a word; the others mark those that start one. */
static span without_word_mark(const tokenizer *self, span piece) {
    if (self->model.prefix)
        return piece;
    const gunichar first = piece.start < piece.end
                               ? g_utf8_get_char_validated(piece.start, (gssize)span_length(piece))
                               : 0;
    return first == U'\u0120' || first == U'\u2581'
               ? (span){g_utf8_next_char(piece.start), piece.end}
               : (span){0};
}

emo_status tokenizer_add_words(const tokenizer *self, int most, lexicon *words, emo_error *error) {
    AUTO_FREE span *pieces = NULL;
    TRY_ALLOC(pieces, self->id_count, error);
    vocabulary_list(self->model.pieces, pieces, self->id_count);
    g_autoptr(GString) word = g_string_new(NULL);
    for (size_t id = 0; id < self->id_count && most > 0; id++) {
        const span piece = without_word_mark(self, pieces[id]);
        if (piece.start && word_alone(piece.start, span_length(piece), word)) {
            lexicon_add(words, word->str);
            most--;
        }
    }
    return EMO_OK;
}
