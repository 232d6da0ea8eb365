#include "text/mask.h"

#include <string.h>

#include "text/words.h"

/* `counters` leads from each word to its count of replacements. True if any was replaced. */
static bool mask_text(const char *text, GHashTable *counters, GString *word, GString *out) {
    size_t copied = 0;
    g_string_truncate(out, 0);
    for (word_scan scan = {.text = text}; word_next(&scan, word);) {
        size_t *counter = g_hash_table_lookup(counters, word->str);
        if (!counter)
            continue;
        ++*counter;
        if (scan.start >= copied) { /* overlapping Han pairs share one mask */
            g_string_append_len(out, text + copied, (gssize)(scan.start - copied));
            g_string_append(out, "...");
        }
        copied = scan.end;
    }
    g_string_append(out, text + copied);
    return copied > 0;
}

emo_status mask_words(const char *const *texts, size_t count, const char *const *words,
                      size_t word_count, masked_texts **masked, emo_error *error) {
    AUTO(masked_texts) result = NULL;
    TRY_ALLOC(result, 1, error);
    TRY_ALLOC(result->texts, count, error);
    TRY_ALLOC(result->replacements, word_count, error);
    result->count = count;

    g_autoptr(GHashTable) counters = g_hash_table_new(g_str_hash, g_str_equal);
    for (size_t w = word_count; w-- > 0;)
        g_hash_table_insert(counters, (char *)words[w], &result->replacements[w]);

    g_autoptr(GString) word = g_string_new(NULL);
    g_autoptr(GString) out = g_string_new(NULL);
    for (size_t t = 0; t < count; t++) {
        result->changed += mask_text(texts[t], counters, word, out);
        result->texts[t] = strdup(out->str);
        if (!result->texts[t])
            return FAIL_MEMORY(error, "the masked texts");
    }
    *masked = TAKE(result);
    return EMO_OK;
}

void masked_texts_free(masked_texts *masked) {
    if (!masked)
        return;
    for (size_t t = 0; t < masked->count; t++)
        free(masked->texts[t]);
    free(masked->texts);
    free(masked->replacements);
    free(masked);
}
