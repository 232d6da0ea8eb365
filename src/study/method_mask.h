/* What masking shares with its control. */
#ifndef EMO_STUDY_METHOD_MASK_H
#define EMO_STUDY_METHOD_MASK_H

#include "study/method.h"

/* The top words of the topics to hide, each once. The words are borrowed. */
GPtrArray *mask_topic_words(const method_request *request, const partition *hidden);

/* Makes the setup read texts without these words, and lists them among its facts. */
emo_status mask_material(const method_request *request, const GPtrArray *words,
                         const progress *listener, method_setup *setup, emo_error *error);

#endif
