/* Label schemes: renaming, merging and leaving out labels, and turning ratings into labels. */
#ifndef EMO_CORPUS_SCHEME_H
#define EMO_CORPUS_SCHEME_H

#include "corpus/corpus.h"
#include "corpus/known.h"

typedef struct scheme scheme;

/* From --scheme and --threshold; with neither, it changes nothing. `known` may be NULL. */
emo_status scheme_open(const data_options *options, const known_corpus *known, scheme **out,
                       emo_error *error);
void scheme_free(scheme *rules);
DEFINE_AUTO(scheme)

bool scheme_leaves_out(scheme *rules, const char *label);

/* What a rule that names this label makes of it: "" if it is left out, NULL without such a rule. */
const char *scheme_rule_for(const scheme *rules, const char *label);

/* Changes the labels and appraisals. Rows whose one label is left out must be gone by now. */
emo_status scheme_apply(const scheme *rules, const progress *listener, corpus *data,
                        emo_error *error);

/* The unified scheme's name for an appraisal, or NULL. */
const char *scheme_unified_appraisal(const char *name);

#endif
