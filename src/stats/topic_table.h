/* How the labels are spread over topics. Rows without a topic are left out of all of it. */
#ifndef EMO_STATS_TOPIC_TABLE_H
#define EMO_STATS_TOPIC_TABLE_H

#include "stats/sample.h"

#define MOST_BALANCING_WEIGHT 5

typedef struct topic_table {
    const sample *data; /* borrowed */
    size_t topics;
    int32_t *row_topics; /* [data->rows]; negative for none */
    size_t rows;         /* with a topic */
    size_t *sizes;       /* [topics] */
    size_t *units;       /* [topics]: those with a row in it */
    size_t *totals;      /* [labels]: rows that have the label */
    size_t *counts;      /* [topics, labels] */
    double *overall;     /* [labels]: the mean truth */
    double *leanings;    /* [topics, labels]: the topic's mean truth less the overall mean */
} topic_table;

emo_status topic_table_new(const sample *data, const int32_t *row_topics, size_t topics,
                           topic_table **out, emo_error *error);
void topic_table_free(topic_table *table);
DEFINE_AUTO(topic_table)

/* The topics that have rows. */
size_t topic_table_used(const topic_table *table);

/* Normalised pointwise mutual information (Bouma 2009); -1 for an empty cell, and NaN if the topic
 * or the label has no rows. */
double topic_table_npmi(const topic_table *table, size_t topic, int label);

/* Whether the row's label is rarer in its topic than overall. Label sets and ratings are so when,
 * on the whole, they depart from the mean in the direction opposite to their topic's. */
bool topic_table_is_against(const topic_table *table, size_t row);

/* [data->rows, labels] weights under which topic and label are independent: P(label) over
 * P(label | topic), capped. Each label of a set, and each rating, is balanced on its own. Rows
 * without a topic weigh 1. */
emo_status topic_table_weights(const topic_table *table, float **out, emo_error *error);

#endif
