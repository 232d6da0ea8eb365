/* An audit of any shape with invented numbers, for testing what is drawn from one. */
#ifndef EMO_TESTS_REPORT_INVENTED_H
#define EMO_TESTS_REPORT_INVENTED_H

#include <glib.h>
#include <jansson.h>

#include "study/audit/audit_details.h"

typedef struct audit_shape {
    task_kind task;
    size_t rows;
    int labels, topics;
} audit_shape;

/* Row r has number r + 1 and topic r % (topics + 1) - 1. Its label is r % labels. A model answers
 * with that label moved on by `method + model + 1` places, so each gives an answer of its own. */
typedef struct invented_audit {
    json_t *result;
    audit_details *details;
    float *truth;
    GStringChunk *texts;
} invented_audit;

invented_audit invent_audit(audit_shape shape);
void invented_audit_clear(invented_audit *audit);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(invented_audit, invented_audit_clear)

#endif
