/* Dropout sites, each named by the module that it follows. */
#ifndef EMO_MODEL_DROPOUT_H
#define EMO_MODEL_DROPOUT_H

#include "model/tensors.h"

/* Without a `step`, as in inference, nothing is dropped. */
static inline dropout dropout_after(module_role role, int layer, float rate,
                                    const step_values *step) {
    return (dropout){step ? rate : 0, (uint32_t)(layer * MODULE_ROLES + (int)role), step};
}

static inline void apply_dropout(stream *queue, const dropout *mask, dtype type, void *x,
                                 size_t count) {
    if (mask->rate > 0)
        queue->ops->drop(queue, mask, type, x, count);
}

#endif
