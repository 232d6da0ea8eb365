/* OpenMP ends the process if it cannot start a thread, so a job starts them all beforehand. */
#ifndef EMO_BASE_THREADS_H
#define EMO_BASE_THREADS_H

#include "base/error.h"

/* Starts the calling thread's team, of omp_get_max_threads(), or says why it cannot. */
emo_status threads_start(emo_error *error);

#endif
