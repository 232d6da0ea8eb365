#include "corpus/canonical.h"

#include <glib.h>
#include <string.h>

#include "base/random.h"

uint64_t canonical_hash(const char *text, size_t size) {
    rng mixer = {size};
    for (size_t at = 0; at < size; at += sizeof(uint64_t)) {
        uint64_t word = 0;
        if (size - at >= sizeof word)
            memcpy(&word, text + at, sizeof word);
        else
            memcpy(&word, text + at, size - at);
        mixer.state = (mixer.state ^ GUINT64_FROM_LE(word)) * 0x9FB21C651E98DF25U;
        mixer.state ^= mixer.state >> 29;
    }
    return rng_next(&mixer);
}

typedef struct sort_entry {
    row_text text;
    int32_t row;
} sort_entry;

static int compare_texts(const corpus *data, const sort_entry *a, const sort_entry *b) {
    if (a->text.hash != b->text.hash)
        return a->text.hash < b->text.hash ? -1 : 1;
    return strcmp(data->text_bytes + a->text.start, data->text_bytes + b->text.start);
}

static int compare_labels(const label_set *labels, int32_t a, int32_t b) {
    for (size_t i = 0; i < labels->count; i++) {
        const float x = labels->values[a * labels->count + i];
        const float y = labels->values[b * labels->count + i];
        if (x != y)
            return x < y ? -1 : 1;
    }
    return 0;
}

static int compare_categories(const category_set *set, int32_t a, int32_t b) {
    return set->ids ? set->ids[a] - set->ids[b] : 0;
}

static int compare_besides_text(const corpus *data, int32_t a, int32_t b) {
    int order = compare_labels(&data->labels, a, b);
    order = order ? order : compare_labels(&data->appraisals, a, b);
    order = order ? order : compare_categories(&data->topics, a, b);
    return order ? order : compare_categories(&data->groups, a, b);
}

static int compare_rows(const void *left, const void *right, void *user) {
    const corpus *data = user;
    const sort_entry *a = left, *b = right;
    int order = compare_texts(data, a, b);
    order = order ? order : compare_besides_text(data, a->row, b->row);
    return order ? order : a->row - b->row;
}

emo_status canonical_break_ties(const corpus *data,
                                int (*compare)(const void *, const void *, void *), void *user,
                                int32_t **out, emo_error *error) {
    int32_t *order;
    TRY_ALLOC(order, data->rows, error);
    memcpy(order, data->order, data->rows * sizeof *order);
    for (size_t start = 0, end = 1; start < data->rows; start = end++) {
        while (end < data->rows && data->text_ids[order[end]] == data->text_ids[order[start]] &&
               compare_besides_text(data, order[end], order[start]) == 0)
            end++;
        qsort_r(order + start, end - start, sizeof *order, compare, user);
    }
    *out = order;
    return EMO_OK;
}

/* Hashes are uniform, so their top bits cut the rows into buckets that are quick to sort. */
static emo_status sort_rows(corpus *data, const row_text *texts, sort_entry *sorted,
                            emo_error *error) {
    const int bits = (int)g_bit_storage(data->rows / 4);
    const size_t buckets = (size_t)1 << bits;
    AUTO_FREE uint32_t *ends = NULL;
    TRY_ALLOC(ends, buckets + 1, error);
    for (size_t r = 0; r < data->rows; r++)
        ends[(texts[r].hash >> (64 - bits)) + 1]++;
    for (size_t b = 0; b < buckets; b++)
        ends[b + 1] += ends[b];
    for (size_t r = 0; r < data->rows; r++)
        sorted[ends[texts[r].hash >> (64 - bits)]++] = (sort_entry){texts[r], (int32_t)r};
    for (size_t b = 0, start = 0; b < buckets; start = ends[b++])
        if (ends[b] - start > 1)
            qsort_r(sorted + start, ends[b] - start, sizeof *sorted, compare_rows, data);
    return EMO_OK;
}

static int32_t find_root(int32_t *parents, int32_t item) {
    while (parents[item] != item)
        item = parents[item] = parents[parents[item]];
    return item;
}

static void join(int32_t *parents, int32_t item, int32_t other) {
    const int32_t a = find_root(parents, item), b = find_root(parents, other);
    parents[MAX(a, b)] = MIN(a, b);
}

