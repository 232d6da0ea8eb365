/* All that a user can set, parsed and checked. Each field has one row in api/options.c, which holds
 * its default and its help. Fields are `const char *`, int, double or bool. One that is not set and
 * has no default is zero, and the study then chooses. */
#ifndef EMO_STUDY_SETTINGS_H
#define EMO_STUDY_SETTINGS_H

#include <stdbool.h>
#include <string.h>

#include "corpus/options.h"

/* The fixes that earn their time; docs/fixes.md has the measurements. */
#define USUAL_METHODS "baseline,mask,mask-specific,grl,poe"

typedef struct settings {
    /* Every command */
    int seed;
    int threads; /* at least 1, and already OpenMP's default when a study starts */

    /* Files */
    const char *data;   /* DATA */
    const char *model;  /* MODEL */
    const char *output; /* -o */
    data_options reading;
    struct json_t *manifest;   /* no option: see study/manifest.h */
    struct task_model *loaded; /* no option: MODEL, if the caller has it loaded; or NULL */
    const char *action;        /* of the corpus command */
    const char *mirror;

    /* Encoders */
    const char *encoder, *precision, *device;
    bool no_cache;

    /* Topics */
    const char *topic_model, *topic_edits, *embeddings;
    int topics, min_topic_size;
    bool assign_outliers;
    const char *stop_words, *emotion_words;
    int stability;
    bool compare;
    const char *match;

    /* A classifier that exists already (with `model` or reading.predictions), and gates */
    const char *answer, *rename_answers;
    const char *fail_on, *against;

    /* Repairs */
    const char *split_kind, *shares, *test_topics, *output_format;
    const char *rebalance_mode;

    /* Fixes and verdicts */
    const char *debias, *methods;
    int controls, held_out, sample, mask_words;
    double strength, margin;
    const char *lambda_sweep, *topic_encoder;

    /* Training */
    const char *classifier, *vectors, *recipe;
    int epochs, batch_size, max_length;
    double learning_rate;
    const char *class_weights, *validation;
    double validation_share, lambda;
    bool ramp_lambda;
    int checkpoint_seconds;
    int folds;               /* an audit's --folds */
    const char *fold_source; /* crossval's, which may name a folder */
    int repeats;
    const char *task;

    /* Clusters */
    const char *on, *partition, *time, *gpus, *sbatch, *shard;
    int jobs;
    bool no_wait;
    struct shard *part; /* no option: this process's, in a shared run folder; or NULL */
    const char *plan;   /* no option: that folder's plan (store/plan.h); or NULL */

    /* Explanations */
    bool explain, bars;
} settings;

/* Hofmann et al. 2020, section 4. */
static inline bool follows_hofmann(const settings *options) {
    return options->recipe && strcmp(options->recipe, "hofmann") == 0;
}

/* Wegge, Topic Bias in Emotion Classification, section 3. */
static inline bool follows_thesis(const settings *options) {
    return options->recipe && strcmp(options->recipe, "thesis") == 0;
}

#endif
