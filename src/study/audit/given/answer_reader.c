#include "study/audit/given/answer_reader.h"

#include <math.h>

#include "corpus/cell.h"
#include "corpus/json_cell.h"
#include "corpus/label_form.h"
#include "corpus/scheme.h"
#include "corpus/suggest.h"

enum { UNKNOWN = -1, DISCARDED = -2 };

/* No label is longer, and tidying takes time in the square of the length. */
enum { LONGEST_NAME = 400, MOST_IGNORED = 100 };

struct answer_reader {
    const label_set *labels;
    const char *label_column;
    json_t *places; /* by cell_key: a label's index, or DISCARDED */
    scheme *rules;
    float *lowest, *highest; /* [labels] */
    json_t *ignored;         /* an object, for its keys */
};

static int place_of(const answer_reader *self, const char *name) {
    g_autofree char *key = cell_key(name);
    const json_t *place = json_object_get(self->places, key);
    return place ? (int)json_integer_value(place) : UNKNOWN;
}

static void set_place(answer_reader *self, const char *name, int place) {
    g_autofree char *key = cell_key(name);
    json_object_set_new(self->places, key, json_integer(place));
}

static emo_status add_renaming(answer_reader *self, const char *rule, emo_error *error) {
    const label_set *labels = self->labels;
    g_auto(GStrv) sides = g_strsplit(rule, "=", 2);
    if (g_strv_length(sides) != 2 || !*g_strstrip(sides[0]))
        return FAIL(error, EMO_BAD_INPUT,
                    "--rename-answers takes ANSWER=LABEL,..., and \"%s\" is not such a pair", rule);
    const int place =
        *g_strstrip(sides[1]) ? label_find(labels->names, labels->count, sides[1]) : DISCARDED;
    if (place == UNKNOWN) {
        g_autofree char *advice =
            suggest(sides[1], (const char *const *)labels->names, labels->count);
        return FAIL(error, EMO_BAD_INPUT, "--rename-answers: the data has no label \"%s\"; %s",
                    sides[1], advice);
    }
    set_place(self, sides[0], place);
    return EMO_OK;
}

static emo_status find_ranges(answer_reader *self, size_t rows, emo_error *error) {
    const label_set *labels = self->labels;
    TRY_ALLOC(self->lowest, labels->count, error);
    TRY_ALLOC(self->highest, labels->count, error);
    for (size_t at = 0; at < rows * labels->count; at++) {
        const size_t label = at % labels->count;
        const float value = labels->values[at];
        self->lowest[label] = at == label ? value : fminf(self->lowest[label], value);
        self->highest[label] = at == label ? value : fmaxf(self->highest[label], value);
    }
    return EMO_OK;
}

emo_status answer_reader_new(const corpus *data, const settings *options, answer_reader **out,
                             emo_error *error) {
    AUTO(answer_reader) self = NULL;
    TRY_ALLOC(self, 1, error);
    *self = (answer_reader){.labels = &data->labels,
                            .label_column = data->columns.label,
                            .places = json_object(),
                            .ignored = json_object()};
    for (size_t label = 0; label < data->labels.count; label++)
        set_place(self, data->labels.names[label], (int)label);
    g_auto(GStrv) rules =
        g_strsplit(options->rename_answers ? options->rename_answers : "", ",", -1);
    for (char **rule = rules; *rule; rule++)
        TRY(add_renaming(self, *rule, error));
    const known_corpus *known = NULL;
    if (options->reading.corpus)
        TRY(known_corpus_find(options->reading.corpus, &known, error));
    TRY(scheme_open(&options->reading, known, &self->rules, error));
    if (data->labels.task == TASK_RATING)
        TRY(find_ranges(self, data->rows, error));
    *out = TAKE(self);
    return EMO_OK;
}

