/* --fail-on and --against: whether an audit's result should fail a user's build. */
#ifndef EMO_STUDY_AUDIT_GATE_H
#define EMO_STUDY_AUDIT_GATE_H

#include <jansson.h>

#include "base/memory.h"
#include "study/settings.h"

typedef struct audit_gate audit_gate;

/* `out` is NULL if the options ask for no gate.  */
emo_status audit_gate_open(const settings *options, audit_gate **out, emo_error *error);
void audit_gate_free(audit_gate *gate);
DEFINE_AUTO(audit_gate)

/* Refuses an earlier result that differs from `result` in its labels or topics, which is all that
 * `result` needs to have yet. */
emo_status audit_gate_check_comparable(const audit_gate *gate, const json_t *result,
                                       emo_error *error);

/* The result's `gate`. Both functions take NULL for no gate. */
json_t *audit_gate_json(const audit_gate *gate, const json_t *result);

#endif
