/* Topics that are found once, for all the processes of a study. */
#ifndef EMO_STUDY_TOPICS_PLANNED_H
#define EMO_STUDY_TOPICS_PLANNED_H

#include "study/topics/topics_inputs.h"

/* Like topics_find, but takes the set from the options' plan, or else settles it there. The set has
 * no LDA model. */
emo_status topics_find_planned(const topic_search *search, const progress *listener,
                               topic_set **out, emo_error *error);

#endif
