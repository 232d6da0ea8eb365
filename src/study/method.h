/* The ways to train that an audit compares. Each changes the material of the baseline's fits. */
#ifndef EMO_STUDY_METHOD_H
#define EMO_STUDY_METHOD_H

#include "study/audit_subject.h"
#include "study/fit.h"

typedef struct method_setup {
    fit_material material;         /* the baseline's, to begin with */
    classifier_inputs *own_inputs; /* if the method reads other texts; freed with the audit */
    json_t *facts;                 /* an object, which joins the method's part of the result */
} method_setup;

typedef struct method {
    const char *name, *title, *description;
    /* NULL changes nothing. */
    emo_status (*prepare)(const audit_subject *, const progress *, method_setup *, emo_error *);
} method;

extern const method METHOD_BASELINE, METHOD_MASK, METHOD_GRL;

/* The topics that a fix should hide. Hiding those that name feelings would hide the labels; only
 * the thesis's recipe does. */
const topic_table *topics_to_hide(const audit_subject *subject);

enum { METHOD_COUNT = 3 };

typedef struct method_list {
    size_t count;
    const method *methods[METHOD_COUNT];
} method_list;

/* `names` are joined by commas. The baseline, against which the others are judged,
 * always comes first, named or not. */
emo_status methods_choose(const char *names, method_list *out, emo_error *error);

#endif
