/* Published corpora, described as data: --corpus NAME supplies these defaults and repairs. */
#ifndef EMO_CORPUS_KNOWN_H
#define EMO_CORPUS_KNOWN_H

#include <glib.h>

#include "base/error.h"

typedef struct text_repair {
    const char *from, *to;
} text_repair;

typedef struct known_corpus {
    const char *name;
    const char *text, *label; /* columns, as the flags name them */
    const char *group;        /* optional */
    const char *appraisals;   /* optional; read if the file has them */
    const char *gold_suffix;  /* tried on a column's name when the plain name is not there */
    int majority;             /* where appraisals are counts of votes, the least that means yes */

    /* With this separator, quotes mean nothing and the text holds the separator too. */
    char unquoted_with;
    const text_repair *repairs; /* optional; the first that matches wins; ends with NULL */
} known_corpus;

emo_status known_corpus_find(const char *name, const known_corpus **out, emo_error *error);

/* The corpus that needs repairs and has its text and label columns among `names`, or NULL. */
const known_corpus *known_corpus_recognise(GPtrArray *names);

/* Writes `text` to `out` with the corpus's repairs made and single spaces between words. */
void known_corpus_repair(const known_corpus *known, const char *text, GString *out);

#endif
