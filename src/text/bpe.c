/* Byte-pair encoding (Sennrich et al. 2016): start from characters, and keep applying the most
 * urgent merge, the leftmost first. A heap keeps a very long word from taking quadratic time. */
#include "text/subword.h"

typedef struct symbol {
    int32_t id; /* NO_TOKEN once merged into its left neighbour */
    int32_t previous;
    int32_t next; /* -1 at either end */
} symbol;

/* A word while it is being merged. A heap entry is a merge's rank above its left symbol's place. */
typedef struct merging {
    const subword_model *model;
    symbol *symbols;
    uint64_t *heap;
    size_t waiting;
} merging;

static span key_of(const int32_t pair[2]) {
    return (span){(const char *)pair, (const char *)(pair + 2)};
}

static void offer(merging *word, int32_t left) {
    if (left < 0 || word->symbols[left].next < 0)
        return;
    const int32_t pair[2] = {word->symbols[left].id, word->symbols[word->symbols[left].next].id};
    const int32_t rank = vocabulary_find(word->model->ranks, key_of(pair));
    if (rank == NO_TOKEN)
        return;
    const uint64_t entry = (uint64_t)rank << 32 | (uint32_t)left;
    size_t at = word->waiting++;
    for (; at > 0 && word->heap[(at - 1) / 2] > entry; at = (at - 1) / 2)
        word->heap[at] = word->heap[(at - 1) / 2];
    word->heap[at] = entry;
}

static uint64_t take_most_urgent(merging *word) {
    const uint64_t first = word->heap[0];
    const uint64_t last = word->heap[--word->waiting];
    size_t at = 0;
    for (size_t child = 1; child < word->waiting; at = child, child = 2 * at + 1) {
        child += child + 1 < word->waiting && word->heap[child + 1] < word->heap[child];
        if (word->heap[child] >= last)
            break;
        word->heap[at] = word->heap[child];
    }
    word->heap[at] = last;
    return first;
}

static void merge_all(merging *word) {
    while (word->waiting > 0) {
        const uint64_t entry = take_most_urgent(word);
        const merge_rule rule = g_array_index(word->model->merges, merge_rule, entry >> 32);
        const int32_t place = (int32_t)(entry & UINT32_MAX);
        symbol *left = &word->symbols[place];
        if (left->id != rule.left || left->next < 0 || word->symbols[left->next].id != rule.right)
            continue; /* an earlier merge took one of the two */
        symbol *right = &word->symbols[left->next];
        left->id = rule.merged;
        left->next = right->next;
        right->id = NO_TOKEN;
        if (left->next >= 0)
            word->symbols[left->next].previous = place;
        offer(word, left->previous);
        offer(word, place);
    }
}

static int32_t split_into_characters(const subword_model *model, span word, symbol *symbols) {
    int32_t count = 0;
    bool after_unknown = false;
    for (const char *at = word.start; at < word.end; at = g_utf8_next_char(at)) {
        const int32_t id = vocabulary_find(model->pieces, (span){at, g_utf8_next_char(at)});
        const bool unknown = id == NO_TOKEN;
        if (!unknown || (model->unknown != NO_TOKEN && !(model->fuse_unknown && after_unknown))) {
            symbols[count] = (symbol){unknown ? model->unknown : id, count - 1, count + 1};
            count++;
        }
        after_unknown = unknown;
    }
    if (count > 0)
        symbols[count - 1].next = -1;
    return count;
}

static void encode(const subword_model *model, span text, subword_work *work) {
    const int32_t whole =
        model->whole_words_first ? vocabulary_find(model->pieces, text) : NO_TOKEN;
    if (whole != NO_TOKEN) {
        g_array_append_val(work->ids, whole);
        return;
    }
    /* Each merge takes one entry off the heap and adds at most two. */
    const size_t most = span_length(text);
    merging word = {.model = model};
    word.heap = subword_nodes(work, most * (2 * sizeof(uint64_t) + sizeof(symbol)));
    word.symbols = (symbol *)(word.heap + 2 * most);
    const int32_t count = split_into_characters(model, text, word.symbols);
    for (int32_t left = 0; left < count; left++)
        offer(&word, left);
    merge_all(&word);
    for (int32_t at = 0; at >= 0 && at < count; at = word.symbols[at].next)
        g_array_append_val(work->ids, word.symbols[at].id);
}

static const char *unsupported_setting(const json_t *step) {
    if (json_number_value(json_object_get(step, "dropout")) > 0)
        return "dropout";
    if (step_flag(step, "byte_fallback", false))
        return "byte_fallback";
    if (*json_text_or(step, "continuing_subword_prefix", ""))
        return "continuing_subword_prefix";
    return *json_text_or(step, "end_of_word_suffix", "") ? "end_of_word_suffix" : NULL;
}

emo_status bpe_init(subword_model *model, const json_t *step, GArray *merges, emo_error *error) {
    if (unsupported_setting(step))
        return FAIL(error, EMO_BAD_INPUT, "BPE with %s is not supported",
                    unsupported_setting(step));
    model->encode = encode;
    model->unknown = vocabulary_find_string(model->pieces, json_text_or(step, "unk_token", NULL));
    model->fuse_unknown = step_flag(step, "fuse_unk", false);
    model->whole_words_first = step_flag(step, "ignore_merges", false);
    model->merges = g_array_ref(merges);
    model->ranks = vocabulary_new();
    for (guint rank = 0; rank < merges->len; rank++) {
        const merge_rule rule = g_array_index(merges, merge_rule, rank);
        vocabulary_add(model->ranks, key_of((int32_t[]){rule.left, rule.right}), (int32_t)rank);
    }
    return EMO_OK;
}
