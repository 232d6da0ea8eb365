#include "study/audit/given/answer_tally.h"

#include "corpus/suggest.h"
#include "study/audit/audit_subject.h"
#include "text/plain.h"

enum { KINDS_LISTED = 100, ROWS_LISTED = 20, KINDS_QUOTED = 3, CHARACTERS_LISTED = 60 };

static const struct {
    const char *code, *phrase;
} FAULTS[] = {[ANSWER_EMPTY] = {"empty", "empty"},
              [ANSWER_SEVERAL] = {"several_labels", "more than one label"},
              [ANSWER_OFF_SCALE] = {"off_scale", "off the scale"},
              [ANSWER_UNKNOWN] = {"unknown", "not among the labels"},
              [ANSWER_MISSING] = {"missing", "no answer"}};

/* Unusable answers that read alike. */
typedef struct answer_kind {
    answer_state state;
    size_t count;
    int32_t rows[ROWS_LISTED];
    char key[]; /* a letter for the state, and the answer */
} answer_kind;

struct answer_tally {
    size_t counts[ANSWER_MISSING + 1], unusable;
    GHashTable *by_key;
    GPtrArray *kinds;
};

answer_tally *answer_tally_new(void) {
    answer_tally *self = g_new0(answer_tally, 1);
    self->by_key = g_hash_table_new(g_str_hash, g_str_equal);
    self->kinds = g_ptr_array_new_with_free_func(g_free);
    return self;
}

void answer_tally_free(answer_tally *self) {
    if (!self)
        return;
    g_hash_table_unref(self->by_key);
    g_ptr_array_unref(self->kinds);
    g_free(self);
}

void answer_tally_add(answer_tally *self, answer_state state, const char *written, size_t number) {
    self->counts[state]++;
    if (answer_is_usable(state))
        return;
    self->unusable++;
    g_autofree char *start = text_cut(written, CHARACTERS_LISTED, "…");
    g_autofree char *key = g_strdup_printf("%c%s", 'a' + state, start);
    answer_kind *kind = g_hash_table_lookup(self->by_key, key);
    if (!kind) {
        kind = g_malloc0(sizeof *kind + strlen(key) + 1);
        kind->state = state;
        memcpy(kind->key, key, strlen(key) + 1);
        g_hash_table_insert(self->by_key, kind->key, kind);
        g_ptr_array_add(self->kinds, kind);
    }
    if (kind->count < ROWS_LISTED)
        kind->rows[kind->count] = (int32_t)number;
    kind->count++;
}

static int commonest_first(const void *left, const void *right) {
    const answer_kind *a = *(answer_kind *const *)left, *b = *(answer_kind *const *)right;
    return a->count != b->count ? (a->count < b->count ? 1 : -1) : strcmp(a->key, b->key);
}

static json_t *kinds_json(const answer_tally *self) {
    json_t *list = json_array();
    for (size_t i = 0; i < MIN(self->kinds->len, KINDS_LISTED); i++) {
        const answer_kind *kind = self->kinds->pdata[i];
        json_t *rows = json_array();
        for (size_t r = 0; r < MIN(kind->count, ROWS_LISTED); r++)
            json_array_append_new(rows, json_integer(kind->rows[r]));
        json_array_append_new(list, json_pack("{ss ss sI so}", "answer", kind->key + 1, "reason",
                                              FAULTS[kind->state].code, "count",
                                              (json_int_t)kind->count, "rows", rows));
    }
    return list;
}

/* `"bliss", not among the labels (12, first in row 4); ...`, for g_free. */
static char *quote_commonest(const answer_tally *self) {
    GString *text = g_string_new(NULL);
    for (size_t i = 0; i < MIN(self->kinds->len, KINDS_QUOTED); i++) {
        const answer_kind *kind = self->kinds->pdata[i];
        g_string_append(text, i ? "; " : "");
        if (kind->key[1])
            g_string_append_printf(text, "\"%s\", ", kind->key + 1);
        g_string_append_printf(
            text, kind->count > 1 ? "%s (%zu, first in row %d)" : "%s (%zu, in row %d)",
            FAULTS[kind->state].phrase, kind->count, kind->rows[0]);
    }
    if (self->kinds->len > KINDS_QUOTED)
        g_string_append_printf(text, "; and %u more", self->kinds->len - KINDS_QUOTED);
    return g_string_free(text, FALSE);
}

