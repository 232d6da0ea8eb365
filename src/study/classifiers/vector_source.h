/* Where a CNN's word vectors come from: a file, or an encoder that embeds each word alone. It keeps
 * what it has fetched, so a file is read again only for words that were not asked for before. */
#ifndef EMO_STUDY_VECTOR_SOURCE_H
#define EMO_STUDY_VECTOR_SOURCE_H

#include "study/classifiers/embedder.h"

/* For one thread at a time. Its fields are read-only outside vector_source.c. */
typedef struct vector_source {
    const char *path;
    embedder *encoder; /* borrowed; without a path */
    bool as_given;     /* neither rescale the file's vectors nor take a word in another case */
    lexicon *words;
    float *vectors; /* [fetched, width], by id; zero for a word without a vector */
    int fetched, width;
} vector_source;

vector_source *vector_source_new(const char *path, embedder *encoder, bool as_given);
void vector_source_free(vector_source *self);

/* `vectors` receives [lexicon_size(wanted), self->width], released with free(). */
emo_status vector_source_look_up(vector_source *self, const lexicon *wanted,
                                 const progress *listener, float **vectors, emo_error *error);

/* A new lexicon of the words that have a vector: those asked for so far, and common ones. */
emo_status vector_source_known(vector_source *self, const progress *listener, lexicon **known,
                               emo_error *error);

bool vector_is_zero(const float *vector, int width);

#endif
