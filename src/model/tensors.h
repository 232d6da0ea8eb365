/* A model's weights as files hold them: what each tensor is, and how it gets in and out. */
#ifndef EMO_MODEL_TENSORS_H
#define EMO_MODEL_TENSORS_H

#include "model/config.h"

/* A module in PyTorch's sense: it has a weight and, unless it is a table, a bias. */
typedef enum module_role {
    MODULE_WORDS,
    MODULE_POSITIONS,
    MODULE_SEGMENTS,
    MODULE_EMBEDDING_NORM,
    MODULE_QUERY, /* from here to MODULE_OUTPUT_NORM: one for each encoder layer */
    MODULE_KEY,
    MODULE_VALUE,
    MODULE_PROJECTION,
    MODULE_ATTENTION_NORM,
    MODULE_EXPAND,
    MODULE_CONTRACT,
    MODULE_OUTPUT_NORM,
    MODULE_FILTERS, /* [filters, width] for each tap of the CNN; a window's first has the bias */
    MODULE_HIDDEN,  /* one for each hidden layer of the head */
    MODULE_OUTPUT,
    MODULE_ADVERSARY,
    MODULE_ROLES
} module_role;

typedef struct tensor_info {
    module_role role;
    int layer; /* 0 where the role has only one module */
    bool is_bias;
    param_kind kind; /* a PARAM_VECTOR has one dimension in a file, `columns` */
    int rows, columns;
} tensor_info;

static inline size_t tensor_size(const tensor_info *tensor) {
    return (size_t)tensor->rows * (size_t)tensor->columns;
}

/* All tensors of a model, in a fixed order. Returns their number; `out` may be NULL. */
int model_tensors(const model_config *config, tensor_info *out);

/* The values that a new tensor starts with. */
void tensor_draw(const model_config *config, uint64_t seed, const tensor_info *tensor,
                 float *values);

typedef struct weight_source {
    /* Sets *values to the tensor in fp32, or to NULL to have it drawn at random. The values of a
     * PARAM_TABLE must outlive the model; others are done with by the next call. */
    emo_status (*find)(void *context, const tensor_info *, const float **values, emo_error *);
    void *context;
} weight_source;

typedef struct weight_sink {
    /* Gets every tensor in the order of model_tensors, each in one or more consecutive pieces. */
    emo_status (*write)(void *context, const tensor_info *, const float *values, size_t count,
                        emo_error *);
    void *context;
} weight_sink;

#endif
