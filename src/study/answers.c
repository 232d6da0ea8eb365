#include "study/answers.h"

#include <math.h>
#include <string.h>

#include "stats/metrics.h"

static const float USUAL_THRESHOLD = 0.5F;

/* A label keeps the usual threshold if it has too few positive rows to tune one on; or if no
 * threshold gives it a useful F1, where the best would say yes to almost anything. */
enum { LEAST_POSITIVES = 5 };
static const double LEAST_F1 = 0.1;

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

typedef struct scored_row {
    float score;
    bool positive;
} scored_row;

static int highest_first(const void *left, const void *right) {
    const float a = ((const scored_row *)left)->score;
    const float b = ((const scored_row *)right)->score;
    return (a < b) - (a > b);
}

/* Midway between the two scores where a cut gives the highest F1. */
static float best_threshold(scored_row *rows, size_t count) {
    size_t positives = 0;
    for (size_t i = 0; i < count; i++)
        positives += rows[i].positive;
    if (positives < LEAST_POSITIVES)
        return USUAL_THRESHOLD;
    qsort(rows, count, sizeof *rows, highest_first);
    float threshold = USUAL_THRESHOLD;
    double best = LEAST_F1;
    for (size_t taken = 1, hits = 0; taken <= count; taken++) {
        hits += rows[taken - 1].positive;
        const float last = rows[taken - 1].score;
        const float next = taken < count ? rows[taken].score : 0;
        const double f1 = 2.0 * (double)hits / (double)(taken + positives);
        if (next < last && f1 > best) {
            best = f1;
            threshold = fmaxf((last + next) / 2, nextafterf(next, 1));
        }
    }
    return threshold;
}

emo_status calibrate_target(target_info *meaning, logit_rows logits, const float *truth,
                            float *thresholds, emo_error *error) {
    if (meaning->task == TASK_RATING || logits.rows == 0)
        return EMO_OK;
    TRY(fit_temperature(meaning, logits, truth, error));
    if (meaning->task == TASK_SINGLE)
        return EMO_OK;
    AUTO_FREE scored_row *rows = NULL;
    TRY_ALLOC(rows, logits.rows, error);
    for (int label = 0; label < meaning->count; label++) {
        for (size_t row = 0; row < logits.rows; row++) {
            rows[row] = (scored_row){logits.first[row * logits.stride + label],
                                     truth[row * meaning->count + label] > 0};
            logits_to_scores(TASK_MULTI, &rows[row].score, 1, meaning->temperature);
        }
        thresholds[label] = best_threshold(rows, logits.rows);
    }
    meaning->thresholds = thresholds;
    return EMO_OK;
}
