/* Word vectors from the text files of GloVe, word2vec and fastText. See docs/classifiers.md. */
#ifndef EMO_TEXT_WORD_VECTORS_H
#define EMO_TEXT_WORD_VECTORS_H

#include "base/progress.h"
#include "text/lexicon.h"

typedef struct vector_request {
    const char *path; /* as packed_file_open takes it */
    int common;       /* the file's first so many words are wanted too */
    bool exact;       /* "Monday" does not stand in for a missing "monday"; ELLIPSIS is a word */
} vector_request;

/* Reads the file once, and keeps only what is wanted. The common words are added to `words`.
 * `vectors` receives [lexicon_size, width], zero for a word that the file lacks. */
emo_status word_vectors_read(vector_request request, lexicon *words, const progress *listener,
                             float **vectors, int *width, emo_error *error);

#endif
