#include "corpus/canonical.h"

#include "base/arrays.h"
#include "corpus/buffer.h"

/* Threads would cost fewer rows more than they save. */
enum { ROWS_WORTH_THREADS = 20000, ROWS_PER_TASK = 4096, ROWS_AHEAD = 32 };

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

/* A key is the top half of a row's hash, above the row. */
static uint32_t top_half(uint64_t hash) {
    return hash >> 32;
}

static int32_t row_of(uint64_t key) {
    return (int32_t)(key & UINT32_MAX);
}

/* A radix sort by the top halves of the texts' hashes or wordings. NULL if memory is short. */
static uint64_t *sorted_keys(const hashed_text *texts, size_t rows, bool by_wording) {
    enum { BITS = 11, DIGITS = 1 << BITS, PASSES = 3 };
    AUTO_FREE uint64_t *keys = dense_array(array_resize(NULL, rows, sizeof *keys));
    AUTO_FREE uint64_t *spare = dense_array(array_resize(NULL, rows, sizeof *spare));
    if (!keys || !spare)
        return NULL;
    uint32_t places[PASSES][DIGITS + 1] = {0};
    for (size_t r = 0; r < rows; r++) {
        const uint64_t top = top_half(by_wording ? texts[r].wording : texts[r].hash);
        keys[r] = top << 32 | r;
        for (int pass = 0; pass < PASSES; pass++)
            places[pass][(top >> pass * BITS) % DIGITS + 1]++;
    }
    for (int pass = 0; pass < PASSES; pass++) {
        for (int digit = 0; digit < DIGITS; digit++)
            places[pass][digit + 1] += places[pass][digit];
        uint64_t *from = keys;
        keys = spare;
        spare = from;
        for (size_t r = 0; r < rows; r++)
            keys[places[pass][(top_half(from[r]) >> pass * BITS) % DIGITS]++] = from[r];
    }
    return TAKE(keys);
}

/* The end of the keys that have the same top half as key `start`. */
static size_t run_end(const uint64_t *keys, size_t start, size_t count) {
    size_t end = start + 1;
    while (end < count && top_half(keys[end]) == top_half(keys[start]))
        end++;
    return end;
}

typedef struct arranging {
    corpus *data;
    const hashed_text *texts;
} arranging;

static int compare_texts(const hashed_text *a, const hashed_text *b) {
    if (a->hash != b->hash)
        return a->hash < b->hash ? -1 : 1;
    return strcmp(a->text, b->text);
}

static int compare_copies(const void *left, const void *right, void *user) {
    const int32_t a = *(const int32_t *)left, b = *(const int32_t *)right;
    const int order = compare_besides_text(((const arranging *)user)->data, a, b);
    return order ? order : a - b;
}

static int compare_rows(const void *left, const void *right, void *user) {
    const hashed_text *texts = ((const arranging *)user)->texts;
    const int order =
        compare_texts(&texts[*(const int32_t *)left], &texts[*(const int32_t *)right]);
    return order ? order : compare_copies(left, right, user);
}

/* Puts a run of keys in order; nearly always they are of one text. The corpus's `texts` get each
 * row's text, and stay NULL for a copy of the last. */
static void order_run(arranging *work, const uint64_t *keys, size_t start, size_t end) {
    const hashed_text *texts = work->texts;
    int32_t *order = work->data->order;
    bool one_text = true;
    for (size_t i = start; i < end; i++) {
        order[i] = row_of(keys[i]);
        one_text &= i == start || compare_texts(&texts[order[start]], &texts[order[i]]) == 0;
    }
    if (end - start > 1)
        qsort_r(order + start, end - start, sizeof *order, one_text ? compare_copies : compare_rows,
                work);
    for (size_t i = start; i < end; i++)
        if (i == start || (!one_text && compare_texts(&texts[order[i - 1]], &texts[order[i]]) != 0))
            work->data->texts[i] = texts[order[i]].text;
}

