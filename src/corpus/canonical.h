/* The view of a corpus that does not depend on the order of its file. */
#ifndef EMO_CORPUS_CANONICAL_H
#define EMO_CORPUS_CANONICAL_H

#include <glib.h>

#include "corpus/corpus.h"

uint64_t canonical_hash(const char *text, size_t size);

/* Sets the corpus's order, distinct texts and units from each row's text and all else in it.
 * `starts` tells where each row's text lies in `text_bytes`. */
emo_status canonical_arrange(corpus *data, const size_t *starts, emo_error *error);

/* A copy of `data->order`, for free(), in which rows that tie are sorted by `compare`. It is given
 * pointers to two rows' indices. */
emo_status canonical_break_ties(const corpus *data,
                                int (*compare)(const void *, const void *, void *), void *user,
                                int32_t **out, emo_error *error);

/* Of the text in lower case and without white space. `room` is scratch. */
uint64_t wording_hash(const char *text, GString *room);

#endif
