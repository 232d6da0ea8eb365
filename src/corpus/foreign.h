/* Formats that are not read, told apart so that the user learns what to do with them. */
#ifndef EMO_CORPUS_FOREIGN_H
#define EMO_CORPUS_FOREIGN_H

#include <stddef.h>

#include "base/error.h"

/* Fails if the first bytes of a file are those of such a format. */
emo_status foreign_refuse(const char *bytes, size_t size, emo_error *error);

#endif
