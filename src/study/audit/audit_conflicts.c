#include "study/audit/audit_conflicts.h"

#include <math.h>

#include "corpus/canonical.h"
#include "text/plain.h"

enum { CONFLICTS_LISTED = 200, VERSIONS_LISTED = 10, ROWS_LISTED = 10, CHARACTERS_LISTED = 300 };

typedef struct copy {
    uint64_t wording;
    int32_t row; /* of the corpus */
} copy;

typedef struct conflict {
    const copy *first;
    size_t count;
} conflict;

static const float *labels_of(const corpus *source, const copy *own) {
    return source->labels.values + (size_t)own->row * source->labels.count;
}

static int compare_labels(const corpus *source, const copy *a, const copy *b) {
    const float *left = labels_of(source, a), *right = labels_of(source, b);
    for (size_t label = 0; label < source->labels.count; label++)
        if (left[label] != right[label])
            return left[label] < right[label] ? 1 : -1;
    return 0;
}

static int compare_copies(const void *left, const void *right, void *source) {
    const copy *a = left, *b = right;
    if (a->wording != b->wording)
        return a->wording < b->wording ? -1 : 1;
    const int order = compare_labels(source, a, b);
    return order ? order : a->row - b->row;
}

/* Ratings seldom agree exactly, so they conflict from half of their scale. */
static bool disagree(const audit_subject *subject, conflict same) {
    for (int label = 0; label < subject->data.labels; label++) {
        float least = INFINITY, most = -INFINITY;
        for (const copy *own = same.first; own < same.first + same.count; own++) {
            least = fminf(least, labels_of(subject->source, own)[label]);
            most = fmaxf(most, labels_of(subject->source, own)[label]);
        }
        if (most > least && most - least >= (subject->highest[label] - subject->lowest[label]) / 2)
            return true;
    }
    return false;
}

/* The ratings, or the indices of the labels. */
static json_t *version_json(const corpus *source, const copy *first, size_t count) {
    json_t *labels = json_array(), *rows = json_array();
    for (size_t label = 0; label < source->labels.count; label++) {
        const float value = labels_of(source, first)[label];
        if (source->labels.task == TASK_RATING)
            json_array_append_new(labels, json_real(value));
        else if (value > 0)
            json_array_append_new(labels, json_integer((json_int_t)label));
    }
    for (size_t i = 0; i < MIN(count, ROWS_LISTED); i++)
        json_array_append_new(rows, json_integer(source->row_numbers[first[i].row]));
    return json_pack("{so sI so}", "labels", labels, "count", (json_int_t)count, "rows", rows);
}

static json_t *conflict_json(const corpus *source, conflict same) {
    json_t *versions = json_array();
    for (size_t start = 0, end = 1;
         start < same.count && json_array_size(versions) < VERSIONS_LISTED; start = end++) {
        while (end < same.count &&
               compare_labels(source, same.first + start, same.first + end) == 0)
            end++;
        json_array_append_new(versions, version_json(source, same.first + start, end - start));
    }
    g_autofree char *text =
        text_cut(corpus_text(source, (size_t)same.first->row), CHARACTERS_LISTED, " […]");
    return json_pack("{ss sI so}", "text", text, "rows", (json_int_t)same.count, "versions",
                     versions);
}

static int largest_first(const void *left, const void *right) {
    const conflict *a = left, *b = right;
    return a->count != b->count ? (a->count < b->count ? 1 : -1) : a->first < b->first ? -1 : 1;
}

emo_status conflicts_find(const audit_subject *subject, json_t *result, json_t **listed,
                          emo_error *error) {
    const corpus *source = subject->source;
    AUTO_FREE copy *copies = NULL;
    AUTO_FREE conflict *found = NULL;
    TRY_ALLOC(copies, source->rows, error);
    const size_t pairs = source->rows / 2;
    TRY_ALLOC(found, pairs, error);
    g_autoptr(GString) room = g_string_new(NULL);
    for (size_t row = 0; row < source->rows; row++)
        copies[row] = (copy){wording_hash(corpus_text(source, row), room), (int32_t)row};
    qsort_r(copies, source->rows, sizeof *copies, compare_copies, (void *)source);

    size_t count = 0, rows = 0;
    for (size_t start = 0, end = 1; start < source->rows; start = end++) {
        while (end < source->rows && copies[end].wording == copies[start].wording)
            end++;
        const conflict same = {copies + start, end - start};
        if (same.count > 1 && disagree(subject, same)) {
            found[count++] = same;
            rows += same.count;
        }
    }
    qsort(found, count, sizeof *found, largest_first);
    *listed = json_array();
    for (size_t i = 0; i < MIN(count, CONFLICTS_LISTED); i++)
        json_array_append_new(*listed, conflict_json(source, found[i]));
    json_object_set_new(result, "conflicts",
                        json_pack("{sI sI}", "texts", (json_int_t)count, "rows", (json_int_t)rows));
    return EMO_OK;
}
