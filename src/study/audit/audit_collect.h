/* The texts to collect so that no topic leans toward a label. */
#ifndef EMO_STUDY_AUDIT_COLLECT_H
#define EMO_STUDY_AUDIT_COLLECT_H

#include "study/audit/audit_subject.h"

/* A new array of {topic, label, present, rows, expected, collect}, the scarcest cell first. */
json_t *cells_to_collect_json(const audit_subject *subject);

#endif
