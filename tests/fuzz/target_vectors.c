/* The input is a file of word vectors: plain, gzipped or zipped. */
#include <math.h>

#include "target.h"
#include "text/word_vectors.h"

static emo_status read_as(vector_request request, emo_error *error) {
    static const char *const WANTED[] = {"joy", "monday", "caf\u00E9", ELLIPSIS};
    AUTO(lexicon) words = lexicon_new();
    for (size_t i = 0; i < COUNT_OF(WANTED); i++)
        lexicon_add(words, WANTED[i]);
    AUTO_FREE float *vectors = NULL;
    int width = 0;
    TRY(word_vectors_read(request, words, NULL, &vectors, &width, error));
    g_assert_true(lexicon_size(words) <= 1 + (int)COUNT_OF(WANTED) + request.common);
    for (int id = 0; id < lexicon_size(words); id++)
        g_assert_true(g_utf8_validate(lexicon_word(words, id), -1, NULL));
    for (int i = 0; i < lexicon_size(words) * width; i++)
        g_assert_true(isfinite(vectors[i]) && (i >= width || vectors[i] == 0));
    return EMO_OK;
}

static emo_status read_vectors(const void *input, size_t size, emo_error *error) {
    const char *path = workspace_write_bytes("vectors", input, size);
    TRY(read_as((vector_request){path, .common = 3}, error));
    return read_as((vector_request){path, .exact = true}, error);
}

const fuzz_target vectors_target = {"vectors", read_vectors, NULL};
