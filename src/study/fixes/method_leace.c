/* Closed-form erasure (LEACE, Belrose et al. 2023). Erasing the topic itself would take along the
 * part of the label that goes with it, and turn the bias around. So the concept is the topic less
 * what the label predicts of it: afterwards, texts of one label have the same mean in every topic.
 * The eraser is affine, and becomes part of the layer that reads its output. */
#include <string.h>

#include "study/classifiers/classifier_top.h"
#include "study/fits/fit_tie.h"
#include "study/fixes/method.h"
#include "topics/leace.h"

/* Each topic costs a direction, so only the largest are erased: one for this many directions. */
enum { DIRECTIONS_PER_TOPIC = 2 };

typedef struct sized_topic {
    size_t rows;
    int32_t id;
} sized_topic;

static int larger_first(const void *a, const void *b) {
    const sized_topic *left = a, *right = b;
    return left->rows != right->rows ? (left->rows < right->rows ? 1 : -1) : left->id - right->id;
}

/* `vectors` has each row's at the place that `place_of` names. */
static emo_status find_eraser(const fit_job *job, const point_set *vectors, const int32_t *place_of,
                              eraser **out, emo_error *error) {
    const train_data *data = &job->data;
    const int32_t *topics = job->fix.topics;
    const int count = job->fix.topic_count, width = vectors->width;
    const int erased = MIN(count, MAX(1, width / DIRECTIONS_PER_TOPIC));
    AUTO_FREE sized_topic *ranked = NULL;
    AUTO_FREE float *expected = NULL, *points = NULL, *concepts = NULL;
    TRY_ALLOC(ranked, count, error);
    TRY_ALLOC(points, data->train_count * width, error);
    TRY_ALLOC(concepts, data->train_count * erased, error);
    TRY(tie_expected_topics(job, &expected, error));
    for (int32_t id = 0; id < count; id++)
        ranked[id].id = id;
    for (size_t i = 0; i < data->train_count; i++)
        if (topics[data->train_rows[i]] >= 0)
            ranked[topics[data->train_rows[i]]].rows++;
    qsort(ranked, count, sizeof *ranked, larger_first);
    for (size_t i = 0; i < data->train_count; i++) {
        const size_t row = (size_t)data->train_rows[i];
        memcpy(points + i * width, point_at(vectors, place_of ? (size_t)place_of[row] : row),
               width * sizeof *points);
        for (int c = 0; topics[row] >= 0 && c < erased; c++)
            concepts[i * erased + c] =
                (float)(topics[row] == ranked[c].id) - expected[row * count + ranked[c].id];
    }
    return eraser_new(&(point_set){data->train_count, width, points},
                      &(point_set){data->train_count, erased, concepts}, out, error);
}

static emo_status fold_into(model *network, module_role role, const eraser *found,
                            emo_error *error) {
    AUTO(dense_layer) layer = NULL;
    TRY(dense_layer_read(network, role, &layer, error));
    eraser_fold(found, layer->outputs, layer->weight, layer->bias);
    return dense_layer_write(network, role, layer, error);
}

/* Frozen embeddings are erased before anything learns from them. */
static emo_status erase_inputs(const classifier *chosen, const fit_job *job, fitted **out,
                               emo_error *error) {
    const point_set vectors = {job->inputs->count, chosen->config.features, job->inputs->features};
    AUTO(eraser) found = NULL;
    AUTO_FREE float *erased = NULL;
    AUTO(fitted) trained = NULL;
    TRY(find_eraser(job, &vectors, job->data.input_of, &found, error));
    TRY_ALLOC(erased, vectors.count * vectors.width, error);
    eraser_apply(found, &vectors, erased);
    fit_job blinded = *job;
    blinded.inputs = &(classifier_inputs){.count = vectors.count, .features = erased};
    TRY(classifier_train(chosen, &blinded, &trained, error));
    TRY(fold_into(trained->network, MODULE_HIDDEN, found, error));
    trained->inputs.features = vectors.values;
    *out = TAKE(trained);
    return EMO_OK;
}

/* A model that reads words makes its vectors as it learns. So it is trained as usual, and its
 * output layer then again, on erased vectors. */
static emo_status erase_top(const classifier *chosen, const fit_job *job, fitted **out,
                            emo_error *error) {
    AUTO(fitted) trained = NULL;
    AUTO(top_vectors) top = NULL;
    AUTO(eraser) found = NULL;
    TRY(classifier_train(chosen, job, &trained, error));
    TRY(top_vectors_of_job(trained, &top, error));
    const point_set vectors = {top->vectors.count, top->width, top->vectors.features};
    TRY(find_eraser(job, &vectors, top->place_of, &found, error));
    eraser_apply(found, &vectors, top->vectors.features);
    TRY(fitted_retrain_output(chosen, trained, top, NULL, error));
    TRY(fold_into(trained->network, MODULE_OUTPUT, found, error));
    *out = TAKE(trained);
    return EMO_OK;
}

static emo_status train(const classifier *chosen, const fit_job *job, fitted **out,
                        emo_error *error) {
    return (job->inputs->features ? erase_inputs : erase_top)(chosen, job, out, error);
}

const method METHOD_LEACE = {
    .name = "leace",
    .title = "erasing the topic",
    .description =
        "The directions in which texts of one label differ by topic are projected out of "
        "the classifier's vectors.",
    .needs_hidden_layer = true,
    .train = train};
