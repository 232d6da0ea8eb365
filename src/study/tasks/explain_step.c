/* What a second step made of the appraisals: which of them speak for its answer, and the smallest
 * change that would turn it (as Hofmann et al. 2020 do by hand in section 4.3). */
#include <math.h>
#include <string.h>

#include "stats/metrics.h"
#include "store/json_value.h"
#include "study/classifiers/answers.h"
#include "study/tasks/explain.h"

enum {
    MOST_FLIP_SETS = 8192, /* of one size; past this the search is greedy */
    STEPS_IN_RANGE = 20,   /* for ratings and soft scores */
    MOST_MOVES = 200,
    REASONS = 3,
};

/* Variants of one text's grounds. */
typedef struct search {
    task_model *saved;
    int width, stride, answer;
    const float *original;
    float *current;
    GArray *variants;

    /* After judge(): */
    float *logits;
    double strength; /* of the answer, on `current` */
    int winner;
} search;

static void search_clear(search *self) {
    g_free(self->current);
    g_array_unref(self->variants);
    free(self->logits);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(search, search_clear)

static void restart(search *self) {
    memcpy(self->current, self->original, self->stride * sizeof *self->current);
}

static float mirrored(const search *self, float value) {
    return self->saved->scale.low + self->saved->scale.high - value;
}

static void add_variant(search *self, int appraisal, float value) {
    g_array_append_vals(self->variants, self->current, (guint)self->stride);
    g_array_index(self->variants, float, self->variants->len - self->stride + appraisal) = value;
}

/* Runs the variants and makes the best of them current: one with another answer if there is any,
 * and otherwise, or among those, the one in which the answer is weakest. */
static emo_status judge(search *self, emo_error *error) {
    const target_info *meaning = &self->saved->info.targets[0];
    const float *variants = &g_array_index(self->variants, float, 0);
    const size_t count = self->variants->len / self->stride;
    free(TAKE(self->logits));
    TRY(task_model_decide(self->saved, variants, count, &self->logits, error));
    self->strength = INFINITY;
    self->winner = self->answer;
    for (size_t i = 0; i < count; i++) {
        const float *logits = self->logits + i * meaning->count;
        const double strength = answer_strength(meaning, logits, self->answer);
        const int winner = argmax(logits, meaning->count);
        const bool turns = winner != self->answer, turned = self->winner != self->answer;
        if (turns == turned ? strength >= self->strength : turned)
            continue;
        self->strength = strength;
        self->winner = winner;
        memcpy(self->current, variants + i * self->stride, self->stride * sizeof *variants);
    }
    g_array_set_size(self->variants, 0);
    return EMO_OK;
}

/* Every way to flip `flips` of the appraisals from `first` on. */
static void add_flip_sets(search *self, int first, int flips) {
    for (int a = first; a + flips <= self->width; a++) {
        const float value = self->current[a];
        if (flips == 1) {
            add_variant(self, a, mirrored(self, value));
            continue;
        }
        self->current[a] = mirrored(self, value);
        add_flip_sets(self, a + 1, flips - 1);
        self->current[a] = value;
    }
}

/* `complete` says that the search found the fewest flips, or that none turn the answer. */
static emo_status try_all_flips(search *self, bool *complete, emo_error *error) {
    double sets = 1;
    for (int flips = 1; flips <= self->width && self->winner == self->answer; flips++) {
        sets *= (double)(self->width - flips + 1) / flips;
        if (sets > MOST_FLIP_SETS)
            return EMO_OK;
        restart(self);
        add_flip_sets(self, 0, flips);
        TRY(judge(self, error));
    }
    *complete = true;
    return EMO_OK;
}

/* Takes the one step that weakens the answer most, until it turns or no step weakens it. */
static emo_status descend(search *self, float step, double strength, emo_error *error) {
    const appraisal_scale scale = self->saved->scale;
    restart(self);
    for (int move = 0; move < MOST_MOVES && self->winner == self->answer; move++) {
        for (int a = 0; a < self->width; a++) {
            const float value = self->current[a];
            if (value > scale.low)
                add_variant(self, a, fmaxf(value - step, scale.low));
            if (value < scale.high)
                add_variant(self, a, fminf(value + step, scale.high));
        }
        TRY(judge(self, error));
        if (self->strength >= strength)
            break;
        strength = self->strength;
    }
    return EMO_OK;
}

static json_t *change_json(const search *self, bool exact) {
    if (self->winner == self->answer)
        return json_null();
    json_t *moves = json_array();
    for (int a = 0; a < self->width; a++)
        if (self->current[a] != self->original[a])
            json_array_append_new(moves, json_pack("{s:s, s:o, s:o}", "name",
                                                   self->saved->appraisals.labels[a], "from",
                                                   json_float(self->original[a]), "to",
                                                   json_float(self->current[a])));
    return json_pack("{s:o, s:s, s:b}", "appraisals", moves, "label",
                     self->saved->info.targets[0].labels[self->winner], "exact", exact);
}

/* "Responsibility, Control, not Pleasant": those with the greatest weights, which it uses up. */
static json_t *reason_json(const search *self, float *weights) {
    static const char *const PREFIXES[2][2] = {{"not ", ""}, {"low ", "high "}};
    const target_info *appraisals = &self->saved->appraisals;
    g_autoptr(GString) reason = g_string_new(NULL);
    for (int i = 0; i < REASONS; i++) {
        const int a = argmax(weights, self->width);
        if (weights[a] <= 0)
            break;
        weights[a] = 0;
        const bool is_high = self->original[a] > mirrored(self, self->original[a]);
        g_string_append_printf(reason, "%s%s%s", i ? ", " : "",
                               PREFIXES[appraisals->task == TASK_RATING][is_high],
                               appraisals->labels[a]);
    }
    return json_string(reason->str);
}

/* An appraisal's weight is what the answer loses when that one alone is turned to its opposite. */
static emo_status weigh_appraisals(search *self, double strength, json_t *explanation,
                                   emo_error *error) {
    const target_info *meaning = &self->saved->info.targets[0];
    restart(self);
    add_flip_sets(self, 0, 1);
    TRY(judge(self, error));
    g_autofree float *weights = g_new(float, self->width);
    for (int a = 0; a < self->width; a++) {
        const float *logits = self->logits + (size_t)a * meaning->count;
        weights[a] = (float)(strength - answer_strength(meaning, logits, self->answer));
        json_object_set_new(json_array_get(json_object_get(explanation, "appraisals"), (size_t)a),
                            "weight", json_float(weights[a]));
    }
    json_object_set_new(explanation, "reason", reason_json(self, weights));
    return EMO_OK;
}

emo_status explain_second_step(task_model *saved, answer_case given, json_t *explanation,
                               emo_error *error) {
    const target_info *meaning = &saved->info.targets[0];
    g_auto(search) self = {.saved = saved,
                           .width = saved->appraisals.count,
                           .stride = task_model_grounds(saved),
                           .answer = argmax(given.logits, meaning->count),
                           .original = given.grounds,
                           .current = g_new(float, task_model_grounds(saved)),
                           .variants = g_array_new(FALSE, FALSE, sizeof(float))};
    const double strength = answer_strength(meaning, given.logits, self.answer);
    TRY(weigh_appraisals(&self, strength, explanation, error));

    const bool binary = saved->appraisals.task != TASK_RATING && saved->task != JOINT;
    const float range = saved->scale.high - saved->scale.low;
    bool exact = false;
    self.winner = self.answer;
    if (binary)
        TRY(try_all_flips(&self, &exact, error));
    if (!exact)
        TRY(descend(&self, binary ? range : range / STEPS_IN_RANGE, strength, error));
    json_object_set_new(explanation, "change", change_json(&self, exact));
    return EMO_OK;
}
