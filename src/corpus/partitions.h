/* The test rows of each fold of a repeated cross-validation: drawn, or read from a folder. */
#ifndef EMO_CORPUS_PARTITIONS_H
#define EMO_CORPUS_PARTITIONS_H

#include "corpus/corpus.h"

enum { MOST_FOLDS = 100, MOST_ROUNDS = 100 };

typedef struct partitions {
    int rounds, folds;
    int32_t *fold_of; /* [rounds, the corpus's rows]; -1 for a row that the round never tests */
} partitions;

emo_status partitions_draw(const corpus *data, int rounds, int folds, uint64_t seed,
                           partitions **out, emo_error *error);

/* `path` holds the files testset1, testset2, ..., or folders round1, round2, ... that do. A file's
 * first line names a column of ids, or is "row" for row numbers; each other line is one id. `data`
 * was read with `reading`. With `rounds` 0, all rounds are taken. */
emo_status partitions_read(const char *path, int rounds, const corpus *data,
                           const data_options *reading, const progress *listener, partitions **out,
                           emo_error *error);

void partitions_free(partitions *self);
DEFINE_AUTO(partitions)

#endif
