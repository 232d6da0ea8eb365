/* Texts to sentence embeddings, as sentence-transformers makes them, with a cache on disk. */
#ifndef EMO_STUDY_EMBEDDER_H
#define EMO_STUDY_EMBEDDER_H

#include "store/model_folder.h"
#include "study/settings.h"
#include "text/tokenizer.h"

#define DEFAULT_EMBEDDER "sentence-transformers/all-MiniLM-L6-v2"

/* For one thread at a time; it spreads its work over the whole device. */
typedef struct embedder embedder;

typedef struct embedder_info {
    const model_folder *folder;
    int width, max_length;
    content_key model_key; /* of the folder alone */
    content_key key;       /* of all that an embedding depends on but its text */
} embedder_info;

/* `name` is a folder or a hub name; NULL is DEFAULT_EMBEDDER. Of `options` it reads device,
 * precision and no_cache. The weights are loaded only once a text is not in the cache. */
emo_status embedder_open(const char *name, const settings *options, const progress *listener,
                         embedder **out, emo_error *error);
void embedder_free(embedder *self);
DEFINE_AUTO(embedder)

const embedder_info *embedder_about(const embedder *self);

/* A new object: {name, width, max_length, precision, device}. */
json_t *embedder_json(const embedder *self);

typedef struct embed_request {
    const char *const *texts; /* the same list gives the same bits: pass a canonical order */
    size_t count;
    const char *stage; /* for progress: "Embedding texts" */
    bool transient;    /* keep out of the cache, as for the texts of a stream */
} embed_request;

/* `vectors` receives [count, width] floats, released with free(). `cut`, unless NULL, receives the
 * number of texts that were longer than max_length. */
emo_status embedder_run(embedder *self, embed_request request, const progress *listener,
                        float **vectors, size_t *cut, emo_error *error);

/* Frees the weights and activations until a later run needs them. */
void embedder_unload(embedder *self);

/* The folder's tokenizer, refused if it makes ids that the encoder has no rows for. */
emo_status encoder_tokenizer(const model_folder *stored, tokenizer **out, emo_error *error);

#endif
