/* The top of a trained model: the vectors that its output layer reads, and its dense layers. */
#ifndef EMO_STUDY_CLASSIFIER_TOP_H
#define EMO_STUDY_CLASSIFIER_TOP_H

#include "stats/sample.h"
#include "study/classifiers/classifier.h"

/* A copy of a layer's parameters on the host. */
typedef struct dense_layer {
    int outputs, inputs;
    float *weight, *bias;
} dense_layer;

/* `role` is MODULE_OUTPUT, or MODULE_HIDDEN for the first hidden layer. */
emo_status dense_layer_read(const model *network, module_role role, dense_layer **out,
                            emo_error *error);
emo_status dense_layer_write(model *network, module_role role, const dense_layer *layer,
                             emo_error *error);
void dense_layer_free(dense_layer *layer);
DEFINE_AUTO(dense_layer)

typedef struct top_vectors {
    classifier_inputs vectors; /* `features` has one vector for each row that was asked for */
    int width;
    int32_t *place_of; /* [the job's rows]: where a row's vector is, if it has one */
    float *means;      /* [width]: what top_vectors_standardize took off, and then divided by */
    float size;
} top_vectors;

/* Those of the rows of `first`, and after them those of `second`. */
emo_status top_vectors_new(const fitted *trained, row_list first, row_list second,
                           top_vectors **out, emo_error *error);
void top_vectors_free(top_vectors *top);
DEFINE_AUTO(top_vectors)

/* Gives the first `count` vectors a mean of 0 and a mean square of 1, which a classifier for
 * features expects, and moves the others with them. */
void top_vectors_standardize(top_vectors *top, size_t count);

/* Those of the fit's training rows, and after them those of its validation rows. */
emo_status top_vectors_of_job(const fitted *trained, top_vectors **out, emo_error *error);

/* Replaces the output layer by a new one, trained on `top`, which top_vectors_of_job made and which
 * is used up. `row_weights` are as in train_data. */
emo_status fitted_retrain_output(const classifier *self, fitted *trained, top_vectors *top,
                                 const float *row_weights, emo_error *error);

#endif
