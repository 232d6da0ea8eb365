/* Deciding which columns hold what: by the user's flags, a known corpus, or their contents. */
#ifndef EMO_CORPUS_COLUMNS_H
#define EMO_CORPUS_COLUMNS_H

#include "corpus/table.h"

typedef enum column_role {
    ROLE_TEXT,
    ROLE_LABEL,
    ROLE_APPRAISAL,
    ROLE_TOPIC,
    ROLE_GROUP,
    ROLE_GOLD,
    ROLE_PREDICTION,
    ROLES,
} column_role;

typedef struct column_list {
    size_t count;
    size_t *indices;
    char **names; /* ends with NULL; a column without a name goes by its number */
    int majority; /* above 0 if these may be counts of votes: the least that means yes */
} column_list;

typedef struct column_plan {
    column_list of[ROLES];
} column_plan;

/* The text column is always settled, and the labels' when they are `needed`. Notes what it chose.
 */
emo_status columns_plan(table *source, const data_options *options, bool needed,
                        const progress *listener, column_plan *plan, emo_error *error);

/* The current row's text, repaired in `scratch` if its corpus needs that; "" when it has none. */
emo_status columns_text(const column_plan *plan, const table *source, GString *scratch,
                        const char **text, size_t *size, emo_error *error);

void column_plan_clear(column_plan *plan);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(column_plan, column_plan_clear)

#endif
