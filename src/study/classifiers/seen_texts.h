/* A model's record of the texts that it was trained on: a Bloom filter (Bloom 1970) of two bytes a
 * text. No text can be read from it, but someone who has a text can tell whether it was used. */
#ifndef EMO_STUDY_SEEN_TEXTS_H
#define EMO_STUDY_SEEN_TEXTS_H

#include "corpus/corpus.h"
#include "store/folder.h"

#define SEEN_TEXTS_FILE "seen-texts.bin"

emo_status seen_texts_save(const folder *place, const corpus *data, emo_error *error);

/* `rows` receives the number of the corpus's rows whose text, in any case and spacing, the model in
 * `path` was trained on: 0 if chance explains the matches, and -1 if it has no record. */
emo_status seen_texts_count(const char *path, const corpus *data, int64_t *rows, emo_error *error);

#endif
