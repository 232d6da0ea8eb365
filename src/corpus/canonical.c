#include "corpus/canonical.h"

#include <glib.h>
#include <string.h>

#include "base/random.h"

static uint64_t word_at(const char *bytes) {
    uint64_t word;
    memcpy(&word, bytes, sizeof word);
    return GUINT64_FROM_LE(word);
}

static void mix(rng *mixer, uint64_t word) {
    mixer->state = (mixer->state ^ word) * 0x9FB21C651E98DF25U;
    mixer->state ^= mixer->state >> 29;
}

uint64_t canonical_hash(const char *text, size_t size) {
    rng mixer = {size};
    const size_t rest = size % sizeof(uint64_t);
    for (size_t at = 0; at < size - rest; at += sizeof(uint64_t))
        mix(&mixer, word_at(text + at));
    if (rest > 0 && size > rest) {
        mix(&mixer, word_at(text + size - sizeof(uint64_t)) >> (64 - 8 * rest));
    } else if (rest > 0) {
        char padded[sizeof(uint64_t)] = {0};
        mix(&mixer, word_at(memcpy(padded, text, rest)));
    }
    return rng_next(&mixer);
}

/* Threads would cost fewer rows more than they save. */
enum { ROWS_WORTH_THREADS = 20000, ROWS_PER_TASK = 4096 };

typedef struct row_hashes {
    uint64_t text, wording;
} row_hashes;

typedef struct sort_entry {
    row_hashes hashes;
    size_t start;
    int32_t row;
} sort_entry;

