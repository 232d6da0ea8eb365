#include "study/classifiers/answers.h"

#include <math.h>
#include <string.h>

#include "base/arrays.h"
#include "model/scores.h"
#include "stats/metrics.h"
#include "study/classifiers/targets.h"

static const float USUAL_THRESHOLD = 0.5F;

/* Thresholds are chosen among evenly spaced logits, with 0 in the middle. */
enum { GRID = 201 };
static const double GRID_STEP = 0.1;
static const double CUT_SOFTNESS = 0.25;  /* in logits */
static const double PRIOR_POSITIVES = 20; /* what the model's own probabilities count for */
static const double LEAST_F1 = 0.05;      /* below this, the best cut says yes to almost anything */

static const double COLDEST = 0.25;
static const double HOTTEST = 8;

void answer_row(const target_info *meaning, const float *logits, float *scores, float *answers) {
    memcpy(scores, logits, meaning->count * sizeof *scores);
    logits_to_scores(meaning->task, scores, meaning->count, meaning->temperature);
    const int best = argmax(logits, meaning->count);
    for (int label = 0; label < meaning->count; label++) {
        const float threshold = meaning->thresholds ? meaning->thresholds[label] : USUAL_THRESHOLD;
        answers[label] = meaning->task == TASK_RATING   ? scores[label]
                         : meaning->task == TASK_SINGLE ? (float)(label == best)
                                                        : (float)(scores[label] >= threshold);
    }
}

logit_rows target_logits(const classifier_info *info, int target_index, const float *logits,
                         size_t rows) {
    logit_rows part = {logits, rows, 0};
    for (int t = 0; t < info->target_count; t++) {
        part.first += t < target_index ? info->targets[t].count : 0;
        part.stride += info->targets[t].count;
    }
    return part;
}

emo_status answer_rows(const target_info *meaning, logit_rows logits, float **answers,
                       emo_error *error) {
    AUTO_FREE float *scores = NULL;
    TRY_ALLOC(scores, meaning->count, error);
    TRY_ALLOC(*answers, logits.rows * meaning->count, error);
    for (size_t row = 0; row < logits.rows; row++)
        answer_row(meaning, logits.first + row * logits.stride, scores,
                   *answers + row * meaning->count);
    return EMO_OK;
}

emo_status score_rows(const target_info *meaning, logit_rows logits, float **scores,
                      emo_error *error) {
    TRY_ALLOC(*scores, logits.rows * meaning->count, error);
    for (size_t row = 0; row < logits.rows; row++) {
        float *own = *scores + row * meaning->count;
        memcpy(own, logits.first + row * logits.stride, meaning->count * sizeof *own);
        logits_to_scores(meaning->task, own, meaning->count, meaning->temperature);
    }
    return EMO_OK;
}

double answer_strength(const target_info *meaning, const float *logits, int label) {
    if (meaning->task == TASK_RATING)
        return logits[label];
    if (meaning->task == TASK_MULTI || meaning->count == 1)
        return logits[label] / meaning->temperature;
    double rival = -INFINITY, others = 0;
    for (int other = 0; other < meaning->count; other++)
        rival = other == label ? rival : fmax(rival, logits[other]);
    for (int other = 0; other < meaning->count; other++)
        others += other == label ? 0 : exp((logits[other] - rival) / meaning->temperature);
    return (logits[label] - rival) / meaning->temperature - log(others);
}

/* The derivative of the cross-entropy in 1 / temperature, in which that is convex. The labels are
 * smoothed by one row's worth, or a few rows that are all right would make every answer certain. */
static double loss_slope(const target_info *meaning, logit_rows logits, const float *truth,
                         float temperature, float *scores) {
    const double doubt = 1 / ((double)logits.rows + 1);
    const double chance = meaning->task == TASK_SINGLE ? 1.0 / meaning->count : 0;
    double slope = 0;
    for (size_t row = 0; row < logits.rows; row++) {
        const float *values = logits.first + row * logits.stride;
        memcpy(scores, values, meaning->count * sizeof *scores);
        logits_to_scores(meaning->task, scores, meaning->count, temperature);
        for (int label = 0; label < meaning->count; label++) {
            const double wanted =
                (1 - doubt) * truth[row * meaning->count + label] + doubt * chance;
            slope += (scores[label] - wanted) * values[label];
        }
    }
    return slope;
}

/* Temperature scaling (Guo et al. 2017, section 4.2), by bisection. */
static emo_status fit_temperature(target_info *meaning, logit_rows logits, const float *truth,
                                  emo_error *error) {
    AUTO_FREE float *scores = NULL;
    TRY_ALLOC(scores, meaning->count, error);
    double low = COLDEST;
    double high = HOTTEST;
    for (int round = 0; round < 20; round++) {
        const double middle = sqrt(low * high);
        const bool too_sure = loss_slope(meaning, logits, truth, (float)middle, scores) > 0;
        *(too_sure ? &low : &high) = middle;
    }
    meaning->temperature = (float)sqrt(low * high);
    return EMO_OK;
}

