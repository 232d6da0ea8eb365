#include "text/lexicon.h"

struct lexicon {
    GStringChunk *text;
    GPtrArray *words;
    GHashTable *ids;
};

lexicon *lexicon_new(void) {
    lexicon *self = g_new(lexicon, 1);
    *self = (lexicon){g_string_chunk_new(1 << 16), g_ptr_array_new(),
                      g_hash_table_new(g_str_hash, g_str_equal)};
    g_ptr_array_add(self->words, "");
    return self;
}

void lexicon_free(lexicon *self) {
    if (!self)
        return;
    g_hash_table_unref(self->ids);
    g_ptr_array_unref(self->words);
    g_string_chunk_free(self->text);
    g_free(self);
}

int lexicon_size(const lexicon *self) {
    return (int)self->words->len;
}

const char *lexicon_word(const lexicon *self, int32_t id) {
    return self->words->pdata[id];
}

int32_t lexicon_find(const lexicon *self, const char *word) {
    return GPOINTER_TO_INT(g_hash_table_lookup(self->ids, word));
}

int32_t lexicon_add(lexicon *self, const char *word) {
    const int32_t known = lexicon_find(self, word), next = lexicon_size(self);
    if (known != UNKNOWN_WORD)
        return known;
    char *copy = g_string_chunk_insert(self->text, word);
    g_ptr_array_add(self->words, copy);
    g_hash_table_insert(self->ids, copy, GINT_TO_POINTER(next));
    return next;
}

static emo_status make_room(token_list *list, size_t needed, size_t *room, emo_error *error) {
    if (needed <= *room)
        return EMO_OK;
    int32_t *ids = array_resize(list->ids, 2 * needed, sizeof *ids);
    if (!ids)
        return FAIL_MEMORY(error, "the words of the texts");
    list->ids = ids;
    *room = 2 * needed;
    return EMO_OK;
}

emo_status lexicon_encode(lexicon *self, bool learn, const char *const *texts, size_t count,
                          int max_length, token_list **tokens, size_t *cut, emo_error *error) {
    AUTO(token_list) list = NULL;
    TRY_ALLOC(list, 1, error);
    TRY_ALLOC(list->starts, count + 1, error);
    list->texts = count;
    g_autoptr(GString) word = g_string_new(NULL);
    const bool ellipses = lexicon_find(self, ELLIPSIS) != UNKNOWN_WORD;
    size_t used = 0, room = 0;
    *cut = 0;
    for (size_t text = 0; text < count; text++) {
        const size_t end = used + max_length;
        TRY(make_room(list, end, &room, error));
        word_scan scan = {.text = texts[text], .ellipses = ellipses};
        while (used < end && word_next(&scan, word))
            list->ids[used++] =
                learn ? lexicon_add(self, word->str) : lexicon_find(self, word->str);
        *cut += word_next(&scan, word);
        list->starts[text + 1] = used;
    }
    *tokens = TAKE(list);
    return EMO_OK;
}
