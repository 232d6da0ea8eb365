#include "stats/metrics.h"

#include <math.h>
#include <string.h>

typedef struct tally {
    size_t hits, answered, support;
} tally;

int argmax(const float *values, int count) {
    int best = 0;
    for (int i = 1; i < count; i++)
        if (values[i] > values[best])
            best = i;
    return best;
}

static double percent(size_t part, size_t whole) {
    return whole ? 100.0 * (double)part / (double)whole : 0;
}

static label_metrics metrics_of_tally(tally counts) {
    return (label_metrics){.precision = percent(counts.hits, counts.answered),
                           .recall = percent(counts.hits, counts.support),
                           .f1 = percent(2 * counts.hits, counts.answered + counts.support),
                           .support = counts.support,
                           .rmse = NAN,
                           .r = NAN};
}

/* Returns the rows whose whole answer is right. */
static size_t tally_rows(const answer_sheet *sheet, tally *tallies) {
    size_t right = 0;
    for (size_t i = 0; i < sheet->rows; i++) {
        const size_t at = sheet_offset(sheet, i);
        bool same = true;
        for (int label = 0; label < sheet->labels; label++) {
            const bool is = sheet->truth[at + label] > 0.5F;
            const bool said = sheet->answers[at + label] > 0.5F;
            tallies[label].hits += is && said;
            tallies[label].answered += said;
            tallies[label].support += is;
            same &= is == said;
        }
        right += same;
    }
    return right;
}

static emo_status score_labels(const answer_sheet *sheet, metrics *scores, emo_error *error) {
    AUTO_FREE tally *tallies = NULL;
    TRY_ALLOC(tallies, sheet->labels, error);
    scores->accuracy = percent(tally_rows(sheet, tallies), sheet->rows);

    tally all = {0};
    double f1_sum = 0;
    int occurring = 0;
    for (int label = 0; label < sheet->labels; label++) {
        scores->per_label[label] = metrics_of_tally(tallies[label]);
        f1_sum += scores->per_label[label].f1;
        occurring += tallies[label].answered + tallies[label].support > 0;
        all.hits += tallies[label].hits;
        all.answered += tallies[label].answered;
        all.support += tallies[label].support;
    }
    const label_metrics micro = metrics_of_tally(all);
    scores->micro_precision = micro.precision;
    scores->micro_recall = micro.recall;
    scores->micro_f1 = micro.f1;
    scores->macro_f1 = occurring ? f1_sum / occurring : 0;
    return EMO_OK;
}

static emo_status count_confusion(const answer_sheet *sheet, metrics *scores, emo_error *error) {
    const size_t labels = (size_t)sheet->labels;
    TRY_ALLOC(scores->confusion, labels * labels, error);
    for (size_t i = 0; i < sheet->rows; i++) {
        const size_t at = sheet_offset(sheet, i);
        scores->confusion[argmax(sheet->truth + at, sheet->labels) * labels +
                          argmax(sheet->answers + at, sheet->labels)]++;
    }
    return EMO_OK;
}

static double column_mean(const answer_sheet *sheet, const float *table, int label) {
    double sum = 0;
    for (size_t i = 0; i < sheet->rows; i++)
        sum += table[sheet_offset(sheet, i) + label];
    return sum / (double)sheet->rows;
}

static label_metrics score_rating(const answer_sheet *sheet, int label) {
    const double truth_mean = column_mean(sheet, sheet->truth, label);
    const double answer_mean = column_mean(sheet, sheet->answers, label);
    double squared_error = 0, truth_spread = 0, answer_spread = 0, covariance = 0;
    for (size_t i = 0; i < sheet->rows; i++) {
        const size_t at = sheet_offset(sheet, i) + label;
        const double y = sheet->truth[at], p = sheet->answers[at];
        squared_error += (p - y) * (p - y);
        truth_spread += (y - truth_mean) * (y - truth_mean);
        answer_spread += (p - answer_mean) * (p - answer_mean);
        covariance += (y - truth_mean) * (p - answer_mean);
    }
    const double spread = sqrt(truth_spread * answer_spread);
    return (label_metrics){.precision = NAN,
                           .recall = NAN,
                           .f1 = NAN,
                           .support = sheet->rows,
                           .rmse = sqrt(squared_error / (double)sheet->rows),
                           .r = spread > 0 ? covariance / spread : NAN};
}