/* One label's validation rows, counted by their logit. */
typedef struct histogram {
    double rows[GRID], positives[GRID];
    double all_positives;
} histogram;

static double logit_at(int bin) {
    return (bin - (GRID - 1) / 2.0) * GRID_STEP;
}

static double sigmoid(double logit) {
    return 1 / (1 + exp(-logit));
}

static double expected_positives(const histogram *seen, double shift) {
    double expected = 0;
    for (int bin = 0; bin < GRID; bin++)
        expected += seen->rows[bin] * sigmoid(logit_at(bin) - shift);
    return expected;
}

/* A few positive rows would put the threshold anywhere, so blend them with those that the model
 * expects. Class weights inflate its logits: first lower those until it expects a likely number. */
static void blend_with_expectation(histogram *seen) {
    const double likely = seen->all_positives + 2 * sqrt(seen->all_positives) + 2;
    double shift = 0;
    while (expected_positives(seen, shift) > likely)
        shift += GRID_STEP;
    const double trust = PRIOR_POSITIVES / (PRIOR_POSITIVES + seen->all_positives);
    seen->all_positives = 0;
    for (int bin = 0; bin < GRID; bin++) {
        const double expected = seen->rows[bin] * sigmoid(logit_at(bin) - shift);
        seen->positives[bin] += trust * (expected - seen->positives[bin]);
        seen->all_positives += seen->positives[bin];
    }
}

/* The cut is soft, so that no single row decides, and a clear gap is cut near its middle. */
static float best_threshold(const histogram *seen) {
    float threshold = USUAL_THRESHOLD;
    double best = LEAST_F1;
    for (int cut = 0; cut < GRID; cut++) {
        double hits = 0;
        double taken = 0;
        for (int bin = 0; bin < GRID; bin++) {
            const double share = sigmoid((logit_at(bin) - logit_at(cut)) / CUT_SOFTNESS);
            hits += share * seen->positives[bin];
            taken += share * seen->rows[bin];
        }
        const double f1 = 2 * hits / (taken + seen->all_positives);
        if (f1 > best) {
            best = f1;
            threshold = (float)sigmoid(logit_at(cut));
        }
    }
    return threshold;
}

/* Rows that are all alike would drive the temperature to one of its ends. */
emo_status calibrate_target(target_info *meaning, logit_rows logits, const float *truth,
                            float *thresholds, emo_error *error) {
    if (meaning->task == TASK_RATING || !rows_differ(truth, logits.rows, (size_t)meaning->count))
        return EMO_OK;
    TRY(fit_temperature(meaning, logits, truth, error));
    if (meaning->task == TASK_SINGLE)
        return EMO_OK;
    for (int label = 0; label < meaning->count; label++) {
        histogram seen = {0};
        for (size_t row = 0; row < logits.rows; row++) {
            const double logit = logits.first[row * logits.stride + label] / meaning->temperature;
            const long bin = lround(fmin(fmax((logit - logit_at(0)) / GRID_STEP, 0), GRID - 1));
            seen.rows[bin]++;
            seen.positives[bin] += truth[row * meaning->count + label];
            seen.all_positives += truth[row * meaning->count + label];
        }
        blend_with_expectation(&seen);
        thresholds[label] = best_threshold(&seen);
    }
    meaning->thresholds = thresholds;
    return EMO_OK;
}

static json_t *target_json(const target_info *meaning, const float *logits) {
    g_autofree float *scores = g_new(float, 2 * (size_t)meaning->count);
    float *answers = scores + meaning->count;
    answer_row(meaning, logits, scores, answers);
    json_auto_t *chosen = json_array();
    json_t *by_label = json_object();
    for (int label = 0; label < meaning->count; label++) {
        json_object_set_new(by_label, meaning->labels[label], json_real(scores[label]));
        if (meaning->task != TASK_RATING && answers[label] > 0)
            json_array_append_new(chosen, json_string(meaning->labels[label]));
    }
    return json_pack("{s:O*, s:O*, s:o}", "label",
                     meaning->task == TASK_SINGLE ? json_array_get(chosen, 0) : NULL, "labels",
                     meaning->task == TASK_MULTI ? chosen : NULL, "scores", by_label);
}

json_t *answer_json(const classifier_info *info, const float *logits) {
    json_t *answer = target_json(&info->targets[0], logits);
    for (int t = 1; t < info->target_count; t++)
        json_object_set_new(
            answer, info->targets[t].name,
            target_json(&info->targets[t], target_logits(info, t, logits, 1).first));
    return answer;
}
