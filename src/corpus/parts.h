/* Reading a long file on all threads. Its lines are cut into parts where a row seems to end. A part
 * that is read without a fault did end with a row, so the next one starts with a row too. */
#ifndef EMO_CORPUS_PARTS_H
#define EMO_CORPUS_PARTS_H

#include "corpus/delimited.h"

/* `thread` is below omp_get_max_threads(). */
typedef struct part_job {
    /* Reads all rows of a part, whose lines count from 1. False at any fault. The part may start
     * inside a row, so nothing that is found here counts until it is kept. */
    bool (*read)(void *user, int thread, line_reader *part);
    /* Takes over what the thread has just read. Parts come one by one, in order. */
    emo_status (*keep)(void *user, int thread, size_t lines_before, emo_error *error);
    void *user;
} part_job;

/* Reads on as far as threads pay and no fault is met. The caller reads the rest of `lines` as
 * usual, and so finds the first fault, if there is one. */
emo_status parts_read(line_reader *lines, dialect style, part_job job, const progress *listener,
                      emo_error *error);

#endif
