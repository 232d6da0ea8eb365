/* A text's topics under a given model, and the variational fit that repeats that step (Blei, Ng and
 * Jordan 2003, section 5). */
#include "topics/lda.h"

#include <math.h>
#include <omp.h>

#include "base/random.h"
#include "topics/lda_collapsed.h"

/* scikit-learn's max_iter, max_doc_update_iter and mean_change_tol. */
enum { PASSES = 10, MOST_TEXT_STEPS = 100 };
static const double SETTLED = 1e-3;

emo_status lda_model_new(lda_method method, int topics, size_t words, lda_model **out,
                         emo_error *error) {
    AUTO(lda_model) model = NULL;
    TRY_ALLOC(model, 1, error);
    *model = (lda_model){method, topics, words, NULL};
    TRY_ALLOC(model->weights, words * topics, error);
    *out = TAKE(model);
    return EMO_OK;
}

void lda_model_free(lda_model *model) {
    if (!model)
        return;
    free(model->weights);
    free(model);
}

/* What an expected count stands for in an update: itself, or exp(digamma(count)) for variational
 * Bayes. The recurrence lifts it to where the asymptotic series is good to nine digits. */
static double effective(lda_method method, double count) {
    if (method == LDA_COLLAPSED)
        return count;
    double above = 0, below = 1;
    for (; count < 6; count++) {
        above = above * count + below;
        below *= count;
    }
    const double r = 1 / (count * count);
    const double series = 0.5 / count + r * (1 / 12.0 - r * (1 / 120.0 - r / 252));
    return count * exp(-series - above / below);
}

/* A model made ready for texts. */
typedef struct inference {
    const lda_model *model;
    const word_counts *matrix;
    double *likelihoods; /* [words, topics] */
    double *scratch;     /* SCRATCH_ROWS of `topics` for each thread */
} inference;

enum { COUNTS, MIXTURE, SUMS, SCRATCH_ROWS = 16 };

