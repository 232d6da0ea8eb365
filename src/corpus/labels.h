/* From cells to label vectors, topics and groups. */
#ifndef EMO_CORPUS_LABELS_H
#define EMO_CORPUS_LABELS_H

#include "corpus/corpus.h"
#include "corpus/label_form.h"

/* Whether a row has all that this form needs. */
bool labels_complete(const grid *cells, label_form form, size_t row);

/* Every row must be complete. */
emo_status labels_build(const grid *cells, label_form form, label_set *out, emo_error *error);

/* `nothing` is a name that stands for no category, or NULL. */
emo_status categories_build(const grid *cells, const char *nothing, category_set *out,
                            emo_error *error);

#endif
