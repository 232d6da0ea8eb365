#include "study/classifiers/vector_source.h"

#include <string.h>

#include "study/classifiers/classifier_kind.h"
#include "text/word_vectors.h"

enum { COMMON_WORDS = 30000 };

/* About the root mean square of GloVe's vectors, so that one learning rate suits all sources. */
static const float VECTOR_SIZE = 0.35F;

vector_source *vector_source_new(const char *path, embedder *encoder, bool as_given) {
    vector_source *self = g_new(vector_source, 1);
    *self = (vector_source){path, encoder, as_given, .words = lexicon_new()};
    return self;
}

void vector_source_free(vector_source *self) {
    if (!self)
        return;
    lexicon_free(self->words);
    free(self->vectors);
    g_free(self);
}

static emo_status fetch_from_file(vector_source *self, const progress *listener, emo_error *error) {
    const vector_request request = {self->path, COMMON_WORDS, self->as_given};
    free(TAKE(self->vectors));
    self->fetched = 0;
    TRY(word_vectors_read(request, self->words, listener, &self->vectors, &self->width, error));
    if (!self->as_given)
        vectors_rescale(self->vectors, lexicon_size(self->words), self->width, VECTOR_SIZE);
    return EMO_OK;
}

static emo_status fetch_from_encoder(vector_source *self, const progress *listener,
                                     emo_error *error) {
    const int first = MAX(self->fetched, 1), size = lexicon_size(self->words);
    const size_t count = size - first, width = embedder_about(self->encoder)->width;
    AUTO_FREE const char **words = NULL;
    AUTO_FREE float *added = NULL;
    TRY_ALLOC(words, count, error);
    for (int id = first; id < size; id++)
        words[id - first] = lexicon_word(self->words, id);
    const embed_request request = {words, count, .stage = "Embedding words"};
    TRY(embedder_run(self->encoder, request, listener, &added, NULL, error));
    vectors_rescale(added, count, (int)width, VECTOR_SIZE);

    float *all = array_resize(self->vectors, size * width, sizeof *all);
    if (!all)
        return FAIL_MEMORY(error, "word vectors");
    memset(all, 0, width * sizeof *all);
    memcpy(all + first * width, added, count * width * sizeof *all);
    self->vectors = all;
    self->width = (int)width;
    return EMO_OK;
}

static emo_status fetch(vector_source *self, const progress *listener, emo_error *error) {
    if (self->fetched < lexicon_size(self->words))
        TRY((self->path ? fetch_from_file : fetch_from_encoder)(self, listener, error));
    self->fetched = lexicon_size(self->words);
    return EMO_OK;
}

static const float *vector_of(const vector_source *self, int32_t id) {
    return self->vectors + (size_t)id * self->width;
}

emo_status vector_source_look_up(vector_source *self, const lexicon *wanted,
                                 const progress *listener, float **vectors, emo_error *error) {
    for (int id = 1; id < lexicon_size(wanted); id++)
        lexicon_add(self->words, lexicon_word(wanted, id));
    TRY(fetch(self, listener, error));
    const size_t width = self->width;
    TRY_ALLOC(*vectors, lexicon_size(wanted) * width, error);
    for (int id = 1; id < lexicon_size(wanted); id++)
        memcpy(*vectors + id * width,
               vector_of(self, lexicon_find(self->words, lexicon_word(wanted, id))),
               width * sizeof **vectors);
    return EMO_OK;
}

emo_status vector_source_known(vector_source *self, const progress *listener, lexicon **known,
                               emo_error *error) {
    if (!self->path) {
        AUTO(tokenizer) pieces = NULL;
        TRY(encoder_tokenizer(embedder_about(self->encoder)->folder, &pieces, error));
        TRY(tokenizer_add_words(pieces, COMMON_WORDS, self->words, error));
    }
    TRY(fetch(self, listener, error));
    *known = lexicon_new();
    for (int id = 1; id < self->fetched; id++)
        if (!vector_is_zero(vector_of(self, id), self->width))
            lexicon_add(*known, lexicon_word(self->words, id));
    return EMO_OK;
}

bool vector_is_zero(const float *vector, int width) {
    while (width > 0 && vector[width - 1] == 0)
        width--;
    return width == 0;
}
