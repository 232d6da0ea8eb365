/* Filling in audit_details, which takes the rows back to input order. */
#ifndef EMO_STUDY_AUDIT_ROWS_H
#define EMO_STUDY_AUDIT_ROWS_H

#include "study/audit/audit_details.h"
#include "study/audit/audit_plan.h"

/* All but the answers. It points into the corpus. */
emo_status audit_rows_new(const audit_subject *subject, const audit_plan *plan, size_t methods,
                          audit_details **out, emo_error *error);

/* `answers` is [rows, labels], from 0 to 1. */
void audit_rows_answer(audit_details *details, const audit_subject *subject, size_t method_index,
                       int which_model, const float *answers);

#endif
