/* One process's part in a run folder that several share. Each goes through the whole study, whose
 * fits come in *steps*: one for each call of the runner. A shard trains its part of the first step
 * that is not finished, and stops there. */
#ifndef EMO_STORE_SHARD_H
#define EMO_STORE_SHARD_H

#include "store/key.h"

typedef struct shard {
    int index, count;   /* it trains every count-th fit, from `index`; none if `count` is 0 */
    const char *wanted; /* the key of a step that the study must come to; or NULL */
    bool summarises;    /* it writes the result, if no fit is missing */

    /* Filled in as the study goes. */
    bool reached;     /* the wanted step */
    bool stopped;     /* on purpose, by EMO_INTERRUPTED */
    content_key step; /* the one that it stopped at */
    GPtrArray *fits;  /* that step's files, within the run folder; none if there was no step left */
    bool costly;      /* they are fine-tunes */
    size_t trained;
} shard;

#endif
