/* An audit trains hundreds of classifiers, and more rows soon stop changing a verdict. So past
 * --sample rows, those are trained and scored on a random sample, as if it were the corpus. Its
 * topics are those found in all rows. */
#ifndef EMO_STUDY_AUDIT_SAMPLE_H
#define EMO_STUDY_AUDIT_SAMPLE_H

#include "study/audit/audit_details.h"
#include "study/audit/audit_subject.h"

typedef struct audit_sample {
    const audit_subject *whole;
    corpus *source;
    audit_subject *subject;
    int32_t *origins; /* for each row of `source`, that of the whole corpus */
} audit_sample;

/* `out` is left NULL if all rows are to be used. Borrows `whole`. */
emo_status audit_sample_new(const audit_subject *whole, const progress *listener,
                            audit_sample **out, emo_error *error);
void audit_sample_free(audit_sample *self);
DEFINE_AUTO(audit_sample)

/* From `width` values for each text of the whole corpus to those of the sample's; for free(). */
emo_status audit_sample_texts(const audit_sample *self, const float *values, int width, float **out,
                              emo_error *error);

/* Points the sample's details into the whole corpus, so that they outlast it. Takes NULL. */
void audit_sample_detach(const audit_sample *self, audit_details *details);

/* A new object, {rows, distinct_texts, units}; or null for NULL. */
json_t *audit_sample_json(const audit_sample *self);

#endif
