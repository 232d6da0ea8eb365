/* Some of a corpus's rows, as a corpus of their own. */
#ifndef EMO_CORPUS_SUBSET_H
#define EMO_CORPUS_SUBSET_H

#include "corpus/corpus.h"

/* `rows` rise, and there is at least one. They keep their numbers, their canonical order and their
 * units, even if a row that tied two together is left out. Every label and category keeps its
 * place. The texts are borrowed, and nothing is kept of how the file was read. */
emo_status corpus_subset(const corpus *whole, const int32_t *rows, size_t count, corpus **out,
                         emo_error *error);

#endif
