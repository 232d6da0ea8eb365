/* What the processes of one study must agree on to the last bit, though their processors differ:
 * embeddings and topics. The first to store an entry settles it for all. No lock is needed. */
#ifndef EMO_STORE_PLAN_H
#define EMO_STORE_PLAN_H

#include <jansson.h>

#include "store/key.h"

#define PLAN_FOLDER "plan"

typedef struct plan_part {
    const void *data;
    size_t bytes;
} plan_part;

/* `plan` is the folder's path. NULL if the entry is missing, or damaged and now removed. */
GBytes *plan_read(const char *plan, const content_key *key);

/* Stores the parts end to end, unless another process was first. `settled` receives the entry. */
emo_status plan_settle(const char *plan, const content_key *key, const plan_part *parts,
                       size_t count, GBytes **settled, emo_error *error);

/* Records that some of the study's `work` ("fits") was done on this device. */
emo_status plan_note_device(const char *plan, const char *work, const char *device,
                            const char *precision, emo_error *error);

/* A new array of all that were recorded, as {work, device, precision}. */
json_t *plan_devices_json(const char *plan);

#endif
