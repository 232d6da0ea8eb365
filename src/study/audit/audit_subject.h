/* What is audited: a corpus's labels and topics, as the statistics take them. Here and in the
 * audit's other files, row i is the corpus's row order[i], so nothing depends on the file's order.
 */
#ifndef EMO_STUDY_AUDIT_SUBJECT_H
#define EMO_STUDY_AUDIT_SUBJECT_H

#include "stats/association.h"
#include "study/topics/topics.h"

/* Fewer cannot be split into folds that each have rows to train, validate and test on. */
enum { FEWEST_AUDIT_UNITS = 20, MOST_GIVEN_TOPICS = 1000 };

/* A text that stands thousands of times would be most of every score and of all training. It keeps
 * this many rows, or one for every TEXTS_PER_COPY distinct texts if that is more. */
enum { COPIES_KEPT = 20, TEXTS_PER_COPY = 50 };

/* One division of the rows into topics. Surplus rows are in none. */
typedef struct topic_view {
    topic_set *set;
    topic_table *all;      /* of every topic */
    topic_table *headline; /* without the topics that name feelings */
    association tie;       /* in `headline` */
} topic_view;

typedef struct audit_subject {
    const settings *options;
    const corpus *source;
    sample data;
    int32_t *text_of; /* [rows] */
    bool *surplus;    /* [rows]: copies past the limit, which only `listed` counts */
    size_t surplus_count;
    float *lowest, *highest; /* [labels]: what 0 and 1 of the truth stand for */

    topic_view topics;
    topic_view check;      /* found again with the labels erased; `set` is NULL for given topics */
    double sorting_radius; /* of topics.tie, from which clusters are seen to name feelings */
    topic_table *listed;   /* of every topic and every row */
    bool *significant;     /* [topics, labels], in `listed` */
    float *weights;        /* [rows, labels], that balance topics.headline */

    float *truth, *present_above; /* what `data` points to */
    int32_t *units;
} audit_subject;

/* Refuses a corpus that no audit can say anything about. */
emo_status audit_check_corpus(const corpus *source, emo_error *error);

/* Finds the topics and measures their tie to the labels. Borrows the options and the corpus. */
emo_status audit_subject_new(const topic_request *request, const progress *listener,
                             audit_subject **out, emo_error *error);
void audit_subject_free(audit_subject *subject);
DEFINE_AUTO(audit_subject)

/* The second half of that, for a subject that has only its options, corpus and sets of topics. */
emo_status audit_subject_measure(audit_subject *subject, const progress *listener,
                                 emo_error *error);

/* A value of the truth in the corpus's own unit. */
static inline double subject_unscaled(const audit_subject *subject, int label, double value) {
    return subject->lowest[label] + value * (subject->highest[label] - subject->lowest[label]);
}

#endif
