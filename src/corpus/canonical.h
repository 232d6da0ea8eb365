/* The view of a corpus that does not depend on the order of its file. */
#ifndef EMO_CORPUS_CANONICAL_H
#define EMO_CORPUS_CANONICAL_H

#include "corpus/corpus.h"
#include "corpus/text_hash.h"

/* Sets the corpus's order, distinct texts and units from each row's text and all else in it. */
emo_status canonical_arrange(corpus *data, const hashed_text *texts, emo_error *error);

/* A copy of `data->order`, for free(), in which rows that tie are sorted by `compare`. It is given
 * pointers to two rows' indices. */
emo_status canonical_break_ties(const corpus *data,
                                int (*compare)(const void *, const void *, void *), void *user,
                                int32_t **out, emo_error *error);

#endif
