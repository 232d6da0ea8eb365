/* A finished fit as one file, named by its key. */
#ifndef EMO_STUDY_FIT_FILE_H
#define EMO_STUDY_FIT_FILE_H

#include "study/fits/fit.h"

/* Released with g_free. */
char *fit_file_path(const char *directory, const fit *planned);

emo_status fit_file_save(const char *directory, const fit *planned, const fit_result *result,
                         emo_error *error);

/* Fails if the file is missing, damaged, of another format or of another fit. */
emo_status fit_file_load(const char *directory, const fit *planned, fit_result **out,
                         emo_error *error);

bool fit_file_exists(const char *directory, const fit *planned);

#endif
