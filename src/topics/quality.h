/* Judging topics by their top words alone. */
#ifndef EMO_TOPICS_QUALITY_H
#define EMO_TOPICS_QUALITY_H

#include "topics/keywords.h"

/* In points; NaN where there are no words to judge. */
typedef struct topic_quality {
    /* The mean over topics of the mean NPMI of their words' pairs, by the texts that have them
     * (Lau, Newman and Baldwin 2014). A pair that is never seen together counts -100. */
    double coherence;
    double diversity; /* the share of different words among all (Dieng, Ruiz and Blei 2020) */
} topic_quality;

/* Of each ranking's first TOPIC_WORDS. */
emo_status quality_measure(const word_bags *bags, const word_ranking *rankings, size_t count,
                           topic_quality *out, emo_error *error);

#endif
