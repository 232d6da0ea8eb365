/* A fresh classifier that tries to name the topic from what a trained model's output layer reads.
 * An adversary that fails proves little, since a new one often succeeds (Elazar and Goldberg 2018).
 */
#ifndef EMO_STUDY_FIT_PROBE_H
#define EMO_STUDY_FIT_PROBE_H

#include "study/fits/fit.h"

/* Learns from the fit's training rows and is scored on its test rows, those of both that have one
 * of the material's topics. Leaves `out` alone if either has none. */
emo_status fit_probe(const fit *planned, const fitted *trained, probe_scores *out,
                     emo_error *error);

#endif
