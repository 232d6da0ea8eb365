/* Published corpora, described as data: --corpus NAME supplies these defaults and repairs. */
#ifndef EMO_CORPUS_KNOWN_H
#define EMO_CORPUS_KNOWN_H

#include <glib.h>
#include <stdint.h>

#include "base/error.h"

/* Lists of these end with a NULL `from`. */
typedef struct text_swap {
    const char *from, *to;
} text_swap;

/* How to read tab-separated files without a header, any number of which make one table. */
typedef struct bare_layout {
    const char *columns;     /* their names, joined by commas */
    const char *file_column; /* one more, which holds the file's name without its extension */
    bool quoted;
    size_t first_coded, coded_count; /* these columns hold `codes`, or lists of them */
    const text_swap *codes;
    char between_annotators; /* with this, a cell has a value only if all of them agree */
} bare_layout;

typedef struct published_file {
    const char *name, *sha256;
    int64_t size;
} published_file;

/* All but the first five fields are optional. */
typedef struct known_corpus {
    const char *name, *contents, *credit, *terms, *source;
    const char *download_folder;     /* the authors' own, at a fixed commit */
    const published_file *downloads; /* ends with a NULL name */

    const char *const *files;   /* regular expressions for the files to read in a folder; the
                                   first that matches any is used */
    const text_swap *encodings; /* of files that are not UTF-8, by name */
    const bare_layout *bare;

    const char *text, *label, *label_type, *group; /* as the flags name them */
    const char *appraisals;                        /* read if the file has them */
    const char *gold_suffix;  /* tried on a column's name when the plain name is not there */
    int majority;             /* where appraisals are counts of votes, the least that means yes */
    const text_swap *unified; /* comes before the common rules of --scheme unified */

    /* With this separator, quotes mean nothing and the text holds the separator too. */
    char unquoted_with;
    const text_swap *repairs; /* of the text; the first that matches wins */
} known_corpus;

/* Ends with a NULL name. */
extern const known_corpus known_corpora[];

emo_status known_corpus_find(const char *name, const known_corpus **out, emo_error *error);

/* The corpus that has more to it than a text and a label, and all its columns among `names`; or
 * NULL. */
const known_corpus *known_corpus_recognise(GPtrArray *names);

/* Appends the corpus's files in and below `folder` to `paths`, in the order of their names. */
emo_status known_corpus_files(const known_corpus *known, const char *folder, GPtrArray *paths,
                              emo_error *error);

/* Writes `text` to `out` with the corpus's repairs made and single spaces between words. */
void known_corpus_repair(const known_corpus *known, const char *text, GString *out);

/* What `from` becomes, or NULL. `swaps` may be NULL. */
const char *swap_find(const text_swap *swaps, const char *from);

#endif
