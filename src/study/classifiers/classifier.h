/* The one way to set up a classifier and fit it, shared by train, crossval and the audit. */
#ifndef EMO_STUDY_CLASSIFIER_H
#define EMO_STUDY_CLASSIFIER_H

#include "study/classifiers/vector_source.h"

#define DEFAULT_FINETUNE_ENCODER "FacebookAI/roberta-base"

typedef enum classifier_kind {
    CLASSIFIER_FROZEN,   /* a small head on sentence embeddings */
    CLASSIFIER_FINETUNE, /* a whole encoder with its head */
    CLASSIFIER_CNN,      /* filters over fixed word vectors */
    CLASSIFIER_LINEAR,   /* logistic regression on tf-idf words */
    CLASSIFIER_FEATURES, /* dense layers on vectors that the caller gives */
} classifier_kind;

/* What the settings choose. Read-only once open, so fits on several threads may share it. */
typedef struct classifier {
    classifier_kind kind;
    const char *name;         /* as --classifier takes it */
    char *description;        /* for people, in UTF-8: "roberta-base, fine-tuned" */
    const model_folder *base; /* the encoder, or NULL */
    device *device;
    precision precision;
    bool precision_given; /* else it is the device's usual one */
    int max_length;
    model_config config; /* without outputs and topics, which each fit sets */
    train_recipe recipe; /* without seed and lambda, which each fit sets */
    int least_steps;     /* a fit on few rows gets more epochs, to take about this many steps */
    int full_decay_rows; /* past this many rows, weight decay falls in proportion; 0: never */
    const weight_source *start_from; /* for features; NULL: random weights */
    bool balance_classes;
    bool hofmann;           /* --recipe hofmann, whichever the kind */
    bool epochs_given;      /* by --epochs */
    content_key source_key; /* of the weights that it starts from */

    embedder *embedder; /* frozen, and a CNN without --vectors */
    embedder *own_embedder;
    model_folder *own_folder; /* finetune */
    tokenizer *tokenizer;
    vector_source *vectors; /* CNN; classifier_read and fitted_save add to it */
} classifier;

/* `usual` is the kind to take when --classifier is not given. A frozen classifier borrows `shared`,
 * or opens an embedder of its own if that is NULL. */
emo_status classifier_open(const settings *options, classifier_kind usual, embedder *shared,
                           const progress *listener, classifier **out, emo_error *error);
void classifier_free(classifier *self);
DEFINE_AUTO(classifier)

/* Applies --epochs, --batch-size, --learning-rate and --class-weights, as classifier_open does. */
void classifier_take_overrides(classifier *self, const settings *options);

/* The next two make a classifier that borrows from `self`, and is not freed. */

/* `self` with exactly so many epochs, unless the user gave --epochs. */
classifier classifier_with_epochs(const classifier *self, int epochs);

/* The classifier that goes with `self` for vectors of `width` values of about unit size, such as
 * appraisals or other models' scores. */
classifier classifier_for_features(const classifier *self, int width);

/* A new object: {name, encoder, device, precision, max_length, batch_size, learning_rate, ...}. */
json_t *classifier_json(const classifier *self);

/* Texts as a classifier reads them: tokens or features. */
typedef struct classifier_inputs {
    size_t count;
    size_t cut; /* texts that were too long */
    token_list *tokens;
    float *features;
    lexicon *words; /* what a word model's tokens stand for */
    float *vectors; /* a CNN's: [words, vector_width] */
    int vector_width;
    float *weights; /* a stored linear model's, for each token */
} classifier_inputs;

/* `embeddings`, unless NULL, are the embedder's for these texts, which saves making them again
 * (only a frozen classifier reads them). For one thread at a time. */
emo_status classifier_read(const classifier *self, const char *const *texts, size_t count,
                           const float *embeddings, const progress *listener,
                           classifier_inputs **out, emo_error *error);
