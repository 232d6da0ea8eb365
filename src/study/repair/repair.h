/* The two studies that write repaired data, and what they share. */
#ifndef EMO_STUDY_REPAIR_H
#define EMO_STUDY_REPAIR_H

#include "corpus/table_write.h"
#include "study/topics/topics.h"

enum { REPAIR_FORMAT = 1 };

study_fn study_split, study_rebalance;

/* A corpus with a copy of its table, and then its topics. */
typedef struct repair {
    const settings *options;
    const progress *listener;
    corpus *data;
    topic_set *set;      /* NULL until they are asked for */
    int32_t *row_topics; /* those of `set`, less the topics that name feelings */
} repair;

/* Reads DATA. Clear `self` even if this fails. */
emo_status repair_open(const settings *options, const progress *listener, repair *self,
                       emo_error *error);
void repair_clear(repair *self);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(repair, repair_clear)

/* Fails if `path` is, by whatever name, a file that the study reads. */
emo_status repair_spare_inputs(const repair *self, const char *path, emo_error *error);

emo_status repair_find_topics(repair *self, emo_error *error);

/* Adds what was read, the topics and the first `caveats` to the object `result`. */
void repair_describe(const repair *self, const char *format, json_t *result);

/* Adds a sentence to the result's `caveats`, and takes it over. */
void repair_caveat(json_t *result, json_t *sentence);

void repair_print_caveats(const json_t *result, GString *summary);

#endif
