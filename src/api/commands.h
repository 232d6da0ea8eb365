/* The list of commands. */
#ifndef EMO_API_COMMANDS_H
#define EMO_API_COMMANDS_H

#include "study/study.h"

/* An option names the commands that take it as a set of these. */
enum {
    INSPECT = 1 << 0,
    AUDIT = 1 << 1,
    TOPICS = 1 << 2,
    EMBED = 1 << 3,
    TRAIN = 1 << 4,
    PREDICT = 1 << 5,
    EVALUATE = 1 << 6,
    CROSSVAL = 1 << 7,
    AGREEMENT = 1 << 8,
    CORPUS = 1 << 9,
    TRANSFER = 1 << 10,
    TABLE = 1 << 11,
    EXPORT = 1 << 12,
    SPLIT = 1 << 13,
    REBALANCE = 1 << 14,

    SHARDED = AUDIT | CROSSVAL | TRANSFER,
    /* With -o DIR, these keep a result and a manifest, which `export` reads. */
    KEEPS_RESULT = SHARDED | TOPICS | EVALUATE | AGREEMENT | TABLE,
};

typedef struct command {
    int bit;
    study_fn *run;
    emo_command about;
} command;

emo_status command_find(const char *name, const command **out, emo_error *error);

#endif