static emo_status check_enough(const answer_tally *self, const corpus *data, emo_error *error) {
    const size_t usable = data->rows - self->unusable;
    const size_t absent = self->counts[ANSWER_MISSING] + self->counts[ANSWER_EMPTY];
    if (usable >= FEWEST_AUDIT_UNITS && usable >= self->unusable - absent)
        return EMO_OK;
    g_autofree char *commonest = quote_commonest(self);
    g_autofree char *labels =
        suggest_list((const char *const *)data->labels.names, data->labels.count);
    return FAIL(error, EMO_BAD_INPUT,
                "%s: only %zu of its %zu rows have an answer that can be used. Pair answers with "
                "labels by --rename-answers ANSWER=LABEL,..., or check --label. The others: %s. "
                "The labels: %s",
                data->path, usable, data->rows, commonest, labels);
}

static json_t *never_answered(const corpus *data, const float *values) {
    const label_set *labels = &data->labels;
    json_t *list = json_array();
    for (size_t label = 0; labels->task != TASK_RATING && label < labels->count; label++) {
        size_t row = 0;
        while (row < data->rows && values[row * labels->count + label] == 0)
            row++;
        if (row == data->rows)
            json_array_append_new(list, json_string(labels->names[label]));
    }
    return list;
}

static void add_names(json_t *caveats, const char *lead, const json_t *names) {
    const size_t count = json_array_size(names);
    g_autofree const char **strings = g_new(const char *, count + 1);
    for (size_t i = 0; i < count; i++)
        strings[i] = json_string_value(json_array_get(names, i));
    g_autofree char *list = suggest_list(strings, count);
    if (count)
        json_array_append_new(caveats, json_sprintf("%s: %s.", lead, list));
}

static size_t count_right(const corpus *data, const given_answers *answers) {
    const size_t labels = data->labels.count;
    size_t right = 0;
    for (size_t row = 0; row < data->rows; row++) {
        bool same = answer_is_usable(answers->states[row]);
        for (size_t at = row * labels; at < (row + 1) * labels; at++)
            same &= answers->values[at] == data->labels.values[at];
        right += same;
    }
    return right;
}

static void add_caveats(const answer_tally *self, const corpus *data, given_answers *answers) {
    json_t *list = answers->caveats;
    const size_t right = count_right(data, answers);
    if (self->unusable) {
        g_autofree char *commonest = quote_commonest(self);
        g_autofree char *strict =
            g_strdup_printf(" Counted as wrong, they would make the accuracy %.0f.",
                            100.0 * (double)right / (double)data->rows);
        json_array_append_new(list,
                              json_sprintf("%zu of the %zu rows have no answer that can be used, "
                                           "and are left out of the scores and of reliance: %s.%s",
                                           self->unusable, data->rows, commonest,
                                           data->labels.task == TASK_SINGLE ? strict : ""));
    }
    if (self->counts[ANSWER_NO_LABEL])
        json_array_append_new(list,
                              json_sprintf("%zu empty answers were read as \"no label applies\".",
                                           self->counts[ANSWER_NO_LABEL]));
    if (right == data->rows - self->unusable)
        json_array_append_new(
            list, json_string("Every answer is right. Check that these are a classifier's answers "
                              "on texts that it was not trained on, and not the true labels."));
    add_names(list, "Labels that are never answered",
              json_object_get(answers->account, "never_answered"));
    add_names(list, "Labels that are answered, but ignored since the data does not have them",
              json_object_get(answers->account, "ignored_labels"));
}

emo_status answer_tally_settle(answer_tally *self, const corpus *data, given_answers *answers,
                               emo_error *error) {
    g_ptr_array_sort(self->kinds, commonest_first);
    TRY(check_enough(self, data, error));
    json_object_update_new(
        answers->account,
        json_pack("{sI sI sI sI so so}", "usable", (json_int_t)(data->rows - self->unusable),
                  "tidied", (json_int_t)self->counts[ANSWER_TIDIED], "empty_as_no_label",
                  (json_int_t)self->counts[ANSWER_NO_LABEL], "unusable", (json_int_t)self->unusable,
                  "unusable_answers", kinds_json(self), "never_answered",
                  never_answered(data, answers->values)));
    add_caveats(self, data, answers);
    return EMO_OK;
}