/* Lower case is never twice as long. */
uint64_t wording_hash(const char *text, GString *room) {
    char *const start = g_string_set_size(room, 2 * strlen(text) + 1)->str, *end = start;
    for (const char *at = text; *at;) {
        const guchar byte = (guchar)*at;
        if (G_LIKELY(byte < 0x80)) {
            *end = (char)(byte | ((guchar)(byte - 'A') < 26) << 5);
            end += byte > ' ';
            at++;
            continue;
        }
        const gunichar letter = g_utf8_get_char(at);
        if (!g_unichar_isspace(letter))
            end += g_unichar_to_utf8(g_unichar_tolower(letter), end);
        at = g_utf8_next_char(at);
    }
    return canonical_hash(start, (size_t)(end - start));
}

/* An uncased encoder cannot tell texts apart that differ only in case and spacing, so one of them
 * in training gives the other's answer away. A chance collision only joins two more units. */
static emo_status join_spellings(const corpus *data, const row_text *texts, int32_t *parents,
                                 emo_error *error) {
    const size_t slots = (size_t)2 << g_bit_storage(data->text_count);
    AUTO_FREE uint64_t *hashes = NULL;
    AUTO_FREE int32_t *holders = NULL; /* a text's number from 1; 0 for an empty slot */
    TRY_ALLOC(hashes, data->text_count, error);
    TRY_ALLOC(holders, slots, error);
    g_autoptr(GString) room = g_string_new(NULL);
    /* In the order of the rows, the texts lie one after another in memory. */
    for (size_t r = 0; r < data->rows; r++)
        hashes[data->text_ids[r]] = wording_hash(data->text_bytes + texts[r].start, room);
    for (int32_t t = 0; t < (int32_t)data->text_count; t++) {
        size_t slot = hashes[t] & (slots - 1);
        while (holders[slot] && hashes[holders[slot] - 1] != hashes[t])
            slot = (slot + 1) & (slots - 1);
        if (holders[slot])
            join(parents, t, holders[slot] - 1);
        holders[slot] = t + 1;
    }
    return EMO_OK;
}

/* Union-find over the texts, then the groups. A root is its unit's first text. */
static emo_status join_units(corpus *data, const row_text *texts, emo_error *error) {
    const size_t items = data->text_count + data->groups.count;
    AUTO_FREE int32_t *parents = NULL;
    AUTO_FREE int32_t *unit_of_text = NULL;
    TRY_ALLOC(parents, items, error);
    TRY_ALLOC(unit_of_text, data->text_count, error);
    TRY_ALLOC(data->units, data->rows, error);
    for (size_t i = 0; i < items; i++)
        parents[i] = (int32_t)i;
    TRY(join_spellings(data, texts, parents, error));
    for (size_t r = 0; data->groups.ids && r < data->rows; r++)
        if (data->groups.ids[r] >= 0)
            join(parents, data->text_ids[r], (int32_t)data->text_count + data->groups.ids[r]);
    for (int32_t t = 0; t < (int32_t)data->text_count; t++) {
        const int32_t root = find_root(parents, t);
        unit_of_text[t] = root == t ? (int32_t)data->unit_count++ : unit_of_text[root];
    }
    for (size_t r = 0; r < data->rows; r++)
        data->units[r] = unit_of_text[data->text_ids[r]];
    return EMO_OK;
}

emo_status canonical_arrange(corpus *data, const row_text *texts, emo_error *error) {
    AUTO_FREE sort_entry *sorted = NULL;
    TRY_ALLOC(sorted, data->rows, error);
    TRY_ALLOC(data->order, data->rows, error);
    TRY_ALLOC(data->text_ids, data->rows, error);
    TRY_ALLOC(data->texts, data->rows, error);
    TRY(sort_rows(data, texts, sorted, error));
    for (size_t i = 0; i < data->rows; i++) {
        if (i == 0 || compare_texts(data, &sorted[i - 1], &sorted[i]) != 0)
            data->texts[data->text_count++] = data->text_bytes + sorted[i].text.start;
        data->order[i] = sorted[i].row;
        data->text_ids[sorted[i].row] = (int32_t)data->text_count - 1;
    }
    return join_units(data, texts, error);
}