static void inference_clear(inference *self) {
    free(self->likelihoods);
    free(self->scratch);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(inference, inference_clear)

static double *scratch_row(const inference *self, size_t row) {
    return self->scratch +
           ((size_t)omp_get_thread_num() * SCRATCH_ROWS + row) * self->model->topics;
}

static emo_status prepare(inference *self, emo_error *error) {
    const lda_model *model = self->model;
    const size_t topics = (size_t)model->topics;
    AUTO_FREE double *totals = NULL;
    TRY_ALLOC(totals, topics, error);
    TRY_ALLOC(self->likelihoods, model->words * topics, error);
    TRY_ALLOC(self->scratch, (size_t)omp_get_max_threads() * SCRATCH_ROWS * topics, error);
    for (size_t at = 0; at < model->words * topics; at++)
        totals[at % topics] += model->weights[at];
    for (size_t topic = 0; topic < topics; topic++)
        totals[topic] = effective(model->method, totals[topic]);
    for (size_t at = 0; at < model->words * topics; at++)
        self->likelihoods[at] = effective(model->method, model->weights[at]) / totals[at % topics];
    return EMO_OK;
}

static const double *likelihoods_of(const inference *self, size_t entry) {
    return self->likelihoods + (size_t)self->matrix->ids[entry] * self->model->topics;
}

/* The entry's count over its word's likelihood in this mixture of topics. */
static double surprise(const inference *self, size_t entry, const double *mixture) {
    const double *likelihoods = likelihoods_of(self, entry);
    double sum = 0;
#pragma omp simd reduction(+ : sum)
    for (int topic = 0; topic < self->model->topics; topic++)
        sum += mixture[topic] * likelihoods[topic];
    return self->matrix->counts[entry] / (sum + 1e-100);
}

/* From `counts`, a first guess at the text's words in each topic, to where they settle. `mixture`
 * receives the topics' proportions, up to a factor. */
static void settle(const inference *self, size_t text, double *counts, double *mixture) {
    const int topics = self->model->topics;
    const lda_method method = self->model->method;
    const double prior = method == LDA_COLLAPSED ? LDA_TEXT_PRIOR : 1.0 / topics;
    double *sums = scratch_row(self, SUMS), change = INFINITY;
    for (int step = 0;; step++) {
        for (int topic = 0; topic < topics; topic++) {
            mixture[topic] = effective(method, counts[topic]);
            sums[topic] = 0;
        }
        if (step == MOST_TEXT_STEPS || change < SETTLED * topics)
            return;
        for (size_t at = self->matrix->starts[text]; at < self->matrix->starts[text + 1]; at++) {
            const double weight = surprise(self, at, mixture);
            const double *likelihoods = likelihoods_of(self, at);
#pragma omp simd
            for (int topic = 0; topic < topics; topic++)
                sums[topic] += weight * likelihoods[topic];
        }
        change = 0;
        for (int topic = 0; topic < topics; topic++) {
            const double updated = mixture[topic] * sums[topic] + prior;
            change += fabs(updated - counts[topic]);
            counts[topic] = updated;
        }
    }
}

emo_status lda_assign(const lda_model *model, const word_counts *matrix, int32_t *topics,
                      emo_error *error) {
    g_auto(inference) self = {.model = model, .matrix = matrix};
    TRY(prepare(&self, error));
#pragma omp parallel for schedule(dynamic, 256)
    for (size_t text = 0; text < matrix->texts; text++) {
        double *counts = scratch_row(&self, COUNTS);
        for (int topic = 0; topic < model->topics; topic++)
            counts[topic] = 1;
        settle(&self, text, counts, scratch_row(&self, MIXTURE));
        int32_t best = 0;
        for (int32_t topic = 1; topic < model->topics; topic++)
            best = counts[topic] > counts[best] ? topic : best;
        topics[text] = matrix->starts[text] < matrix->starts[text + 1] ? best : OUTLIER;
    }
    return EMO_OK;
}

/* Gamma(100, 0.01), by the cube of a normal variable (Wilson and Hilferty 1931). */
static double near_one(rng *random) {
    const double root = 1 - 1 / 900.0 + rng_normal(random) / 30;
    return root * root * root;
}

/* `mixtures` is room for [texts, topics]. Texts settle in parallel, and are summed in order. */
static emo_status variational_pass(const word_counts *matrix, uint64_t seed, double *mixtures,
                                   lda_model *model, emo_error *error) {
    const size_t topics = (size_t)model->topics;
    g_auto(inference) self = {.model = model, .matrix = matrix};
    TRY(prepare(&self, error));
#pragma omp parallel for schedule(dynamic, 256)
    for (size_t text = 0; text < matrix->texts; text++) {
        rng random = rng_derive(seed, "lda text", text);
        double *counts = scratch_row(&self, COUNTS);
        for (size_t topic = 0; topic < topics; topic++)
            counts[topic] = near_one(&random);
        settle(&self, text, counts, mixtures + text * topics);
    }
    for (size_t at = 0; at < model->words * topics; at++)
        model->weights[at] = 1.0F / (float)topics;
    for (size_t text = 0; text < matrix->texts; text++)
        for (size_t at = matrix->starts[text]; at < matrix->starts[text + 1]; at++) {
            const double *mixture = mixtures + text * topics;
            const double weight = surprise(&self, at, mixture);
            for (size_t topic = 0; topic < topics; topic++)
                model->weights[matrix->ids[at] * topics + topic] +=
                    (float)(weight * mixture[topic] * likelihoods_of(&self, at)[topic]);
        }
    return EMO_OK;
}

emo_status lda_fit(const word_counts *matrix, uint64_t seed, const progress *listener,
                   lda_model *model, emo_error *error) {
    if (model->method == LDA_COLLAPSED)
        return lda_fit_collapsed(matrix, seed, listener, model, error);
    AUTO_FREE double *mixtures = NULL;
    TRY_ALLOC(mixtures, matrix->texts * model->topics, error);
    rng random = rng_derive(seed, "lda", 0);
    for (size_t at = 0; at < model->words * model->topics; at++)
        model->weights[at] = (float)near_one(&random);
    for (int pass = 0; pass < PASSES; pass++) {
        TRY(variational_pass(matrix, rng_next(&random), mixtures, model, error));
        TRY(progress_report(listener, "Fitting LDA", pass + 1, PASSES, error));
    }
    return EMO_OK;
}
