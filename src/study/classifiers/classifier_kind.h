/* What sets one kind of classifier apart. Each kind is one file, classifier_NAME.c. */
#ifndef EMO_STUDY_CLASSIFIER_KIND_H
#define EMO_STUDY_CLASSIFIER_KIND_H

#include "study/classifiers/classifier.h"

typedef struct classifier_request {
    const settings *options;
    embedder *shared; /* or NULL */
    const progress *listener;
} classifier_request;

/* What turns texts into a stored model's inputs. A kind fills in what it needs. */
typedef struct text_reader {
    const model_folder *stored;
    int max_length;
    embedder *embedder;
    tokenizer *tokenizer;
    lexicon *words;
    float *idf;
} text_reader;

typedef struct classifier_ops {
    const char *name;

    /* Sets the description, the configuration and the recipe, and opens what they need. */
    emo_status (*open)(classifier *, const classifier_request *, emo_error *);
    /* Fills in inputs whose count is set. See classifier_read. */
    emo_status (*read)(const classifier *, const char *const *texts, const float *embeddings,
                       const progress *, classifier_inputs *, emo_error *);
    /* Optional. Adapts the setup of one fit's model, and the fit's `inputs`. */
    emo_status (*start)(const classifier *, fitted *, model_setup *, emo_error *);
    /* Optional, for a model that needs more than its weights and its encoder. */
    emo_status (*save)(const classifier *, const fitted *, classifier_info, const folder *,
                       emo_error *);

    /* Like `open` and `read`, for a stored model. The first is optional. */
    emo_status (*reopen)(text_reader *, const classifier_request *, emo_error *);
    emo_status (*reread)(const text_reader *, embed_request, const progress *, classifier_inputs *,
                         emo_error *);
} classifier_ops;

extern const classifier_ops FROZEN_OPS, FINETUNE_OPS, CNN_OPS, LINEAR_OPS, FEATURES_OPS;

/* Of --recipe thesis, whether or not the encoder learns. */
extern const train_recipe THESIS_RECIPE;
extern const hidden_layer THESIS_LAYER;

const classifier_ops *classifier_ops_of(classifier_kind kind);

static inline model_inputs classifier_model_inputs(const classifier_inputs *inputs) {
    return (model_inputs){
        .tokens = inputs->tokens, .features = inputs->features, .weights = inputs->weights};
}

/* Sets the classifier's embedder, the request's or a new one, and its base. */
emo_status classifier_take_embedder(classifier *self, const classifier_request *request,
                                    emo_error *error);

/* Steps that the kinds which read whole words share, in classifier_words.c. */
emo_status words_read(const classifier *, const char *const *texts, const float *embeddings,
                      const progress *, classifier_inputs *, emo_error *);
emo_status words_reopen(text_reader *, const classifier_request *, emo_error *);
emo_status words_reread(const text_reader *, embed_request, const progress *, classifier_inputs *,
                        emo_error *);
/* A new object for classifier_info's `words`. */
json_t *words_json(const lexicon *words);

/* Scales each vector to a root mean square of `size`, in place. A zero vector stays zero. */
void vectors_rescale(float *vectors, size_t count, int width, float size);

#endif
