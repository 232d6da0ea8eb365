/* Notices when threads cost more time than they save.
 *
 * OpenMP's threads spin while they wait for each other. Where other programs hold the cores, every
 * operation then waits out a time slice, and a small model trains a hundred times more slowly than
 * on one thread. So a stream that has lost time by its threads works alone for a while. */
#ifndef EMO_COMPUTE_CPU_CONTENTION_H
#define EMO_COMPUTE_CPU_CONTENTION_H

#include <math.h>

/* All in seconds. */
typedef struct contention {
    double lost; /* less what the threads have saved since */
    double alone_until;
} contention;

/* The threads took from `start` to `end` over tasks that kept them `busy` for so long in all. */
static inline void contention_note(contention *cores, double start, double end, double busy) {
    const double forgiven = 0.05; /* a quiet machine has its hiccups too */
    const double pause_factor = 20, longest_pause = 2;
    cores->lost = fmax(cores->lost + (end - start) - busy, 0);
    if (cores->lost <= forgiven)
        return;
    cores->alone_until = end + fmin(pause_factor * (cores->lost - forgiven), longest_pause);
    cores->lost = forgiven;
}

#endif
