/* Texts that stand more than once, in any case and spacing, with different labels. */
#ifndef EMO_STUDY_AUDIT_CONFLICTS_H
#define EMO_STUDY_AUDIT_CONFLICTS_H

#include "study/audit/audit_subject.h"

/* Adds the counts to `result`, which holds no texts. `listed` receives the largest conflicts, for
 * the report: [{text, rows, versions: [{labels, count, rows}]}]. */
emo_status conflicts_find(const audit_subject *subject, json_t *result, json_t **listed,
                          emo_error *error);

#endif
