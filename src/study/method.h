/* The ways to train that audit and transfer compare. Each changes the material of the baseline's
 * fits. */
#ifndef EMO_STUDY_METHOD_H
#define EMO_STUDY_METHOD_H

#include "study/fit.h"
#include "study/topics_set.h"

/* All of it is borrowed. */
typedef struct method_request {
    const settings *options;
    const char *const *texts; /* those that the material's inputs were read from */
    const topic_set *topics;
    const int32_t *row_topics; /* for each row of the material; negative for none */
} method_request;

typedef struct method_setup {
    fit_material material; /* the baseline's, to begin with */
    json_t *facts;         /* an object, which joins the method's part of the result */

    classifier_inputs *own_inputs; /* if the method reads other texts */
    int32_t *own_topics;
} method_setup;

typedef struct method {
    const char *name, *title, *description;
    /* NULL changes nothing. It is given the rows of the topics to hide, topic by topic. */
    emo_status (*prepare)(const method_request *, const partition *hidden, const progress *,
                          method_setup *, emo_error *);
} method;

/* Changes `setup->material`. Topics that name feelings are left alone, since hiding them would
 * hide the labels; only the thesis's recipe does. Clear the setup even if this fails. */
emo_status method_prepare(const method *chosen, const method_request *request,
                          const progress *listener, method_setup *setup, emo_error *error);
void method_setup_clear(method_setup *setup);

extern const method METHOD_BASELINE, METHOD_MASK, METHOD_GRL;

enum { METHOD_COUNT = 3 };

typedef struct method_list {
    size_t count;
    const method *methods[METHOD_COUNT];
} method_list;

/* `names` are joined by commas. The baseline, against which the others are judged,
 * always comes first, named or not. */
emo_status methods_choose(const char *names, method_list *out, emo_error *error);

bool methods_include(const method_list *list, const method *wanted);

#endif
