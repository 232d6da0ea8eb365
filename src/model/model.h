/* A model's parameters on a device. */
#ifndef EMO_MODEL_MODEL_H
#define EMO_MODEL_MODEL_H

#include "base/tokens.h"
#include "model/tensors.h"

/* What a model reads: `tokens` if model_reads_tokens, else `features`, [inputs,
 * config.features]. No text may be longer than encoder_max_length. */
typedef struct model_inputs {
    const token_list *tokens;
    const float *features;
    const float *weights; /* for a bag of words: one for each of the tokens' ids */
} model_inputs;

typedef struct model_setup {
    model_config config;
    precision precision;         /* of the encoder or the CNN */
    const weight_source *source; /* NULL: all weights are drawn at random */
    uint64_t seed;               /* for the weights that are drawn */
    bool trainable;
    /* For a trainable encoder: all texts that it will ever read, in training or after. Only their
     * tokens' embeddings go to the device. The others never get a gradient, so AdamW would only
     * decay them, and model_export does that in closed form. */
    const token_list *texts;
} model_setup;

/* Indices into a model's params; NO_PARAM where there is none. */
typedef struct module {
    int weight, bias;
} module;

/* Read-only outside src/model and src/train. */
typedef struct model {
    model_config config;
    stream *stream; /* borrowed; must outlive the model */
    dtype type;     /* of the encoder's activations */
    params *params;
    params *word_vectors; /* a CNN's, which are not trained */
    param_spec *specs;
    int param_count;
    module *modules;          /* see model_module */
    bool output_is_new;       /* the source had no output layer */
    const float *all_words;   /* the source's word table */
    int32_t *word_rows;       /* by token id, -1 if absent; NULL when all words are on the device */
    double absent_word_decay; /* what weight decay has made of the absent words */
    float *drawn_tables[MODULE_SEGMENTS + 1];
} model;

emo_status model_new(stream *queue, const model_setup *setup, model **out, emo_error *error);
void model_free(model *network);
DEFINE_AUTO(model)

/* Query, key and value are one module on the device, under MODULE_QUERY. */
static inline module model_module(const model *network, module_role role, int layer) {
    return network->modules[layer * MODULE_ROLES + role];
}

/* A module's product, without an activation. */
static inline linear_op model_linear(const model *network, module_role role, int layer, int rows,
                                     const void *x, void *y) {
    const module weights = model_module(network, role, layer);
    return (linear_op){.params = network->params,
                       .weight = weights.weight,
                       .bias = weights.bias,
                       .type = role < MODULE_HIDDEN ? network->type : DTYPE_F32,
                       .rows = rows,
                       .x = x,
                       .y = y};
}

static inline size_t model_param_size(const model *network, int index) {
    return (size_t)network->specs[index].rows * (size_t)network->specs[index].columns;
}

/* One slot of one parameter as the device holds it, in a new array. */
emo_status model_read_param(const model *network, int index, param_slot slot, float **values,
                            emo_error *error);

/* Frees what only training needs. The model can still predict, and export its values. */
void model_end_training(const model *network);

/* Writes out one slot of a trainable model. A CNN's word vectors have only their value. */
emo_status model_export(const model *network, param_slot slot, const weight_sink *sink,
                        emo_error *error);

/* A view of a CNN with another table of word vectors, for model_export alone. */
static inline model model_with_words(const model *network, const float *vectors, int vocabulary) {
    model view = *network;
    view.config.cnn.vocabulary = vocabulary;
    view.all_words = vectors;
    return view;
}

/* Roughly the device memory that training takes, with `rows` tokens in the largest batch. */
size_t model_training_bytes(const model_config *config, int rows);

#endif
