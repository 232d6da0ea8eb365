/* The ways to train that audit and transfer compare, and that train --debias takes. Each is one
 * file, method_NAME.c. See docs/fixes.md. */
#ifndef EMO_STUDY_METHOD_H
#define EMO_STUDY_METHOD_H

#include "study/fits/fit.h"
#include "study/topics/topics_set.h"

/* All of it is borrowed. */
typedef struct method_request {
    const settings *options;
    const char *const *texts;  /* those that the material's inputs were read from */
    const topic_set *topics;   /* may be NULL for the baseline */
    const int32_t *row_topics; /* for each row of the material; negative for none */
    const bool *needed;        /* for each text, whether any fit reads it; NULL if all are read */
} method_request;

typedef struct method_setup {
    fit_material material; /* the baseline's, to begin with */
    json_t *facts;         /* an object, which joins the method's part of the result */

    classifier_inputs *own_inputs; /* if the method reads other texts */
    int32_t *own_topics;
} method_setup;

/* A method changes what all its fits share, or how each is trained. The baseline does neither. */
typedef struct method {
    const char *name, *title, *description;
    bool is_control; /* it is there for comparison, and is never recommended */
    bool needs_hidden_layer;
    bool has_strength; /* --strength applies */
    /* It is given the rows of the topics to hide, topic by topic. */
    emo_status (*prepare)(const method_request *, const partition *hidden, const progress *,
                          method_setup *, emo_error *);
    train_fn *train;
} method;

/* Changes `setup->material`. Topics that name feelings are left alone, since hiding them would
 * hide the labels; only the thesis's recipe does. Clear the setup even if this fails. */
emo_status method_prepare(const method *chosen, const method_request *request,
                          const progress *listener, method_setup *setup, emo_error *error);
void method_setup_clear(method_setup *setup);

/* False if there were too few topics for its fits to differ from the baseline's. */
bool method_setup_acts(const method_setup *setup);

extern const method METHOD_BASELINE, METHOD_MASK, METHOD_MASK_RANDOM, METHOD_GRL,
    METHOD_CONDITIONAL_GRL, METHOD_REWEIGHT, METHOD_POE, METHOD_LAST_LAYER, METHOD_LEACE,
    METHOD_MASK_SPECIFIC;

enum { METHOD_COUNT = 10 };

typedef struct method_list {
    size_t count;
    const method *methods[METHOD_COUNT];
} method_list;

/* From --methods: names joined by commas, or "all" that suit the classifier. The baseline, against
 * which the others are judged, always comes first, named or not. */
emo_status methods_choose(const settings *options, method_list *out, emo_error *error);

/* The method of this name, if it suits the classifier. `option` is where the user named it. */
emo_status method_find(const settings *options, const char *option, const char *name,
                       const method **out, emo_error *error);

bool methods_include(const method_list *list, const method *wanted);

#endif
