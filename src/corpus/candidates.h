/* Which columns could hold the texts or the labels, by their names or else by their contents. Each
 * call narrows `open`, one flag for each column, and says whether only one choice makes sense. */
#ifndef EMO_CORPUS_CANDIDATES_H
#define EMO_CORPUS_CANDIDATES_H

#include "corpus/table.h"

emo_status candidates_for_text(table *source, bool *open, bool *settled, emo_error *error);

/* Several 0/1 columns with no rival are one choice: a multi-label task. */
emo_status candidates_for_labels(table *source, bool *open, bool *settled, emo_error *error);

#endif
