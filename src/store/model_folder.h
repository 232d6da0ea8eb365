/* Models as Hugging Face stores them, and ours, which add one file. See docs/models.md. */
#ifndef EMO_STORE_MODEL_FOLDER_H
#define EMO_STORE_MODEL_FOLDER_H

#include "store/classifier_info.h"
#include "store/family.h"
#include "store/folder.h"
#include "store/key.h"
#include "store/safetensors.h"

/* How sentence-transformers turns this encoder's output into a sentence embedding. */
typedef struct sentence_recipe {
    pooling pooling;
    bool normalize, lower_case;
    int max_length;
    char *prompt; /* put before every text, usually ""; released with g_free */
} sentence_recipe;

/* It never changes once open, so threads may share it. */
typedef struct model_folder {
    const char *name; /* as the user gave it */
    const char *path; /* for tokenizer_load */
    /* The stored model. The encoder pools its first token; head.outputs is 0 if there is no head.
     * A frozen classifier has no encoder here, only `features`. */
    model_config config;
    classifier_info classifier; /* max_length is set even without a head */
    /* A frozen classifier's encoder, for embedder_open and model_folder_check_encoder; or NULL. */
    const char *encoder_name;
    const char *lasting_name; /* OWNER/MODEL@COMMIT, or a folder's absolute path */

    /* For src/store only. */
    const char *encoder_key;
    tensor_naming naming;
    json_t *hub_config, *manifest;
    safetensors *tensors;
    GPtrArray *owned;
} model_folder;

/* `name` is a folder or a name on the hub, which is downloaded unless it is cached. */
emo_status model_folder_open(const char *name, const progress *listener, model_folder **out,
                             emo_error *error);
void model_folder_free(model_folder *stored);
DEFINE_AUTO(model_folder)

/* The head that transformers puts on this encoder. A model with it loads there unchanged. */
head_config model_folder_standard_head(const model_folder *stored, int outputs);

/* The number `name` of `options` as a length in tokens that the encoder can take. */
int model_folder_limit_length(const model_folder *stored, const json_t *options, const char *name,
                              int otherwise);

/* Mean pooling unless the folder's sentence-transformers files say otherwise. */
emo_status model_folder_sentence_recipe(const model_folder *stored, sentence_recipe *out,
                                        emo_error *error);

/* Changes with the weights, the configuration, the tokenizer and the recipe. It reads them all. */
emo_status model_folder_key(const model_folder *stored, content_key *out, emo_error *error);

/* Fails unless `encoder_key` is that of the encoder which `frozen` was trained on. */
emo_status model_folder_check_encoder(const model_folder *frozen, const content_key *encoder_key,
                                      emo_error *error);

/* Hands a folder's weights to model_new, on one thread at a time. The folder must outlive the
 * reader, and the reader the models that it has filled. */
typedef struct weight_reader weight_reader;

/* With `new_head` NULL, it reads the stored model. Otherwise it reads the encoder, and leaves the
 * head to be drawn, but for a stored hidden layer of the standard head (BERT's pooler). */
weight_reader *weight_reader_new(const model_folder *stored, const head_config *new_head);
const weight_source *weight_reader_source(const weight_reader *reader);
void weight_reader_free(weight_reader *reader);
DEFINE_AUTO(weight_reader)

/* Stores a trainable model, without its adversary, in place of any earlier one in `place`, all at
 * once. `base` is the encoder that it was fine-tuned from, or whose embeddings it reads, or NULL.
 */
emo_status model_folder_save(const folder *place, const model_folder *base, const model *network,
                             const classifier_info *classifier, emo_error *error);

#endif