void answer_reader_free(answer_reader *self) {
    if (!self)
        return;
    json_decref(self->places);
    json_decref(self->ignored);
    scheme_free(self->rules);
    free(self->lowest);
    free(self->highest);
    free(self);
}

json_t *answer_reader_ignored(const answer_reader *self) {
    json_t *list = json_array();
    for (void *at = json_object_iter(self->ignored); at;
         at = json_object_iter_next(self->ignored, at)) {
        size_t place = 0;
        while (place < json_array_size(list) &&
               strcmp(json_string_value(json_array_get(list, place)), json_object_iter_key(at)) < 0)
            place++;
        json_array_insert_new(list, place, json_string(json_object_iter_key(at)));
    }
    return list;
}

/* A hub model whose author named no labels answers LABEL_0 for the data's 0. */
int answer_label(const answer_reader *self, const char *name) {
    const int place = place_of(self, name);
    if (place != UNKNOWN)
        return place;
    const char *renamed = scheme_rule_for(self->rules, name);
    if (renamed)
        return *renamed ? place_of(self, renamed) : DISCARDED;
    return g_str_has_prefix(name, "LABEL_") ? place_of(self, name + strlen("LABEL_")) : UNKNOWN;
}

/* Takes off one quote, mark of emphasis, closing stop or heading such as "Label:". */
static bool peel(const answer_reader *self, GString *text) {
    static const char *const HEADINGS[] = {"label",      "labels",    "answer", "emotion",
                                           "emotions",   "sentiment", "class",  "category",
                                           "prediction", "rating",    "score",  NULL};
    static const char OPENING[] = "\"'`*_“”‘’„«» \t\r\n", CLOSING[] = "\"'`*_“”‘’«» \t\r\n.!。！";
    if (text->len == 0)
        return false;
    const char *last = g_utf8_prev_char(text->str + text->len), *colon = strchr(text->str, ':');
    g_autofree char *heading = g_strndup(text->str, colon ? colon - text->str : 0);
    g_strchomp(g_strdelimit(heading, "*", ' '));
    if (g_utf8_strchr(OPENING, -1, g_utf8_get_char(text->str)))
        g_string_erase(text, 0, g_utf8_next_char(text->str) - text->str);
    else if (g_utf8_strchr(CLOSING, -1, g_utf8_get_char(last)))
        g_string_truncate(text, last - text->str);
    else if (colon && (cell_among(heading, HEADINGS) ||
                       g_ascii_strcasecmp(heading, self->label_column) == 0))
        g_string_erase(text, 0, colon + 1 - text->str);
    else
        return false;
    return true;
}

/* Peels `text` until it is a label's name, or nothing more comes off. */
static int tidy_name(const answer_reader *self, GString *text) {
    int place = answer_label(self, text->str);
    while (place == UNKNOWN && text->len <= LONGEST_NAME && peel(self, text))
        place = answer_label(self, text->str);
    return place;
}

static answer_state mark_label(const answer_reader *self, int place, const char *written,
                               float *values) {
    if (place < 0)
        return place == DISCARDED && self->labels->task == TASK_MULTI ? ANSWER_TIDIED
                                                                      : ANSWER_UNKNOWN;
    values[place] = 1;
    return g_str_equal(written, self->labels->names[place]) ? ANSWER_EXACT : ANSWER_TIDIED;
}

static answer_state worse(answer_state a, answer_state b) {
    return MAX(a, b);
}

static answer_state read_list(const answer_reader *self, const char *text, float *values) {
    g_autoptr(GPtrArray) names = label_list_split(text, FORM_LIST);
    answer_state state = ANSWER_EXACT;
    for (size_t i = 0; i < names->len && answer_is_usable(state); i++) {
        g_autoptr(GString) name = g_string_new(names->pdata[i]);
        state = worse(state, mark_label(self, tidy_name(self, name), names->pdata[i], values));
    }
    size_t given = 0;
    for (size_t label = 0; label < self->labels->count; label++)
        given += values[label] > 0;
    if (self->labels->task == TASK_SINGLE && answer_is_usable(state) && given != 1)
        return given ? ANSWER_SEVERAL : ANSWER_EMPTY;
    return state;
}

