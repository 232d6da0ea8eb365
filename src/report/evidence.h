/* For each finding, a sentence with the plain figures behind it. Release them with g_free(). Each
 * is empty if the result lacks those figures. */
#ifndef EMO_REPORT_EVIDENCE_H
#define EMO_REPORT_EVIDENCE_H

#include <jansson.h>

char *evidence_of_association(const json_t *result);
char *evidence_of_gap(const json_t *method);
char *evidence_of_reliance(const json_t *method);

#endif
