/* Runs a study's fits side by side and keeps each finished one, so that a rerun resumes. */
#ifndef EMO_STUDY_RUNNER_H
#define EMO_STUDY_RUNNER_H

#include "store/folder.h"
#include "study/fits/fit.h"

#define FITS_FOLDER "fits"

typedef struct finished_fits finished_fits;

/* Runs those of `fits` that `place` does not hold, and stores each there as it ends. With `place`
 * NULL they are kept in memory. All fits have one classifier, and must outlive the result.
 * In a shared folder it runs a shard's part, and may stop the study: see store/shard.h. */
emo_status runner_run(const fit *fits, size_t count, const folder *place, const progress *listener,
                      finished_fits **out, emo_error *error);
void finished_fits_free(finished_fits *finished);
DEFINE_AUTO(finished_fits)

/* Hands over the result of fits[index], once. */
emo_status finished_fits_take(finished_fits *finished, size_t index, fit_result **out,
                              emo_error *error);

#endif
