/* The encoder families of transformers: their config.json, and what they call their tensors. */
#ifndef EMO_STORE_FAMILY_H
#define EMO_STORE_FAMILY_H

#include "model/tensors.h"
#include "store/safetensors.h"

typedef struct model_family model_family;

/* Refuses, by name, whatever the encoder would not compute as transformers does. */
emo_status family_read_config(const json_t *config, const model_family **family,
                              encoder_config *encoder, emo_error *error);

/* The head of the family's ...ForSequenceClassification, for a `config` that was accepted. */
head_config family_head(const model_family *family, const json_t *config, int outputs);

/* Whether the heads compute alike, dropout and the number of outputs aside. */
bool head_same_shape(const head_config *head, const head_config *other);

/* "RobertaForSequenceClassification" or "RobertaModel", released with g_free. */
char *family_architecture(const model_family *family, bool classifier);

/* How one file names its tensors. */
typedef struct tensor_naming {
    const model_family *family; /* NULL without an encoder */
    bool prefixed;              /* the encoder's names start with "bert." or its like */
    bool legacy_norms;          /* LayerNorm has gamma and beta */
    bool standard_head;         /* the head has the family's names, not ours */
} tensor_naming;

tensor_naming naming_detect(const model_family *family, const safetensors *tensors);

enum { TENSOR_NAME_BYTES = 96 };

/* The spec's name points to `name`. */
tensor_spec naming_spec(const tensor_naming *naming, const tensor_info *tensor,
                        char name[TENSOR_NAME_BYTES]);

#endif
