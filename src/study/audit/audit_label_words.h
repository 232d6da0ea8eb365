/* The words that are most tied to each label, by pointwise mutual information. Wiegand, Ruppenhofer
 * and Kleinbauer 2019 read topic bias off such lists: words that should not be there. */
#ifndef EMO_STUDY_AUDIT_LABEL_WORDS_H
#define EMO_STUDY_AUDIT_LABEL_WORDS_H

#include "study/audit/audit_subject.h"

/* Gives each entry of the result's `labels` its `words`. */
emo_status label_words_add(const audit_subject *subject, json_t *labels, emo_error *error);

#endif
