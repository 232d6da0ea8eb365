/* Deciding how a file writes its labels. */
#ifndef EMO_CORPUS_LABEL_FORM_H
#define EMO_CORPUS_LABEL_FORM_H

#include "corpus/grid.h"

typedef enum label_form {
    FORM_NAME,    /* one column, one name in a cell */
    FORM_LIST,    /* one column, any number of names in a cell */
    FORM_WORDS,   /* the same, with spaces, "+" or "/" between the names */
    FORM_TRUTHS,  /* a 0/1 column for each label */
    FORM_TICKS,   /* the same with no 0 anywhere, so that an empty cell means no */
    FORM_VOTES,   /* a column for each label that counts annotators */
    FORM_RATINGS, /* a column of numbers for each label */
} label_form;

static inline bool form_is_list(label_form form) {
    return form == FORM_LIST || form == FORM_WORDS;
}

typedef struct form_hints {
    const char *type;   /* the user's word: "single", "multi", "rating" or NULL */
    bool per_column;    /* each column is a label, even if there is only one */
    bool decimal_comma; /* the file comes from a place that writes 2,5 */
} form_hints;

emo_status label_form_find(const grid *cells, form_hints hints, label_form *out, emo_error *error);

/* The names in `joy, fear`, `joy;fear`, `joy|fear`, `["joy"]` or `['joy']`, as owned strings. */
GPtrArray *label_list_split(const char *cell, label_form form);

#endif
