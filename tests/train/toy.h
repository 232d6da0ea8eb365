/* A small learnable corpus, and models for it with every kind of dropout switched on. */
#ifndef EMO_TESTS_TOY_H
#define EMO_TESTS_TOY_H

#include "train/state.h"

enum { TOY_ROWS = 150, TOY_TRAIN = 110, TOY_LABELS = 3, TOY_TOPICS = 2, TOY_FEATURES = 8 };

/* Every other token, and the first features, give its label; the last feature its topic. */
typedef struct toy {
    device *device;
    stream *stream;
    token_list texts;
    float features[TOY_ROWS][TOY_FEATURES], labels[TOY_ROWS][TOY_LABELS], ratings[TOY_ROWS];
    int32_t topics[TOY_ROWS], rows[TOY_ROWS];
    train_data data; /* two targets: the label and a rating */
    train_recipe recipe;
} toy;

/* cmocka fixtures. */
int toy_new(void **state);
int toy_free(void **state);

model_config toy_config(bool with_encoder, bool with_adversary);
model *toy_model(const toy *corpus, model_config config, precision kind, bool trainable);

/* [TOY_ROWS, outputs], from the model's own stream. */
float *toy_logits(const toy *corpus, const model *network);

#endif
