/* Keeps runs on different hosts out of each other's way, where a lock may hold on one host only.
 * A lease is an empty file that its holder touches every few seconds. */
#ifndef EMO_STORE_LEASE_H
#define EMO_STORE_LEASE_H

#include "store/file.h"

typedef struct lease lease;

/* Fails if `directory` has a live lease, unless both are `shared`. `locked` says that the caller
 * holds a lock to the same effect, so that any rival lease from this host is a dead run's. */
emo_status lease_take(const char *directory, bool shared, bool locked, lease **out,
                      emo_error *error);

/* Takes `directory` alone, as soon as a brief holder has left or a killed one's lease has lapsed.
 */
emo_status lease_await(const char *directory, lease **out, emo_error *error);

void lease_free(lease *held);
DEFINE_AUTO(lease)

#endif