static int compare_texts(const corpus *data, const sort_entry *a, const sort_entry *b) {
    if (a->hashes.text != b->hashes.text)
        return a->hashes.text < b->hashes.text ? -1 : 1;
    return strcmp(data->text_bytes + a->start, data->text_bytes + b->start);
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

static void hash_rows(const corpus *data, const size_t *starts, row_hashes *hashes) {
#pragma omp parallel if (data->rows >= ROWS_WORTH_THREADS)
    {
        GString *room = g_string_new(NULL);
#pragma omp for schedule(dynamic, ROWS_PER_TASK) nowait
        for (size_t r = 0; r < data->rows; r++) {
            const char *text = data->text_bytes + starts[r];
            hashes[r] = (row_hashes){canonical_hash(text, strlen(text)), wording_hash(text, room)};
        }
        g_string_free(room, TRUE);
    }
}

/* A bucket has a few rows, unless a text has many copies. */
static void sort_bucket(corpus *data, sort_entry *first, sort_entry *end) {
    enum { FEW = 16 };
    if (end - first > FEW) {
        qsort_r(first, end - first, sizeof *first, compare_rows, data);
        return;
    }
    for (sort_entry *next = first; next < end; next++) {
        const sort_entry moved = *next;
        sort_entry *place = next;
        for (; place > first && compare_rows(&moved, place - 1, data) < 0; place--)
            *place = place[-1];
        *place = moved;
    }
}

/* Hashes are uniform, so their top bits cut the rows into buckets that are quick to sort. */
static emo_status sort_rows(corpus *data, const size_t *starts, sort_entry *sorted,
                            emo_error *error) {
    const int bits = (int)g_bit_storage(data->rows / 4);
    const size_t buckets = (size_t)1 << bits;
    AUTO_FREE uint32_t *ends = NULL;
    AUTO_FREE row_hashes *hashes = NULL;
    TRY_ALLOC(ends, buckets + 1, error);
    TRY_ALLOC(hashes, data->rows, error);
    hash_rows(data, starts, hashes);
    for (size_t r = 0; r < data->rows; r++)
        ends[(hashes[r].text >> (64 - bits)) + 1]++;
    for (size_t b = 0; b < buckets; b++)
        ends[b + 1] += ends[b];
    for (size_t r = 0; r < data->rows; r++)
        sorted[ends[hashes[r].text >> (64 - bits)]++] =
            (sort_entry){hashes[r], starts[r], (int32_t)r};
#pragma omp parallel for schedule(dynamic, ROWS_PER_TASK) if (data->rows >= ROWS_WORTH_THREADS)
    for (size_t b = 0; b < buckets; b++)
        sort_bucket(data, sorted + (b ? ends[b - 1] : 0), sorted + ends[b]);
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

/* Eight ASCII bytes are lowered at once, and then each is kept or passed over without a branch. */
static char *append_ascii_wording(char *end, uint64_t word) {
    const uint64_t ones = UINT64_MAX / 255, tops = ones << 7;
    const uint64_t capitals = (word + (0x80 - 'A') * ones) & ~(word + (0x7F - 'Z') * ones) & tops;
    const uint64_t lower = word | capitals >> 2, kept = (word + (0x7F - ' ') * ones) >> 7 & ones;
    const uint64_t ends = kept * ones; /* each byte: how many are kept up to there */
#pragma GCC unroll 8
    for (int shift = 0; shift < 64; shift += 8)
        end[(guchar)((ends - kept) >> shift)] = (char)(lower >> shift);
    return end + (ends >> 56);
}

/* Lower case is never twice as long. */
uint64_t wording_hash(const char *text, GString *room) {
    const uint64_t tops = UINT64_MAX / 255 << 7;
    const size_t size = strlen(text);
    char *const start = g_string_set_size(room, 2 * size + 1)->str, *end = start;
    for (const char *at = text; *at;) {
        if ((size_t)(text + size - at) >= sizeof tops && (word_at(at) & tops) == 0) {
            end = append_ascii_wording(end, word_at(at));
            at += sizeof tops;
        } else if ((guchar)*at < 0x80) {
            *end = (char)(*at | ((guchar)(*at - 'A') < 26) << 5);
            end += *at++ > ' ';
        } else {
            const gunichar letter = g_utf8_get_char(at);
            if (!g_unichar_isspace(letter))
                end += g_unichar_to_utf8(g_unichar_tolower(letter), end);
            at = g_utf8_next_char(at);
        }
    }
    return canonical_hash(start, (size_t)(end - start));
}

/* An uncased encoder cannot tell texts apart that differ only in case and spacing, so one of them
 * in training gives the other's answer away. A chance collision only joins two more units. */
static emo_status join_spellings(const corpus *data, const uint64_t *hashes, int32_t *parents,
                                 emo_error *error) {
    const size_t slots = (size_t)2 << g_bit_storage(data->text_count);
    AUTO_FREE int32_t *holders = NULL; /* a text's number from 1; 0 for an empty slot */
    TRY_ALLOC(holders, slots, error);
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
static emo_status join_units(corpus *data, const uint64_t *wordings, emo_error *error) {
    const size_t items = data->text_count + data->groups.count;
    AUTO_FREE int32_t *parents = NULL;
    AUTO_FREE int32_t *unit_of_text = NULL;
    TRY_ALLOC(parents, items, error);
    TRY_ALLOC(unit_of_text, data->text_count, error);
    TRY_ALLOC(data->units, data->rows, error);
    for (size_t i = 0; i < items; i++)
        parents[i] = (int32_t)i;
    TRY(join_spellings(data, wordings, parents, error));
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

emo_status canonical_arrange(corpus *data, const size_t *starts, emo_error *error) {
    AUTO_FREE sort_entry *sorted = NULL;
    AUTO_FREE uint64_t *wordings = NULL; /* of the distinct texts */
    TRY_ALLOC(sorted, data->rows, error);
    TRY_ALLOC(wordings, data->rows, error);
    TRY_ALLOC(data->order, data->rows, error);
    TRY_ALLOC(data->text_ids, data->rows, error);
    TRY_ALLOC(data->texts, data->rows, error);
    TRY(sort_rows(data, starts, sorted, error));
    for (size_t i = 0; i < data->rows; i++) {
        if (i == 0 || compare_texts(data, &sorted[i - 1], &sorted[i]) != 0) {
            wordings[data->text_count] = sorted[i].hashes.wording;
            data->texts[data->text_count++] = data->text_bytes + sorted[i].start;
        }
        data->order[i] = sorted[i].row;
        data->text_ids[sorted[i].row] = (int32_t)data->text_count - 1;
    }
    free(TAKE(sorted));
    return join_units(data, wordings, error);
}
