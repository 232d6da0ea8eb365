/* Runs a model over many inputs, in packed batches. */
#ifndef EMO_MODEL_PREDICTOR_H
#define EMO_MODEL_PREDICTOR_H

#include "base/progress.h"
#include "model/model.h"

/* Keeps streams, activations and compiled products between calls. With `spread`, batches run side
 * by side on the whole device, which a trainable model does not allow; without, on its stream. */
typedef struct predictor predictor;

emo_status predictor_new(const model *network, bool spread, predictor **out, emo_error *error);
void predictor_free(predictor *runner);
DEFINE_AUTO(predictor)

/* Writes [count, model_output_width] logits, or pooled vectors, for the inputs that `items` names
 * (NULL: the first `count`). Batches are cut from `items` in order, so the same list gives the same
 * bits. Reports progress as `stage`. */
emo_status predictor_run(predictor *runner, model_inputs inputs, const int32_t *items, size_t count,
                         float *out, const progress *listener, const char *stage, emo_error *error);

#endif
