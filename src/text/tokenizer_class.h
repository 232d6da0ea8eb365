/* What transformers' tokenizer classes add to a folder's files. `settings` is its
 * tokenizer_config.json. */
#ifndef EMO_TEXT_TOKENIZER_CLASS_H
#define EMO_TEXT_TOKENIZER_CLASS_H

#include "text/tokenizer_files.h"

/* Sets files->steps to those of BERT's class or RoBERTa's, for a folder without tokenizer.json. */
emo_status tokenizer_class_describe(tokenizer_files *files, bool is_bert, json_t *settings,
                                    json_t *added_ids, emo_error *error);

/* Where the steps and the settings disagree, transformers believes the settings. */
void tokenizer_class_override(json_t *steps, const json_t *settings);

#endif