static answer_state read_names(const answer_reader *self, const char *text, float *values) {
    static const char *const NOTHING[] = {"none", "no label", "no labels", NULL};
    g_autoptr(GString) bare = g_string_new(text);
    const int place = tidy_name(self, bare);
    if (place != UNKNOWN)
        return mark_label(self, place, text, values);
    const bool may_be_none = self->labels->task == TASK_MULTI;
    if (may_be_none && (!*text || cell_among(bare->str, NOTHING)))
        return *text ? ANSWER_TIDIED : ANSWER_NO_LABEL;
    if (bare->len == 0 || cell_is_missing(bare->str))
        return ANSWER_EMPTY;
    return worse(read_list(self, bare->str, values),
                 g_str_equal(bare->str, text) ? ANSWER_EXACT : ANSWER_TIDIED);
}

/* A regression may overshoot the scale a little. A number far beyond it means something else. */
static answer_state set_rating(const answer_reader *self, size_t label, double number,
                               float *values) {
    const double slack = fmax((double)self->highest[label] - self->lowest[label], 1e-6) / 2;
    values[label] = (float)number;
    const bool flat = self->highest[label] == self->lowest[label];
    return flat || (number >= self->lowest[label] - slack && number <= self->highest[label] + slack)
               ? ANSWER_EXACT
               : ANSWER_OFF_SCALE;
}

static answer_state read_number(const answer_reader *self, const char *cell, double *number) {
    const bool rated = self->labels->task == TASK_RATING;
    g_autoptr(GString) bare = g_string_new(cell);
    do {
        *number = rated ? -1 : cell_truth(bare->str);
        if (*number >= 0 || cell_number(bare->str, number))
            return bare->len == strlen(cell) ? ANSWER_EXACT : ANSWER_TIDIED;
    } while (bare->len <= LONGEST_NAME && peel(self, bare));
    return bare->len == 0 || cell_is_missing(bare->str) ? ANSWER_EMPTY : ANSWER_UNKNOWN;
}

/* The highest of a row's scores, which two labels must not share. */
static answer_state pick_highest(size_t labels, float *values) {
    float highest = -INFINITY;
    for (size_t label = 0; label < labels; label++)
        highest = fmaxf(highest, values[label]);
    size_t sharing = 0;
    for (size_t label = 0; label < labels; label++) {
        sharing += values[label] == highest;
        values[label] = values[label] == highest;
    }
    return sharing == 1 ? ANSWER_EXACT : highest == 0 ? ANSWER_EMPTY : ANSWER_SEVERAL;
}

answer_state answer_read_cells(const answer_reader *self, const char *const *cells, float *values) {
    const label_set *labels = self->labels;
    answer_state state = ANSWER_EXACT;
    for (size_t label = 0; label < labels->count; label++) {
        double number;
        state = worse(state, read_number(self, cells[label], &number));
        if (!answer_is_usable(state))
            return state;
        if (labels->task == TASK_RATING)
            state = worse(state, set_rating(self, label, number, values));
        else if (labels->task == TASK_MULTI && (number < 0 || number > 1))
            return ANSWER_OFF_SCALE;
        else
            values[label] = labels->task == TASK_MULTI ? (float)(number >= 0.5) : (float)number;
    }
    return labels->task == TASK_SINGLE ? worse(state, pick_highest(labels->count, values)) : state;
}

static answer_state read_ratings(const answer_reader *self, const char *text, float *values) {
    if (self->labels->count == 1)
        return answer_read_cells(self, &text, values);
    g_autoptr(GPtrArray) parts =
        label_list_split(text, strpbrk(text, ",;|") ? FORM_LIST : FORM_WORDS);
    if (parts->len != self->labels->count)
        return parts->len ? ANSWER_UNKNOWN : ANSWER_EMPTY;
    return answer_read_cells(self, (const char *const *)parts->pdata, values);
}

