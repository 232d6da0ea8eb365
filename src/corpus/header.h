/* Finding the row that names the columns, which may lie under a title or not be there at all. */
#ifndef EMO_CORPUS_HEADER_H
#define EMO_CORPUS_HEADER_H

#include "corpus/table.h"

/* Sets the table's `names`, `has_header`, `title_lines` and `first_line`. `width` is the usual
 * number of cells in a row. */
emo_status header_find(table *source, const data_options *given, size_t width, emo_error *error);

#endif
