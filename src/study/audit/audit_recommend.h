/* Which way of training an audit recommends, and why. */
#ifndef EMO_STUDY_AUDIT_RECOMMEND_H
#define EMO_STUDY_AUDIT_RECOMMEND_H

#include "study/audit/audit_state.h"

/* A new object: {recommended, candidate, recommendation}. */
json_t *recommendation_json(const audit_state *state);

#endif