/* The inputs of a classifier for features: a copy of [count, its width] values. */
emo_status classifier_read_features(const classifier *self, const float *values, size_t count,
                                    classifier_inputs **out, emo_error *error);
void classifier_inputs_free(classifier_inputs *inputs);
DEFINE_AUTO(classifier_inputs)

/* Adds the classifier, but for its device and precision, and all its inputs to the key of something
 * that depends on them. */
void key_add_classifier(key_builder *key, const classifier *self, const classifier_inputs *inputs);

/* How many fits to run side by side, each from an OpenMP thread with a stream of its own. */
int classifier_parallel_fits(const classifier *self);

/* The epochs of a fit on so many training rows, unless it stops early. */
int classifier_epochs(const classifier *self, size_t train_rows);

typedef struct fit_job fit_job;
typedef struct fitted fitted;
typedef emo_status train_fn(const classifier *, const fit_job *, fitted **out, emo_error *);

/* The topics that a model should not lean on, and a way of training that sees to it. The model that
 * comes out is an ordinary one, and needs no topics. */
typedef struct fit_fix {
    const char *name;
    train_fn *train;       /* NULL: classifier_train */
    const int32_t *topics; /* for each row, or -1; NULL unless there are two */
    int topic_count;
    float strength;
} fit_fix;

/* All of it is borrowed, and must outlive the fitted model. */
struct fit_job {
    const classifier_inputs *inputs;
    /* Its `inputs` are filled in here, and so are class weights if --class-weights asks for them.
     * Ratings may have any scale. */
    train_data data;
    size_t rows; /* in each target's values */
    int topics;  /* classes in data.topics; 0: no adversary */
    float lambda;
    bool ramp_lambda;
    fit_fix fix;
    uint64_t seed;

    stream *queue;          /* on the classifier's device; NULL: the fit makes its own */
    const char *checkpoint; /* a file to resume from and save to, or NULL; the caller removes it */
    double checkpoint_seconds;
    const progress *listener;
    const char *stage;
};

/* The start of a job for a small model that helps the fit of `job`: quiet, and on its stream. */
static inline fit_job fit_job_beside(const fit_job *job) {
    return (fit_job){.seed = job->seed, .queue = job->queue};
}

struct fitted {
    fit_job job;
    model *network;
    train_report report;
    bool resumed;
    bool collapsed; /* the kept epoch gave every validation row one answer */

    model_inputs inputs;
    epoch_record *history;
    float *thresholds;
    stream *own_queue;
    weight_reader *weights;
    weight_source word_vectors;
    float *idf, *word_weights;
    predictor *runner;
};

/* Weights and erasers vary in their last bits with the processor, so a fix is known by its name. */
void key_add_fix(key_builder *key, const fit_fix *fix);

/* Changes with all that the job's model depends on. */
content_key fitted_key(const classifier *self, const fit_job *job);

/* Trains in the way of the job's fix. A loss that is not finite is EMO_FAILED. */
train_fn classifier_fit;
/* Trains on the job's data as it stands, whatever its fix. */
train_fn classifier_train;
void fitted_free(fitted *self);
DEFINE_AUTO(fitted)

/* `logits` receives [count, the labels of all targets] for these rows of the job's data, released
 * with free(). study/classifiers/answers.h turns them into answers. */
emo_status fitted_logits(fitted *self, const int32_t *rows, size_t count, float **logits,
                         emo_error *error);

/* Fits the temperatures and thresholds of `info`, which describes the job's targets and then
 * borrows from `self`, on the validation rows. `logits` receives those rows' logits. */
emo_status fitted_calibrate(fitted *self, classifier_info *info, float **logits, emo_error *error);

/* Stores the model in `place`, for saved_classifier_open. `info` describes the job's targets. */
emo_status fitted_save(const classifier *self, const fitted *fit, classifier_info info,
                       const folder *place, emo_error *error);

#endif
