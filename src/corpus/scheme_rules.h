/* The rules of a scheme: a table from a label's key (cell_key) to its new name, which is "" for a
 * label that is left out. */
#ifndef EMO_CORPUS_SCHEME_RULES_H
#define EMO_CORPUS_SCHEME_RULES_H

#include "corpus/known.h"

#define ALL_OTHER_LABELS "*"
#define ROWS_WITHOUT_LABEL "(none)"

/* Wegge's thesis, section 3.4.1. */
extern const text_swap unified_emotions[], unified_appraisals[];

GHashTable *scheme_rules_new(void);

/* A later rule replaces an earlier one. `swaps` may be NULL. */
void scheme_rules_add(GHashTable *rules, const text_swap *swaps);

/* A table of two columns, old name and new, or a JSON object of new names with lists of old. */
emo_status scheme_rules_read(GHashTable *rules, const char *path, emo_error *error);

#endif
