/* Bringing clusters into line with the request, by their mean embeddings. */
#ifndef EMO_TOPICS_ADJUST_H
#define EMO_TOPICS_ADJUST_H

#include "topics/discover.h"

/* Merges the `*count` topics down to the wished number, and assigns the outliers if asked. */
emo_status topics_adjust(const discovery_request *request, int32_t *topics, size_t *count,
                         emo_error *error);

#endif