static emo_status order_rows(arranging *work, const uint64_t *keys, emo_error *error) {
    corpus *data = work->data;
    TRY_ALLOC_DENSE(data->order, data->rows, error);
    TRY_ALLOC_DENSE(data->text_ids, data->rows, error);
    TRY_ALLOC_DENSE(data->texts, data->rows, error);
#pragma omp parallel for schedule(dynamic, ROWS_PER_TASK) if (data->rows >= ROWS_WORTH_THREADS)
    for (size_t i = 0; i < data->rows; i++) {
        __builtin_prefetch(&work->texts[row_of(keys[MIN(i + ROWS_AHEAD, data->rows - 1)])]);
        if (i == 0 || top_half(keys[i]) != top_half(keys[i - 1]))
            order_run(work, keys, i, run_end(keys, i, data->rows));
    }
    for (size_t i = 0; i < data->rows; i++) {
        if (data->texts[i])
            data->texts[data->text_count++] = data->texts[i];
        data->text_ids[data->order[i]] = (int32_t)data->text_count - 1;
    }
    return EMO_OK;
}

static void join(int32_t *parents, int32_t item, int32_t other) {
    const int32_t a = forest_root(parents, item), b = forest_root(parents, other);
    parents[MAX(a, b)] = MIN(a, b);
}

static int compare_wordings(const void *left, const void *right, void *user) {
    const hashed_text *texts = user;
    const uint64_t a = texts[row_of(*(const uint64_t *)left)].wording;
    const uint64_t b = texts[row_of(*(const uint64_t *)right)].wording;
    return (a > b) - (a < b);
}

/* An uncased encoder cannot tell texts apart that differ only in case and spacing, so one of them
 * in training gives the other's answer away. A chance collision only joins two more units. */
static void join_spellings(const arranging *work, uint64_t *keys, int32_t *parents) {
    const int32_t *ids = work->data->text_ids;
    void *texts = (void *)work->texts;
    for (size_t start = 0, end; start < work->data->rows; start = end) {
        end = run_end(keys, start, work->data->rows);
        bool one_text = true;
        for (size_t i = start + 1; i < end; i++)
            one_text &= ids[row_of(keys[i])] == ids[row_of(keys[start])];
        if (one_text)
            continue;
        qsort_r(keys + start, end - start, sizeof *keys, compare_wordings, texts);
        for (size_t i = start + 1; i < end; i++)
            if (compare_wordings(&keys[i - 1], &keys[i], texts) == 0)
                join(parents, ids[row_of(keys[i - 1])], ids[row_of(keys[i])]);
    }
}

/* Union-find over the texts, then the groups. A root is its unit's first text. */
static emo_status join_units(const arranging *work, uint64_t *by_wording, emo_error *error) {
    corpus *data = work->data;
    const size_t items = data->text_count + data->groups.count;
    AUTO_FREE int32_t *parents = NULL;
    TRY_ALLOC_DENSE(parents, items, error);
    TRY_ALLOC_DENSE(data->units, data->rows, error);
    for (size_t i = 0; i < items; i++)
        parents[i] = (int32_t)i;
    join_spellings(work, by_wording, parents);
    for (size_t r = 0; data->groups.ids && r < data->rows; r++)
        if (data->groups.ids[r] >= 0)
            join(parents, data->text_ids[r], (int32_t)data->text_count + data->groups.ids[r]);
    /* A parent comes before its children, so each text's entry can turn into its unit. */
    for (int32_t t = 0; t < (int32_t)data->text_count; t++)
        parents[t] = parents[t] == t ? (int32_t)data->unit_count++ : parents[parents[t]];
    for (size_t r = 0; r < data->rows; r++)
        data->units[r] = parents[data->text_ids[r]];
    return EMO_OK;
}

emo_status canonical_arrange(corpus *data, const hashed_text *texts, emo_error *error) {
    AUTO_FREE uint64_t *by_hash = NULL, *by_wording = NULL;
#pragma omp parallel sections if (data->rows >= ROWS_WORTH_THREADS)
    {
#pragma omp section
        by_hash = sorted_keys(texts, data->rows, false);
#pragma omp section
        by_wording = sorted_keys(texts, data->rows, true);
    }
    if (!by_hash || !by_wording)
        return FAIL_MEMORY(error, "sorting the rows");
    arranging work = {data, texts};
    TRY(order_rows(&work, by_hash, error));
    free(TAKE(by_hash));
    return join_units(&work, by_wording, error);
}
