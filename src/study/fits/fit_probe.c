#include "study/fits/fit_probe.h"

#include "stats/metrics.h"
#include "study/classifiers/classifier_top.h"
#include "study/fits/fit_tie.h"

/* Enough to score a probe within two points, and little beside the fit itself. */
enum { MOST_ROWS = 2500, PROBE_EPOCHS = 4, PROBE_STEPS = 300 };

/* Writes the rows that have a topic, or an even sample of them, to `room`. */
static row_list with_topics(row_list rows, const int32_t *topics, int32_t *room) {
    size_t known = 0, kept = 0;
    for (size_t i = 0; i < rows.count; i++)
        known += topics[rows.rows[i]] >= 0;
    for (size_t i = 0, seen = 0; i < rows.count; i++)
        if (topics[rows.rows[i]] >= 0 && seen++ * MOST_ROWS >= kept * known)
            room[kept++] = rows.rows[i];
    return (row_list){room, kept};
}

/* The logits of the vectors after the first `train.count`, which are those of `train`. */
static emo_status guess_topics(const fit *planned, const fitted *trained, row_list train,
                               const top_vectors *top, float **logits, emo_error *error) {
    const fit_fix *fix = &planned->material->fix;
    const size_t count = top->vectors.count;
    AUTO_FREE float *truth = NULL;
    AUTO_FREE int32_t *places = NULL;
    TRY_ALLOC(truth, count * fix->topic_count, error);
    TRY_ALLOC(places, count, error);
    for (size_t i = 0; i < count; i++)
        places[i] = (int32_t)i;
    for (size_t i = 0; i < train.count; i++)
        truth[i * fix->topic_count + fix->topics[train.rows[i]]] = 1;

    /* The same probe whatever the classifier, so that its scores compare. */
    const classifier plain = {.device = planned->material->model->device};
    classifier probe = classifier_for_features(&plain, top->width);
    probe.recipe.epochs = PROBE_EPOCHS;
    probe.least_steps = PROBE_STEPS;
    fit_job job = fit_job_beside(&trained->job);
    job.inputs = &top->vectors;
    job.rows = count;
    job.data = (train_data){.target_count = 1,
                            .targets = {{TASK_SINGLE, fix->topic_count, truth, 1, NULL}},
                            .train_rows = places,
                            .train_count = train.count};
    AUTO(fitted) guesser = NULL;
    TRY(classifier_fit(&probe, &job, &guesser, error));
    return fitted_logits(guesser, places + train.count, count - train.count, logits, error);
}

emo_status fit_probe(const fit *planned, const fitted *trained, probe_scores *out,
                     emo_error *error) {
    const fit_fix *fix = &planned->material->fix;
    AUTO_FREE int32_t *room = NULL;
    TRY_ALLOC(room, 2 * MOST_ROWS, error);
    const row_list train = with_topics(planned->rows.train, fix->topics, room);
    const row_list test = with_topics(planned->rows.test, fix->topics, room + MOST_ROWS);
    if (train.count == 0 || test.count == 0)
        return EMO_OK;

    AUTO(top_vectors) top = NULL;
    AUTO_FREE float *logits = NULL, *expected = NULL;
    TRY(top_vectors_new(trained, train, test, &top, error));
    top_vectors_standardize(top, train.count);
    TRY(guess_topics(planned, trained, train, top, &logits, error));
    TRY(tie_expected_topics(&trained->job, &expected, error));
    const int topics = fix->topic_count;
    *out = (probe_scores){0, 0};
    for (size_t i = 0; i < test.count; i++) {
        const size_t row = (size_t)test.rows[i];
        out->accuracy += argmax(logits + i * topics, topics) == fix->topics[row];
        out->from_labels += argmax(expected + row * topics, topics) == fix->topics[row];
    }
    out->accuracy /= (double)test.count;
    out->from_labels /= (double)test.count;
    return EMO_OK;
}
