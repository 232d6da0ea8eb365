/* The held-out × tested-on matrix of Wegge, Topic Bias in Emotion Classification, 3.1.2, and the
 * gap between a topic's score when it was trained on and when it was not. */
#ifndef EMO_STATS_GAP_H
#define EMO_STATS_GAP_H

#include "stats/score.h"

typedef struct gap_matrix {
    const sample *data; /* borrowed, like `counted` */
    size_t topics;
    const bool *counted; /* [topics]: those whose gaps `influence` is about */
    partition *columns;  /* each topic's tested rows */
    double *scores;      /* [held out, tested on] */
    double *macro_f1;    /* the same; NaN for ratings */
    double *influence;   /* [units], on the mean gap */
} gap_matrix;

/* `column_of` gives each row's topic, or -1 if it is not tested. There are at least two topics. */
emo_status gap_matrix_new(const sample *data, const int32_t *column_of, size_t topics,
                          const bool *counted, gap_matrix **out, emo_error *error);
void gap_matrix_free(gap_matrix *matrix);
DEFINE_AUTO(gap_matrix)

/* Fills in one row, once, from the [data->rows, labels] answers of models that lacked the topic. */
emo_status gap_matrix_fill(gap_matrix *matrix, size_t held_out, const float *answers,
                           emo_error *error);

typedef struct topic_scores {
    double in_topic, cross_topic;
} topic_scores;

/* `cells` is the matrix's `scores` or `macro_f1`. */
topic_scores gap_of_topic(const gap_matrix *matrix, const double *cells, size_t topic);

/* The mean over the topics that have rows and are `counted`, which may be NULL for all. */
topic_scores gap_mean(const gap_matrix *matrix, const double *cells, const bool *counted);

/* The mean gap of the counted topics, less its mean over the controls, if there are any. */
emo_status gap_beyond_controls(const gap_matrix *real, gap_matrix *const *controls, size_t count,
                               estimate *out, emo_error *error);

#endif
