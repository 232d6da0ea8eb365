#include "base/threads.h"

#include <omp.h>
#include <pthread.h>
#include <string.h>

#include "base/memory.h"

static void *wait_at(void *gate) {
    pthread_mutex_lock(gate);
    pthread_mutex_unlock(gate);
    return NULL;
}

/* 0 if so many more threads can be alive at once; else the reason, as an errno value. */
static int try_threads(pthread_t *threads, int count) {
    pthread_mutex_t gate = PTHREAD_MUTEX_INITIALIZER;
    pthread_mutex_lock(&gate);
    int started = 0, failure = 0;
    while (started < count && !(failure = pthread_create(&threads[started], NULL, wait_at, &gate)))
        started++;
    pthread_mutex_unlock(&gate);
    while (started > 0)
        pthread_join(threads[--started], NULL);
    return failure;
}

emo_status threads_start(emo_error *error) {
    enum { FIRST_BYTES = 1 << 20 };
    static _Thread_local int started; /* OpenMP keeps a thread's team between its calls */
    const int team = omp_get_max_threads();
    if (!memory_has_room(FIRST_BYTES, 1))
        return FAIL_MEMORY(error, "starting");
    if (team == started)
        return EMO_OK;
    AUTO_FREE pthread_t *threads = NULL;
    TRY_ALLOC(threads, team, error);
    const int failure = try_threads(threads, team - 1);
    if (failure)
        return FAIL(error, EMO_NO_MEMORY,
                    "not enough memory or processes for %d threads (%s); pass fewer --threads",
                    team, strerror(failure));
    started = team;
#pragma omp parallel
    {
#pragma omp barrier
    }
    return EMO_OK;
}
