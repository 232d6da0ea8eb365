/* The audit: are topic and label tied in a corpus, does a classifier lean on that, does a fix help?
 * docs/method.md explains it, and docs/results.md its result. */
#ifndef EMO_STUDY_AUDIT_H
#define EMO_STUDY_AUDIT_H

#include "store/folder.h"
#include "study/audit/audit_details.h"
#include "study/audit/given/given_answers.h"
#include "study/classifiers/classifier.h"
#include "study/topics/topics.h"

/* Refuses options that cannot work, so that a caller can do so before it reads or writes. */
emo_status audit_check_options(const settings *options, emo_error *error);

/* A corpus with what is needed to audit it. All of it is borrowed. */
typedef struct audit_request {
    topic_request texts; /* the options, the corpus and its embeddings */
    size_t cut;          /* texts that were too long for those embeddings */
    const classifier *model;
    const given_answers *given; /* in place of `model`; the corpus then has its order */
    const folder *place;        /* keeps finished fits; may be NULL */
} audit_request;

/* Adds the findings to the object `result`. `details` points into the corpus. */
emo_status audit_embedded(const audit_request *request, const progress *listener, json_t *result,
                          audit_details **details, emo_error *error);

/* The same, after opening the encoders that the options name and embedding the texts. */
emo_status audit_corpus(const settings *options, const corpus *data, const folder *place,
                        const progress *listener, json_t *result, audit_details **details,
                        emo_error *error);

#endif