static void score_ratings(const answer_sheet *sheet, metrics *scores) {
    double squared_error = 0, r_sum = 0;
    int correlated = 0;
    for (int label = 0; label < sheet->labels; label++) {
        const label_metrics rating = scores->per_label[label] = score_rating(sheet, label);
        squared_error += rating.rmse * rating.rmse;
        if (!isnan(rating.r)) {
            r_sum += rating.r;
            correlated++;
        }
    }
    scores->rmse = sqrt(squared_error / sheet->labels);
    scores->r = correlated ? r_sum / correlated : NAN;
}

emo_status metrics_new(const answer_sheet *sheet, metrics **out, emo_error *error) {
    AUTO(metrics) scores = NULL;
    TRY_ALLOC(scores, 1, error);
    *scores = (metrics){NULL, NAN, NAN, NAN, NAN, NAN, NAN, NAN, NULL};
    TRY_ALLOC(scores->per_label, sheet->labels, error);
    if (sheet->task == TASK_RATING)
        score_ratings(sheet, scores);
    else
        TRY(score_labels(sheet, scores, error));
    if (sheet->task == TASK_SINGLE)
        TRY(count_confusion(sheet, scores, error));
    *out = TAKE(scores);
    return EMO_OK;
}

void metrics_free(metrics *scores) {
    if (!scores)
        return;
    free(scores->per_label);
    free(scores->confusion);
    free(scores);
}

/* Answering with k labels scores 2 (sum of their shares) / (k + sum of all shares). So the best
 * set is the k commonest, and a label helps while its share exceeds half the score so far. */
static void choose_label_set(float *shares, int labels, float *answer) {
    double all = 0, chosen = 0;
    for (int label = 0; label < labels; label++)
        all += shares[label];
    for (int count = 0; count < labels; count++) {
        const int next = argmax(shares, labels);
        if (shares[next] * (count + all) <= chosen)
            return;
        chosen += shares[next];
        answer[next] = 1;
        shares[next] = -1;
    }
}

static emo_status best_constant_answer(const answer_sheet *sheet, float *answer, emo_error *error) {
    AUTO_FREE float *means = NULL;
    TRY_ALLOC(means, sheet->labels, error);
    for (int label = 0; label < sheet->labels; label++) {
        means[label] = (float)column_mean(sheet, sheet->truth, label);
        answer[label] = sheet->task == TASK_RATING ? means[label] : 0;
    }
    if (sheet->task == TASK_SINGLE)
        answer[argmax(means, sheet->labels)] = 1;
    if (sheet->task == TASK_MULTI)
        choose_label_set(means, sheet->labels, answer);
    return EMO_OK;
}

emo_status constant_answers_new(const answer_sheet *sheet, float **out, emo_error *error) {
    const size_t labels = (size_t)sheet->labels;
    size_t end = labels;
    for (size_t i = 0; i < sheet->rows; i++)
        if (sheet_offset(sheet, i) + labels > end)
            end = sheet_offset(sheet, i) + labels;
    AUTO_FREE float *answers = NULL;
    TRY_ALLOC(answers, end, error);
    TRY(best_constant_answer(sheet, answers, error));
    for (size_t at = labels; at < end; at += labels)
        memcpy(answers + at, answers, labels * sizeof *answers);
    *out = TAKE(answers);
    return EMO_OK;
}

emo_status constant_metrics_new(const answer_sheet *sheet, metrics **out, emo_error *error) {
    AUTO_FREE float *answers = NULL;
    TRY(constant_answers_new(sheet, &answers, error));
    answer_sheet constant = *sheet;
    constant.answers = answers;
    return metrics_new(&constant, out, error);
}
