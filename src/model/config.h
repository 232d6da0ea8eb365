/* The shape of a model: an encoder, a CNN, a bag of words or none of them; then an optional head.
 */
#ifndef EMO_MODEL_CONFIG_H
#define EMO_MODEL_CONFIG_H

#include "compute/compute.h"

/* BERT, RoBERTa, XLM-R and DistilBERT differ only in these values. */
typedef struct encoder_config {
    int layers; /* 0: no encoder */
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

/* Filters over windows of 2, 3 and 4 words, each with ReLU and the maximum over the text (Hofmann
 * et al. 2020, section 4.1). The word vectors are not trained. A window starts at each word, and
 * reads zeros past the text's end. */
typedef struct cnn_config {
    int filters; /* for each window; 0: no CNN */
    int vocabulary, width;
} cnn_config;

/* A tap is one place in one window. Taps are numbered window by window. */
enum {
    CNN_WINDOWS = 3,
    CNN_NARROWEST = 2,
    CNN_TAPS = CNN_WINDOWS * (2 * CNN_NARROWEST + CNN_WINDOWS - 1) / 2
};

static inline int cnn_first_tap(int window) {
    return window * (2 * CNN_NARROWEST + window - 1) / 2;
}

static inline int cnn_window_of(int tap) {
    int window = 0;
    while (cnn_first_tap(window + 1) <= tap)
        window++;
    return window;
}

/* The weighted sum of a trained vector for each word of the text, in fp32. */
typedef struct bag_config {
    int vocabulary; /* 0: no bag of words */
    int width;
} bag_config;

typedef struct hidden_layer {
    int width;
    activation activation;
    float dropout; /* after the activation */
} hidden_layer;

enum { MAX_HIDDEN_LAYERS = 2 };

/* Dense layers, always in fp32. BERT's pooler is a hidden layer with tanh. */
typedef struct head_config {
    int outputs; /* of all targets, side by side; 0: the model gives what an output layer reads */
    float input_dropout;
    int hidden_count;
    hidden_layer hidden[MAX_HIDDEN_LAYERS];
    int topics; /* classes of the adversary, which reads what the output layer reads; 0: none */
} head_config;

typedef struct model_config {
    encoder_config encoder;
    cnn_config cnn;
    bag_config bag;
    int features; /* with none of those: the width of the input */
    head_config head;
} model_config;

/* The most tokens that a text may have. */
static inline int encoder_max_length(const encoder_config *encoder) {
    return encoder->positions - encoder->first_position;
}

static inline bool model_reads_tokens(const model_config *config) {
    return config->encoder.layers || config->cnn.filters || config->bag.vocabulary;
}

static inline int model_vocabulary(const model_config *config) {
    if (config->cnn.filters)
        return config->cnn.vocabulary;
    return config->encoder.layers ? config->encoder.vocabulary : config->bag.vocabulary;
}

/* The width of the vector that the head reads. */
static inline int model_pooled_width(const model_config *config) {
    if (config->cnn.filters)
        return CNN_WINDOWS * config->cnn.filters;
    if (config->bag.vocabulary)
        return config->bag.width;
    return config->encoder.layers ? config->encoder.width : config->features;
}

/* Level 0 of the head is the pooled vector, and level i + 1 the output of hidden layer i. */
static inline int model_level_width(const model_config *config, int level) {
    return level ? config->head.hidden[level - 1].width : model_pooled_width(config);
}

/* The width of the vector that the output layer reads. */
static inline int model_top_width(const model_config *config) {
    return model_level_width(config, config->head.hidden_count);
}

static inline int model_output_width(const model_config *config) {
    return config->head.outputs ? config->head.outputs : model_top_width(config);
}

#endif
