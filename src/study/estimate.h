/* An estimate with its interval, as results give it. */
#ifndef EMO_STUDY_ESTIMATE_H
#define EMO_STUDY_ESTIMATE_H

#include <jansson.h>

#include "stats/interval.h"

/* A new object: {value, low, high}. */
json_t *estimate_json(estimate measured);

/* "+1.2 points (+0.4 to +2.0)", for g_free. */
char *change_text(estimate change);

#endif
