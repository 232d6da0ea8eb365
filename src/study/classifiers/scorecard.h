/* A classifier's scores on some rows, as train, evaluate and crossval report them. */
#ifndef EMO_STUDY_SCORECARD_H
#define EMO_STUDY_SCORECARD_H

#include "corpus/corpus.h"
#include "stats/metrics.h"
#include "store/classifier_info.h"

/* The version of their results, and of predict's. */
enum { TRAINING_FORMAT = 1 };

/* Adds what opens each of their results: format, version, rows, dropped and truncated. */
void corpus_describe(const corpus *data, size_t cut, json_t *result);

/* Tells the user of texts that were too long, if there are any. */
void note_cut_texts(const progress *listener, size_t cut);

/* Adds one target's scores to `result`: those of the first at its top level, and those of any other
 * under the target's name. `truth` and `answers` are [rows, labels]. */
emo_status scorecard_add(json_t *result, const target_info *meaning, const float *truth,
                         const float *answers, size_t rows, emo_error *error);

/* Adds one label's scores to `entry`. A rating's error is multiplied by `scale`. */
void scorecard_label(json_t *entry, task_kind task, const label_metrics *own, double scale);

/* Appends the tables of all targets in `result`. */
void scorecard_print(const json_t *result, GString *summary);

#endif
