/* What the scores do not show: each label's appraisal profile, and texts on which the tasks are
 * right or wrong, sorted as in Tables 6 and 7 of Hofmann et al. 2020. */
#include <math.h>

#include "stats/metrics.h"
#include "store/json_value.h"
#include "study/crossval/crossval.h"
#include "text/plain.h"

enum { EXAMPLES_PER_LABEL = 5, EXAMPLE_CHARACTERS = 300 };

/* A rating is right within this share of its range. */
static const float RATING_TOLERANCE = 0.25F;

typedef struct example_group {
    const char *name, *description;
} example_group;

/* The first four are numbered by 2 * (the appraisals are wrong) + (the emotion is wrong). */
enum { APPRAISAL_KNOWS_BETTER = 4, GROUPS };
static const example_group GROUP[GROUPS] = {
    {"both_right", "Pipeline: appraisals and emotion right"},
    {"emotion_wrong", "Pipeline: appraisals right, emotion wrong"},
    {"appraisal_wrong", "Pipeline: an appraisal wrong, emotion right"},
    {"both_wrong", "Pipeline: an appraisal and the emotion wrong"},
    {"text_wrong", "Right from gold appraisals, wrong from the text"},
};

static json_t *floats_json(const float *values, size_t count) {
    json_t *list = json_array();
    for (size_t i = 0; i < count; i++)
        json_array_append_new(list, json_float(values[i]));
    return list;
}

/* [labels][appraisals]: the means of `values`, which has a row for each tested row. */
static json_t *profile_json(const crossval *self, const float *values) {
    const label_set *labels = &self->basis.data->labels;
    const size_t width = self->basis.data->appraisals.count;
    json_t *profile = json_array();
    for (size_t label = 0; label < labels->count; label++) {
        g_autofree double *sums = g_new0(double, width);
        double rows = 0;
        for (size_t i = 0; i < self->tested_count; i++) {
            if (labels->values[self->tested[i] * labels->count + label] == 0)
                continue;
            rows++;
            for (size_t a = 0; a < width; a++)
                sums[a] += values[i * width + a];
        }
        json_t *means = json_array();
        for (size_t a = 0; a < width; a++)
            json_array_append_new(means, json_float(rows > 0 ? sums[a] / rows : NAN));
        json_array_append_new(profile, means);
    }
    return profile;
}

static emo_status add_profiles(const crossval *self, json_t *result, emo_error *error) {
    const corpus *data = self->basis.data;
    AUTO_FREE float *gold = NULL;
    TRY(rows_gather(data->appraisals.values, (int)data->appraisals.count, self->tested,
                    self->tested_count, &gold, error));
    json_t *means = json_pack("{s:o}", "gold", profile_json(self, gold));
    if (self->tasks.needed[TEXT_TO_APPRAISAL])
        json_object_set_new(means, "appraisal",
                            profile_json(self, self->runs[TEXT_TO_APPRAISAL].answers));
    if (self->tasks.needed[MULTITASK])
        json_object_set_new(means, "multitask",
                            profile_json(self, self->runs[MULTITASK].appraisals));
    json_object_set_new(result, "profiles",
                        json_pack("{s:o, s:o, s:o, s:o, s:o}", "labels",
                                  label_names_json(&data->labels), "appraisals",
                                  label_names_json(&data->appraisals), "low",
                                  json_float(data->appraisals.low), "high",
                                  json_float(data->appraisals.high), "means", means));
    return EMO_OK;
}

static int answer_of(const crossval *self, task_id id, size_t i) {
    const size_t labels = self->basis.data->labels.count;
    return argmax(self->runs[id].answers + i * labels, (int)labels);
}

static bool is_mistaken(const crossval *self, size_t i, size_t appraisal) {
    const label_set *gold = &self->basis.data->appraisals;
    return fabsf(self->runs[PIPELINE].appraisals[i * gold->count + appraisal] -
                 gold->values[self->tested[i] * gold->count + appraisal]) >
           RATING_TOLERANCE * (gold->high - gold->low);
}

static bool is_in_group(const crossval *self, size_t i, int group) {
    const corpus *data = self->basis.data;
    const int truth = data->labels.classes[self->tested[i]];
    if (group == APPRAISAL_KNOWS_BETTER)
        return answer_of(self, APPRAISAL_TO_EMOTION, i) == truth &&
               answer_of(self, TEXT_TO_EMOTION, i) != truth;
    bool mistaken = false;
    for (size_t a = 0; a < data->appraisals.count; a++)
        mistaken |= is_mistaken(self, i, a);
    return group == 2 * mistaken + (answer_of(self, PIPELINE, i) != truth);
}

/* It shows the answer of the task that the group finds fault with, and the appraisals that were
 * read: the pipeline's own, or the gold ones. */
static json_t *example_json(const crossval *self, size_t i, int group) {
    const corpus *data = self->basis.data;
    const size_t row = (size_t)self->tested[i], width = data->appraisals.count;
    const bool piped = group != APPRAISAL_KNOWS_BETTER;
    g_autofree char *start = text_cut(corpus_text(data, row), EXAMPLE_CHARACTERS, "…");
    json_t *mistaken = json_array();
    for (size_t a = 0; a < width; a++)
        json_array_append_new(mistaken, json_boolean(piped && is_mistaken(self, i, a)));
    return json_pack("{s:i, s:s, s:s, s:s, s:o, s:o}", "row", data->row_numbers[row], "text", start,
                     "label", data->labels.names[data->labels.classes[row]], "answer",
                     data->labels.names[answer_of(self, piped ? PIPELINE : TEXT_TO_EMOTION, i)],
                     "appraisals",
                     floats_json(piped ? self->runs[PIPELINE].appraisals + i * width
                                       : data->appraisals.values + row * width,
                                 width),
                     "mistaken", mistaken);
}

/* The share is over all rounds. The texts are the first round's first, in an order that comes from
 * their hashes, so they are a fair sample. */
static json_t *group_json(const crossval *self, int group) {
    const label_set *labels = &self->basis.data->labels;
    size_t members = 0, first_round = 0;
    for (size_t i = 0; i < self->tested_count; i++)
        members += is_in_group(self, i, group);
    for (int fold = 0; fold < self->fold_count / self->rounds; fold++)
        first_round += self->folds[fold].test.count;
    json_t *texts = json_array();
    for (int label = 0; label < (int)labels->count; label++)
        for (size_t i = 0, taken = 0; i < first_round && taken < EXAMPLES_PER_LABEL; i++)
            if (labels->classes[self->tested[i]] == label && is_in_group(self, i, group)) {
                json_array_append_new(texts, example_json(self, i, group));
                taken++;
            }
    return json_pack("{s:s, s:o, s:o}", "description", GROUP[group].description, "percent",
                     json_float(100 * (double)members / (double)self->tested_count), "texts",
                     texts);
}

emo_status crossval_illustrate(const crossval *self, json_t *result, emo_error *error) {
    const label_set *labels = &self->basis.data->labels;
    const bool *ran = self->tasks.needed;
    if (!self->tasks.uses_appraisals || !labels->count || labels->task == TASK_RATING)
        return EMO_OK;
    TRY(add_profiles(self, result, error));
    json_t *groups = json_object();
    for (int group = 0; group < GROUPS && labels->task == TASK_SINGLE; group++)
        if (group == APPRAISAL_KNOWS_BETTER ? ran[APPRAISAL_TO_EMOTION] && ran[TEXT_TO_EMOTION]
                                            : ran[PIPELINE])
            json_object_set_new(groups, GROUP[group].name, group_json(self, group));
    json_object_set_new(result, "examples", groups);
    return EMO_OK;
}
