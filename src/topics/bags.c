#include "topics/bags.h"

#include <string.h>

/* A longer run of letters is a key or an address, which tells a reader nothing. */
enum { LONGEST_WORD_BYTES = 100 };

emo_status word_counts_new(size_t texts, size_t entries, word_counts **out, emo_error *error) {
    AUTO(word_counts) matrix = NULL;
    TRY_ALLOC(matrix, 1, error);
    matrix->texts = texts;
    TRY_ALLOC(matrix->starts, texts + 1, error);
    TRY_ALLOC(matrix->ids, entries, error);
    TRY_ALLOC(matrix->counts, entries, error);
    *out = TAKE(matrix);
    return EMO_OK;
}

void word_counts_free(word_counts *matrix) {
    if (!matrix)
        return;
    free(matrix->starts);
    free(matrix->ids);
    free(matrix->counts);
    free(matrix);
}

int32_t word_bags_find(const word_bags *bags, const char *spelling) {
    return GPOINTER_TO_INT(g_hash_table_lookup(bags->ids, spelling)) - 1;
}

static int32_t find_or_add(word_bags *bags, const char *spelling) {
    const int32_t known = word_bags_find(bags, spelling);
    if (known >= 0)
        return known;
    const int32_t id = (int32_t)bags->matrix->words++;
    char *kept = g_string_chunk_insert(bags->spellings, spelling);
    bags->words[id].spelling = kept;
    g_hash_table_insert(bags->ids, kept, GINT_TO_POINTER(id + 1));
    return id;
}

emo_status word_bags_new(const char *const *texts, size_t count, word_bags **out,
                         emo_error *error) {
    AUTO(word_bags) bags = NULL;
    AUTO_FREE size_t *after_latest = NULL; /* for each word, one past its latest entry */
    g_autoptr(GString) word = g_string_new(NULL);
    /* No word takes under two bytes of a text, its separator included. Pages of these arrays that
     * stay unused cost no memory. */
    size_t most_words = 0, used = 0;
    for (size_t text = 0; text < count; text++)
        most_words += strlen(texts[text]) / 2 + 1;
    TRY_ALLOC(bags, 1, error);
    bags->ids = g_hash_table_new(g_str_hash, g_str_equal);
    bags->spellings = g_string_chunk_new(1 << 16);
    TRY(word_counts_new(count, most_words, &bags->matrix, error));
    TRY_ALLOC(bags->words, most_words, error);
    TRY_ALLOC(after_latest, most_words, error);
    word_counts *matrix = bags->matrix;
    for (size_t text = 0; text < count; text++) {
        for (word_scan scan = {.text = texts[text]}; word_next(&scan, word);) {
            if (word->len > LONGEST_WORD_BYTES)
                continue;
            const int32_t id = find_or_add(bags, word->str);
            if (after_latest[id] <= matrix->starts[text]) {
                matrix->ids[used] = id;
                after_latest[id] = ++used;
                bags->words[id].texts++;
            }
            matrix->counts[after_latest[id] - 1]++;
        }
        matrix->starts[text + 1] = used;
    }
    *out = TAKE(bags);
    return EMO_OK;
}

void word_bags_free(word_bags *bags) {
    if (!bags)
        return;
    word_counts_free(bags->matrix);
    free(bags->words);
    g_hash_table_unref(bags->ids);
    g_string_chunk_free(bags->spellings);
    free(bags);
}

void word_bags_drop(word_bags *bags, const word_set *stop_words) {
    word_counts *matrix = bags->matrix;
    for (bag_word *word = bags->words; word < bags->words + matrix->words; word++)
        if (!word_is_substantial(word->spelling) || word_set_has(stop_words, word->spelling))
            word->texts = 0;
    size_t kept = 0;
    for (size_t text = 0, entry = 0; text < matrix->texts; text++) {
        for (; entry < matrix->starts[text + 1]; entry++)
            if (bags->words[matrix->ids[entry]].texts) {
                matrix->ids[kept] = matrix->ids[entry];
                matrix->counts[kept++] = matrix->counts[entry];
            }
        matrix->starts[text + 1] = kept;
    }
}
