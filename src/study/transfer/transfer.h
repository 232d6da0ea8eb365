/* Transfer: train on each corpus and test on each other, with and without a fix for topic bias.
 * docs/transfer.md explains it and its result. */
#ifndef EMO_STUDY_TRANSFER_H
#define EMO_STUDY_TRANSFER_H

#include <jansson.h>

#include "corpus/corpus.h"
#include "store/folder.h"
#include "study/settings.h"

enum { MOST_CORPORA = 12 };

typedef struct transfer_corpus {
    const char *name; /* in UTF-8; no two are the same */
    settings options; /* with its own way of reading and of finding topics */
    corpus *data;
} transfer_corpus;

/* All of it is borrowed. */
typedef struct transfer_request {
    const settings *options;
    const transfer_corpus *corpora;
    size_t count;        /* 2 to MOST_CORPORA */
    const folder *place; /* keeps finished fits */
} transfer_request;

/* Adds the scores to the object `result`. */
emo_status transfer_run(const transfer_request *request, const progress *listener, json_t *result,
                        emo_error *error);

#endif
