/* All that a user can set, parsed and checked. Each field has one row in api/options.c, which holds
 * its default and its help. Fields are `const char *` (NULL when unset), int, double or bool. */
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
    struct json_t *manifest; /* no option: see study/manifest.h */
    const char *action;      /* of the corpus command */
    const char *mirror;

    /* Encoders */
    const char *encoder;
    const char *precision;
    const char *device;
    bool no_cache; /* --no-cache: neither read nor write the cache of embeddings */

    /* Topics */
    int topics;                /* --topics N, default 0 (chosen): the number of topics to find */
    int min_topic_size;        /* --min-topic-size N, default 0 (chosen): in distinct texts */
    bool assign_outliers;      /* --assign-outliers: give each outlier the nearest topic */
    const char *stop_words;    /* --stop-words FILE: words that never describe a topic */
    const char *emotion_words; /* --emotion-words FILE: words that name feelings */
    const char *topic_model;   /* --topic-model embedding|lda|DIR */
    const char *topic_edits;   /* --topic-edits FILE: a saved model's topics, renamed or merged */
    const char *embeddings;    /* --embeddings FILE.npy: the user's own, to find topics in */
    int stability;             /* --stability N: seeds whose topics are compared */
    bool compare;              /* --compare: the embedding topics beside LDA's */
    const char *match;         /* --match DIR,...: other corpora's topics */

    /* Audits */
    const char *methods;
    int controls;
    int sample;      /* the most rows that classifiers get; 0: all */
    int held_out;    /* the most topics to hold out */
    double strength; /* of the fixes that are not the thesis's */
    double margin;
    const char *topic_encoder;
    int mask_words;           /* of each topic; 0: all that describe it */
    const char *lambda_sweep; /* strengths to choose among, joined by commas */

    /* Audits of a classifier that exists already (with `model` or reading.predictions), and gates
     */
    const char *answer, *rename_answers;
    const char *fail_on, *against;

    /* Repairs */
    const char *split_kind, *shares, *test_topics, *output_format;
    const char *rebalance_mode;

    /* Training */
    const char *debias;        /* --debias METHOD|auto (train) */
    const char *classifier;    /* --classifier KIND, default NULL (the command's) */
    const char *vectors;       /* --vectors FILE: a CNN's word vectors */
    const char *recipe;        /* --recipe NAME, default NULL: published settings */
    int epochs;                /* --epochs N, default 0 (chosen), at most 1000 */
    int batch_size;            /* --batch-size N, default 0 (chosen), at most 4096 */
    double learning_rate;      /* --learning-rate X, default 0 (chosen) */
    const char *class_weights; /* --class-weights none|balanced, default none */
    int max_length;          /* --max-length N, default 0 (the encoder's): tokens kept of a text */
    const char *validation;  /* --validation FILE (train): rows that choose epoch and thresholds */
    double validation_share; /* --validation-share X, default 0.1, 0 to 0.5: without that file */
    double lambda;           /* --lambda X, default 0.1: strength of the gradient reversal */
    bool ramp_lambda;        /* --ramp-lambda: let it rise from 0 */
    int checkpoint_seconds;  /* --checkpoint-seconds N, default 300: time between checkpoints */
    int folds;               /* --folds N (audit), default 0 (chosen) */

    /* Clusters */
    const char *on, *partition, *time, *gpus, *sbatch;
    int jobs; /* --jobs N, default 0 (chosen) */
    bool no_wait;
    const char *shard;  /* --shard I/N|plan|summary */
    struct shard *part; /* no option: this process's, in a shared run folder; or NULL */
    const char *plan;   /* no option: that folder's plan (store/plan.h); or NULL */

    /* Tasks */
    const char *task;        /* --task NAME,..., default NULL (chosen): see study/task.h */
    const char *fold_source; /* --folds N|DIR (crossval), default NULL (chosen) */
    int repeats;             /* --repeats N, default 0 (chosen): rounds of cross-validation */
    bool explain;            /* --explain (predict) */
    bool bars;               /* --bars (predict): explain in text, not JSON */
} settings;

/* --recipe thesis: Wegge, Topic Bias in Emotion Classification, section 3. */
static inline bool follows_hofmann(const settings *options) {
    return options->recipe && strcmp(options->recipe, "hofmann") == 0;
}

static inline bool follows_thesis(const settings *options) {
    return options->recipe && strcmp(options->recipe, "thesis") == 0;
}

#endif
