/* The one table of options. Parsing, defaults, help and suggestions are all drawn from it. */
#ifndef EMO_API_OPTIONS_H
#define EMO_API_OPTIONS_H

#include "api/commands.h"

typedef enum option_type {
    OPTION_HEADING, /* no option: it starts a section of the help */
    OPTION_TEXT,    /* when `value` is "a|b|c", one of those */
    OPTION_WHOLE,
    OPTION_REAL,
    OPTION_SWITCH,
    OPTION_FOR_CALLER, /* a switch that the library only keeps, for emo_job_get */
} option_type;

/* One name may have several rows, for different commands. */
typedef struct option {
    const char *name;
    int commands;
    option_type type;
    size_t field; /* its offset in `settings` */
    const char *value, *default_value, *help;
    double least, most;
    char letter;
    bool positional, required, several;
    bool for_each_corpus; /* of a heading: each DATA of a transfer may set its options for itself */
} option;

/* Ends with a row that has no name. */
extern const option option_table[];

/* Checks `text`, which is NULL for "not set", and stores it in the option's field. */
emo_status option_parse(const option *row, const char *text, settings *into, emo_error *error);

#endif
