/* What a corpus gives a classifier to learn, and how another file's labels line up with that. */
#ifndef EMO_STUDY_TARGETS_H
#define EMO_STUDY_TARGETS_H

#include "corpus/split.h"
#include "study/classifiers/classifier.h"

/* A corpus has labels, appraisals or both: these, in that order. Returns how many. */
enum { MAX_LABEL_SETS = 2 };
int corpus_label_sets(const corpus *data, const label_set *sets[MAX_LABEL_SETS]);

/* A new object with the columns that were read, and the type of the labels. */
json_t *corpus_columns_json(const corpus *data);

/* A new array. */
json_t *label_names_json(const label_set *set);

/* `given`, with a preference for a model's `columns`, which it borrows and which may be NULL. */
data_options options_like(const data_options *given, const json_t *columns);

/* Reads a labelled file. What `given` leaves open is first tried as `columns`, which
 * corpus_columns_json made of the training data or which is NULL; then left to the reader. */
emo_status corpus_read_like(const char *path, const data_options *given, const json_t *columns,
                            const progress *listener, corpus **out, emo_error *error);

/* Sets the targets of `info` and of `job`, and the job's rows, seed and adversary, all borrowed
 * from `data`. Fails if there is nothing to learn. Without `appraisals`, they are left out. */
emo_status corpus_fit_job(const corpus *data, const settings *options, bool appraisals,
                          classifier_info *info, fit_job *job, emo_error *error);

/* Divides `rows` into those to train on and about `share` of them for validation: none, if that
 * would be too few to tell anything. Both lists keep their order, and lie end to end in `rows`. */
emo_status hold_out_validation(const corpus *data, int32_t *rows, size_t count, double share,
                               rng draws, train_data *split, emo_error *error);

/* How many of the set's labels the target has, by name. */
size_t labels_in_common(const label_set *set, const target_info *meaning);

/* Writes the set's labels as [data->rows, meaning->count], in the target's order. `owner` names
 * whose target it is in a message: "the model". */
emo_status labels_align(const corpus *data, const label_set *set, const target_info *meaning,
                        const char *owner, float *values, emo_error *error);

/* `out` receives these rows of a table that is `width` wide, released with free(). */
emo_status rows_gather(const float *table, int width, const int32_t *rows, size_t count,
                       float **out, emo_error *error);

#endif
