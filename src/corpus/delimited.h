/* Cutting lines into cells at a separator, with or without CSV's quoting. */
#ifndef EMO_CORPUS_DELIMITED_H
#define EMO_CORPUS_DELIMITED_H

#include "corpus/lines.h"
#include "corpus/record.h"

/* The separator of a table with one column: no line can hold it. */
#define NO_SEPARATOR '\0'

typedef enum quoting {
    QUOTING_NONE,     /* a quote is text */
    QUOTING_STRICT,   /* RFC 4180 */
    QUOTING_TOLERANT, /* the same, but a stray quote is text as long as it swallows no line */
} quoting;

typedef struct dialect {
    char separator;
    quoting quotes;
} dialect;

/* Reads the next row that is not blank. */
emo_status delimited_next(line_reader *lines, dialect style, record *row, emo_error *error);

#endif
