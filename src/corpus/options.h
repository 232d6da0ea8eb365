/* What the user says about a data file. Every field may be NULL: the reader then chooses. */
#ifndef EMO_CORPUS_OPTIONS_H
#define EMO_CORPUS_OPTIONS_H

#include <stdbool.h>

/* A column is given by its name or by its number from 1; several are joined by commas. */
typedef struct data_options {
    const char *text;
    const char *label;      /* one column, or several */
    const char *label_type; /* "single", "multi" or "rating" */
    const char *appraisal;  /* several columns */
    const char *topic;
    const char *group;
    const char *gold;        /* true topics, to score those that are found */
    const char *predictions; /* columns of a classifier's answers, or else a file of them */
    const char *encoding;
    const char *format;    /* "csv", "tsv", "json", "jsonl" or "lines" */
    const char *sheet;     /* of a workbook: a name, or a number from 1 */
    const char *header;    /* "yes" or "no" */
    const char *corpus;    /* the name of a known layout */
    const char *scheme;    /* "unified", or a file */
    const char *threshold; /* the least rating that becomes a label */
    /* A model's own columns: taken if the table has them and no flag says otherwise. */
    const char *trained_text, *trained_label;
    bool unrepaired; /* a known corpus's texts keep their faults */
    bool copied;     /* the corpus keeps a copy of its table, as it does for `predictions` */
} data_options;

#endif
