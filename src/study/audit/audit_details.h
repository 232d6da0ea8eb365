/* What an audit knows about each row. With result.json, it is all that a report draws from. */
#ifndef EMO_STUDY_AUDIT_DETAILS_H
#define EMO_STUDY_AUDIT_DETAILS_H

#include <jansson.h>
#include <stdint.h>

#include "base/memory.h"
#include "base/task.h"

/* The model that was trained with every topic. Other models go by their place in the result's
 * `plan.held_out`, which is their row in the matrix. */
enum { MODEL_SEEN = -1 };

enum { ANSWER_STEPS = 255 };

typedef struct audit_row {
    size_t number;      /* as the user counts the rows of the data file, from 1 */
    const char *text;   /* the corpus's own */
    const float *truth; /* [labels], the corpus's own: one-hot, 0 or 1, or ratings */
    int topic;          /* an id, or -1 for an outlier */
    int unseen_model;   /* the model that lacked this row's topic; MODEL_SEEN if none did */
    float x, y;         /* its place on the map */
    bool tested;        /* false: no answers, since its fold was not run or it is a surplus copy */
    bool against_topic; /* its label is rarer in its topic than overall */
} audit_row;

/* The texts behind matrix cell [h][t] are the tested rows whose `unseen_model` is t, with the
 * answers of model h. Those behind a topic and label are the topic's rows whose truth lies above
 * `present_above`. */
typedef struct audit_details {
    task_kind task;
    size_t row_count;
    int labels, methods, held_out; /* methods are in the order of the result's `methods` */
    audit_row *rows;               /* in input order */
    float *present_above;          /* [labels] */
    float *lowest, *highest;       /* [labels]: 0 and 1, or the range of a rating */
    uint8_t *answers;              /* [methods, 1 + held_out, rows, labels]: steps of the range */
    json_t *conflicts;             /* as study/audit/audit_conflicts.h lists them; may be NULL */
} audit_details;

static inline size_t details_index(const audit_details *details, int method, int which_model,
                                   size_t row) {
    const size_t table =
        (size_t)method * (size_t)(1 + details->held_out) + (size_t)(1 + which_model);
    return (table * details->row_count + row) * (size_t)details->labels;
}

static inline void audit_details_free(audit_details *details) {
    if (!details)
        return;
    free(details->rows);
    free(details->present_above);
    free(details->lowest);
    free(details->highest);
    free(details->answers);
    json_decref(details->conflicts);
    free(details);
}
DEFINE_AUTO(audit_details)

#endif
