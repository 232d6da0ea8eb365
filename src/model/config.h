/* The shape of a model: an optional encoder, then an optional head. */
#ifndef EMO_MODEL_CONFIG_H
#define EMO_MODEL_CONFIG_H

#include "compute/compute.h"

/* BERT, RoBERTa, XLM-R and DistilBERT differ only in these values. */
typedef struct encoder_config {
    int layers; /* 0: no encoder; the model reads feature vectors */
    int width, heads, inner_width;
    int vocabulary, positions; /* rows of the two tables */
    int segments;              /* rows of the token-type table; 0 for DistilBERT */
    int first_position;        /* 0; or RoBERTa's, one past the id of its padding token */
    float epsilon;             /* of LayerNorm */
    float dropout;             /* after the embeddings and the feed-forward block */
    float attention_dropout;   /* of the attention weights */
    float projection_dropout;  /* after attention: `dropout`, but 0 for DistilBERT */
    pooling pooling;           /* only POOLING_FIRST can be trained */
} encoder_config;

typedef struct hidden_layer {
    int width;
    activation activation;
    float dropout; /* after the activation */
} hidden_layer;

enum { MAX_HIDDEN_LAYERS = 2 };

/* Dense layers, always in fp32. BERT's pooler is a hidden layer with tanh. */
typedef struct head_config {
    int outputs; /* of all targets, side by side; 0: no head, the model gives the pooled vector */
    float input_dropout;
    int hidden_count;
    hidden_layer hidden[MAX_HIDDEN_LAYERS];
    int topics; /* classes of the adversary, which reads what the output layer reads; 0: none */
} head_config;

typedef struct model_config {
    encoder_config encoder;
    int features; /* without an encoder: the width of the input */
    head_config head;
} model_config;

/* The most tokens that a text may have. */
static inline int encoder_max_length(const encoder_config *encoder) {
    return encoder->positions - encoder->first_position;
}

/* The width of the vector that the head reads. */
static inline int model_pooled_width(const model_config *config) {
    return config->encoder.layers ? config->encoder.width : config->features;
}

static inline int model_output_width(const model_config *config) {
    return config->head.outputs ? config->head.outputs : model_pooled_width(config);
}

#endif
