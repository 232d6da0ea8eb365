/* Which row of a file of predictions answers which row of the data. */
#ifndef EMO_STUDY_ANSWER_MATCH_H
#define EMO_STUDY_ANSWER_MATCH_H

#include "study/audit/given/answer_table.h"

/* Sets `row_of`, `unmatched` and `matched_by`: by a column that both files have and that tells the
 * data's rows apart, by the text, by a column `row`, or else by position. */
emo_status answer_match_rows(answer_table *self, const corpus *data, const answer_reader *reader,
                             emo_error *error);

#endif
