/* Masking's control: for each word that masking hides, another that is about as frequent and
 * describes no topic. What this changes is the effect of holes in the texts, not of their topics.
 */
#include "base/random.h"
#include "study/fixes/method_mask.h"
#include "text/words.h"

/* A word's stand-in is drawn from this many of those nearest in frequency. */
enum { NEAREST_WORDS = 8 };

typedef struct counted_word {
    const char *word;
    size_t count;
} counted_word;

static int commoner_first(const void *a, const void *b) {
    const counted_word *left = a, *right = b;
    if (left->count != right->count)
        return left->count < right->count ? 1 : -1;
    return strcmp(left->word, right->word);
}

/* The words that describe no topic, from the commonest down. */
static GArray *list_others(const topic_set *topics, GHashTable *counts) {
    g_autoptr(GHashTable) describing = g_hash_table_new(g_str_hash, g_str_equal);
    for (size_t id = 0; id < topics->count; id++)
        for (size_t i = 0; i < topics->topics[id].word_count; i++)
            g_hash_table_add(describing, topics->topics[id].words[i]);
    GArray *others = g_array_new(false, false, sizeof(counted_word));
    GHashTableIter at;
    gpointer word, count;
    for (g_hash_table_iter_init(&at, counts); g_hash_table_iter_next(&at, &word, &count);)
        if (word_is_substantial(word) && !g_hash_table_contains(describing, word))
            g_array_append_vals(others, &(counted_word){word, GPOINTER_TO_SIZE(count)}, 1);
    g_array_sort(others, commoner_first);
    return others;
}

/* Removes and returns one of the words whose count is near `count`. */
static const char *draw_like(GArray *others, size_t count, rng *random) {
    guint place = 0;
    while (place < others->len && g_array_index(others, counted_word, place).count > count)
        place++;
    const guint span = MIN(NEAREST_WORDS, others->len);
    const guint first = MIN(place - MIN(place, span / 2), others->len - span);
    const guint drawn = first + (guint)rng_below(random, span);
    const char *word = g_array_index(others, counted_word, drawn).word;
    g_array_remove_index(others, drawn);
    return word;
}

static emo_status prepare(const method_request *request, const partition *hidden,
                          const progress *listener, method_setup *setup, emo_error *error) {
    g_autoptr(GPtrArray) topical = mask_topic_words(request, hidden);
    g_autoptr(GHashTable) counts = count_words_in(request, setup, partition_rows(hidden));
    g_autoptr(GArray) others = list_others(request->topics, counts);
    g_autoptr(GPtrArray) words = g_ptr_array_new();
    rng random = rng_derive((uint64_t)request->options->seed, "random words", 0);
    for (guint i = 0; i < topical->len && others->len; i++) {
        const size_t count = count_of(counts, topical->pdata[i]);
        g_ptr_array_add(words, (char *)draw_like(others, count, &random));
    }
    return mask_material(request, words, listener, setup, error);
}

const method METHOD_MASK_RANDOM = {
    .name = "mask-random",
    .title = "masking random words",
    .description = "A control for masking: as many other words, about as frequent, are replaced by "
                   "\"...\".",
    .is_control = true,
    .prepare = prepare};
