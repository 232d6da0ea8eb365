/* Reading what a classifier or a language model answered as a corpus's labels. Only what cannot
 * change the meaning is tidied away: "Joy." is joy, but "not joy" and "joy, I think" are unknown.
 */
#ifndef EMO_STUDY_ANSWER_READER_H
#define EMO_STUDY_ANSWER_READER_H

#include <glib.h>
#include <jansson.h>

#include "corpus/corpus.h"
#include "study/settings.h"

/* From the best to the worst. An answer in several parts is in the state of its worst. */
typedef enum answer_state {
    ANSWER_EXACT,
    ANSWER_TIDIED,
    ANSWER_NO_LABEL, /* empty, where a text may have no label */
    ANSWER_EMPTY,    /* this and those after it cannot be used */
    ANSWER_SEVERAL,
    ANSWER_OFF_SCALE,
    ANSWER_UNKNOWN,
    ANSWER_MISSING,
} answer_state;

static inline bool answer_is_usable(answer_state state) {
    return state < ANSWER_EMPTY;
}

typedef struct answer_reader answer_reader;

/* It follows --rename-answers and the corpus's --scheme, and borrows `data`. */
emo_status answer_reader_new(const corpus *data, const settings *options, answer_reader **out,
                             emo_error *error);
void answer_reader_free(answer_reader *self);
DEFINE_AUTO(answer_reader)

/* The label that `name` stands for; negative for none. */
int answer_label(const answer_reader *self, const char *name);

/* Each of these writes one value for each label to `values`, which come zeroed. */

/* A name, a list of names or ratings, or a JSON object as the next function takes it. */
answer_state answer_read_text(answer_reader *self, const char *text, float *values);

/* A line of `predict`, or an object with one member, or with a rating for each label. */
answer_state answer_read_record(answer_reader *self, const json_t *line, float *values);

/* One cell for each label: 0 or 1, a probability, or a rating. */
answer_state answer_read_cells(const answer_reader *self, const char *const *cells, float *values);

/* A new array of the labels that records with scores answered and that the corpus does not have. */
json_t *answer_reader_ignored(const answer_reader *self);

#endif
