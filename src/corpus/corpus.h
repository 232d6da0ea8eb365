/* A data file in memory. "Row r" is the r-th row kept, in input order, from 0. Nothing here but
 * the per-row arrays depends on the order of the file's rows. */
#ifndef EMO_CORPUS_CORPUS_H
#define EMO_CORPUS_CORPUS_H

#include <stdint.h>

#include "base/memory.h"
#include "base/progress.h"
#include "base/task.h"
#include "corpus/options.h"
#include "corpus/text_pool.h"

/* One vector for each row. Names from cells are sorted; names of columns keep the order given. */
typedef struct label_set {
    task_kind task;
    size_t count; /* 0 when there are none */
    char **names;
    float *values;    /* rows × count; ratings are as written, not scaled */
    int32_t *classes; /* TASK_SINGLE only: the index of each row's label */
    float low, high;  /* the least and the greatest of `values` */
    float *votes; /* where `values` are majorities of counted votes: the share for yes; or NULL */
} label_set;

/* A column of names, such as the user's topics. */
typedef struct category_set {
    size_t count; /* 0, with `ids` NULL, when the column was not asked for */
    char **names; /* sorted */
    int32_t *ids; /* for each row; -1 for an empty cell, and for the topic "-1" (an outlier) */
} category_set;

typedef struct dropped_row {
    size_t line;
    const char *reason; /* "no text", "no label", ... */
    const char *file;   /* within the folder that was read; NULL if a file was */
} dropped_row;

/* The columns that were read, as the flags would name them; NULL for those that were not. */
typedef struct column_names {
    char *text, *label, *appraisal, *topic, *group, *gold, *predictions;
} column_names;

typedef struct corpus {
    char *path;
    const char *format; /* for people: "comma-separated", "JSON Lines" */
    column_names columns;

    size_t rows;
    int32_t *row_numbers; /* for users: from 1, counting dropped rows but not headers or blanks */
    int32_t *order;       /* all rows in canonical order; rows that tie are alike in everything */

    size_t text_count;  /* distinct texts */
    const char **texts; /* in canonical order (by a hash); trimmed, valid UTF-8, never empty */
    int32_t *text_ids;  /* for each row, its index in `texts` */

    label_set labels, appraisals;
    category_set topics, groups, gold;

    /* Rows that share a text or a group, directly or through others, form a unit, which no split
     * may cut. Units are numbered as they first appear in canonical order. */
    size_t unit_count;
    int32_t *units;

    size_t dropped_count;
    dropped_row *dropped;

    char *scheme, *threshold; /* as the flags gave them, or NULL */

    struct table_copy *copy;                 /* NULL unless the options ask for it */
    size_t text_column, *prediction_columns; /* in it */
    size_t prediction_count;

    text_pool pool;    /* what `texts` points into */
    char **file_names; /* what `dropped` points to */
} corpus;

typedef enum corpus_need {
    CORPUS_TEXTS,  /* labels are read only when the options name them or a known corpus */
    CORPUS_LABELS, /* every row kept has labels */
} corpus_need;

/* Reads `path`. It notes the columns that it chose and the rows that it dropped. At least one row
 * is kept; whether there are enough rows and labels for a job is for that job to say. */
emo_status corpus_read(const char *path, const data_options *options, corpus_need need,
                       const progress *listener, corpus **out, emo_error *error);

/* "line 3", or "FILE, line 3". Release it with g_free. */
char *dropped_row_place(const dropped_row *row);

/* The name of the known corpus whose columns a regular file has, or NULL. */
const char *corpus_recognise(const char *path, const data_options *options);

void corpus_free(corpus *data);
DEFINE_AUTO(corpus)

static inline const char *corpus_text(const corpus *data, size_t row) {
    return data->texts[data->text_ids[row]];
}

/* The index of `name` in `names`, ignoring case and surrounding space as labels do; or -1. */
int label_find(char *const *names, size_t count, const char *name);

/* "single", "multi" or "rating". */
const char *task_name(task_kind task);

#endif
