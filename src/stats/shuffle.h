/* Two ways to shuffle topics: one cuts their tie to the labels, the other their tie to the texts.
 * Rows without a topic stay so in both. */
#ifndef EMO_STATS_SHUFFLE_H
#define EMO_STATS_SHUFFLE_H

#include "base/random.h"
#include "stats/topic_table.h"

/* Draws topics that are independent of the labels, for a permutation test. Each unit gets the
 * topics of a unit of about its size, so that rows which shared a topic still do. */
typedef struct unit_shuffler unit_shuffler;

/* Borrows `row_topics`. */
emo_status unit_shuffler_new(const sample *data, const int32_t *row_topics, unit_shuffler **out,
                             emo_error *error);
void unit_shuffler_free(unit_shuffler *shuffler);
DEFINE_AUTO(unit_shuffler)

/* Writes a topic for each row that has one, and leaves the rest of `shuffled` alone. */
void unit_shuffler_draw(unit_shuffler *shuffler, rng *stream, int32_t *shuffled);

enum { LEAST_STRATUM = 20 };

/* Writes the topics shuffled among rows of one label, so that each topic keeps its size and its
 * label mix. Like rows of one unit and topic stay together as far as those counts allow. Label
 * sets and ratings are shuffled in strata of at least LEAST_STRATUM like rows, and then swapped
 * until each topic has its mean labels again. */
emo_status shuffle_within_labels(const topic_table *table, rng random, int32_t *shuffled,
                                 emo_error *error);

#endif