static answer_state read_plain(const answer_reader *self, const char *text, float *values) {
    return (self->labels->task == TASK_RATING ? read_ratings : read_names)(self, text, values);
}

answer_state answer_read_text(answer_reader *self, const char *text, float *values) {
    json_auto_t *line = *text == '{' ? json_loads(text, 0, NULL) : NULL;
    return line ? answer_read_record(self, line, values) : read_plain(self, text, values);
}

static size_t count_known(const answer_reader *self, json_t *object) {
    size_t known = 0;
    for (void *at = json_object_iter(object); at; at = json_object_iter_next(object, at))
        known += answer_label(self, json_object_iter_key(at)) >= 0;
    return known;
}

static answer_state read_named_ratings(const answer_reader *self, json_t *object, float *values) {
    const char *name;
    const json_t *value;
    answer_state state = ANSWER_EXACT;
    for (size_t label = 0; label < self->labels->count; label++)
        values[label] = NAN;
    json_object_foreach(object, name, value) {
        const int place = answer_label(self, name);
        if (place >= 0 && json_is_number(value))
            state = worse(state, set_rating(self, (size_t)place, json_number_value(value), values));
    }
    for (size_t label = 0; label < self->labels->count; label++)
        state = isnan(values[label]) ? ANSWER_UNKNOWN : state;
    return state;
}

static const char *highest_scored(json_t *scores) {
    const char *name, *best = "";
    const json_t *score;
    json_object_foreach(scores, name, score) {
        if (!*best || json_number_value(score) > json_number_value(json_object_get(scores, best)))
            best = name;
    }
    return best;
}

static void mark_if_known(answer_reader *self, const char *name, float *values) {
    const int place = name ? answer_label(self, name) : DISCARDED;
    if (place >= 0)
        values[place] = 1;
    else if (place == UNKNOWN && json_object_size(self->ignored) < MOST_IGNORED)
        json_object_set_new(self->ignored, name, json_null());
}

/* Scores come from a model with a fixed set of labels, which may have more than the corpus. */
static answer_state read_decided(answer_reader *self, const json_t *line, float *values) {
    const char *label = json_string_value(json_object_get(line, "label"));
    const json_t *labels = json_object_get(line, "labels");
    if (self->labels->task == TASK_SINGLE)
        return read_names(self, label ? label : highest_scored(json_object_get(line, "scores")),
                          values);
    mark_if_known(self, label, values);
    for (size_t i = 0; i < json_array_size(labels); i++)
        mark_if_known(self, json_string_value(json_array_get(labels, i)), values);
    return ANSWER_EXACT;
}

answer_state answer_read_record(answer_reader *self, const json_t *line, float *values) {
    json_t *scores = json_object_get(line, "scores");
    const json_t *second = json_object_get(line, "appraisal");
    const size_t known = count_known(self, scores);
    if (count_known(self, json_object_get(second, "scores")) > known)
        return answer_read_record(self, second, values);

    const json_t *answer = json_object_get(line, "label");
    answer = answer ? answer : json_object_get(line, "labels");
    json_t *members = (json_t *)line;
    if (self->labels->task == TASK_RATING && !answer && (known || count_known(self, members)))
        return read_named_ratings(self, known ? scores : members, values);
    if (self->labels->task != TASK_RATING && answer && known)
        return read_decided(self, line, values);
    if (!answer && json_object_size(line) == 1)
        answer = json_object_iter_value(json_object_iter(members));
    if (!answer || json_is_null(answer))
        return answer ? ANSWER_EMPTY : ANSWER_UNKNOWN;
    AUTO_FREE char *text = json_cell(answer);
    return text ? read_plain(self, text, values) : ANSWER_UNKNOWN;
}
