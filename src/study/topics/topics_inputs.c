#include "study/topics/topics_inputs.h"

#include <errno.h>
#include <string.h>

#include "store/npy.h"
#include "study/topics/topics_edits.h"
#include "topics/vector.h"

static bool names_folder(const char *name) {
    return name && !g_str_equal(name, "lda") && !g_str_equal(name, "embedding");
}

topic_method topics_method(const settings *options) {
    if (options->reading.topic)
        return TOPICS_GIVEN;
    if (options->topic_edits || names_folder(options->topic_model))
        return TOPICS_SAVED;
    return g_strcmp0(options->topic_model, "lda") == 0 ? TOPICS_LDA : TOPICS_EMBEDDING;
}

static emo_status check_combination(const settings *options, emo_error *error) {
    enum { GIVEN = 1 << TOPICS_GIVEN, LDA = 1 << TOPICS_LDA, SAVED = 1 << TOPICS_SAVED };
    static const char *const REASONS[] = {
        [TOPICS_GIVEN] = "--topic takes your own topics",
        [TOPICS_LDA] = "--topic-model lda gives a topic to every text with a word that it knows",
        [TOPICS_SAVED] = "the topics of a saved model, and so of --topic-edits, are fixed"};
    const bool fits = options->topic_model && !names_folder(options->topic_model);
    const struct {
        const char *flag;
        bool given;
        int refused_for;
    } flags[] = {{"--topics", options->topics > 0, GIVEN | SAVED},
                 {"--min-topic-size", options->min_topic_size > 0, GIVEN | SAVED},
                 {"--assign-outliers", options->assign_outliers, GIVEN | LDA},
                 {"--topic-model", options->topic_model != NULL, fits ? GIVEN | SAVED : GIVEN},
                 {"--topic-edits", options->topic_edits != NULL, GIVEN},
                 {"--stability", options->stability > 0, GIVEN | SAVED},
                 {"--compare", options->compare, GIVEN | SAVED}};
    const topic_method method = topics_method(options);
    for (size_t i = 0; i < COUNT_OF(flags); i++)
        if (flags[i].given && flags[i].refused_for & 1 << method)
            return FAIL(error, EMO_BAD_INPUT,
                        "%s, so %s does not apply: leave out one or the other", REASONS[method],
                        flags[i].flag);
    return EMO_OK;
}

char *topics_saved_folder(const settings *options) {
    return options->topic_model ? g_strdup(options->topic_model)
                                : g_path_get_dirname(options->topic_edits);
}

static emo_status open_saved(const settings *options, const progress *listener, topic_model **out,
                             emo_error *error) {
    g_autofree char *path = topics_saved_folder(options);
    if (options->topic_edits && !file_exists(options->topic_edits))
        return FAIL_FILE(error, "read", options->topic_edits, ENOENT);
    if (!file_exists_in(path, TOPIC_MODEL_FILE))
        return FAIL(error, EMO_BAD_INPUT,
                    "%s has no %s. --topic-model takes embedding, lda, or a folder in which "
                    "`emotopic topics` has saved the topics that it found",
                    path, TOPIC_MODEL_FILE);
    TRY(topic_model_load(path, out, error));
    if (options->topic_edits)
        return topic_edits_apply(options->topic_edits, *out, error);
    if (topic_edits_were_made(path))
        progress_note(listener, "The edits in %s are not applied; pass --topic-edits %s/%s", path,
                      path, TOPIC_EDITS_FILE);
    return EMO_OK;
}

emo_status topics_check_options(const settings *options, emo_error *error) {
    AUTO(topic_model) saved = NULL;
    TRY(check_combination(options, error));
    return topics_method(options) == TOPICS_SAVED ? open_saved(options, NULL, &saved, error)
                                                  : EMO_OK;
}

/* Copies of a text may differ in their last bits. Taking the least keeps their order out of it. */
static emo_status read_embeddings(topic_inputs *self, emo_error *error) {
    const corpus *data = self->data;
    const char *path = self->options->embeddings;
    npy_shape shape;
    AUTO_FREE float *rows = NULL;
    AUTO_FREE bool *filled = NULL;
    TRY(npy_read(path, &shape, &rows, error));
    const size_t width = shape.columns, bytes = width * sizeof *rows;
    if (shape.rows != data->rows && shape.rows != data->rows + data->dropped_count)
        return FAIL(error, EMO_BAD_INPUT,
                    "%s has %zu rows, but %s has %zu, of which %zu are used. Give one embedding "
                    "for each row, or for each row used, in the file's order",
                    path, shape.rows, data->path, data->rows + data->dropped_count, data->rows);
    TRY_ALLOC(self->own_vectors, data->text_count * width, error);
    TRY_ALLOC(filled, data->text_count, error);
    for (size_t row = 0; row < data->rows; row++) {
        const size_t from = shape.rows == data->rows ? row : (size_t)data->row_numbers[row] - 1;
        const size_t text = (size_t)data->text_ids[row];
        float *given = rows + MIN(from, shape.rows - 1) * width;
        float *kept = self->own_vectors + text * width;
        vector_normalise(given, (int)width);
        if (vector_dot(given, given, (int)width) < 0.5F)
            return FAIL(error, EMO_BAD_INPUT,
                        "%s: row %zu has no direction, since it is all zeros or its length is out "
                        "of float32's range; embed that text again, or take it out of both files",
                        path, from + 1);
        if (!filled[text] || memcmp((const char *)given, (const char *)kept, bytes) < 0)
            memcpy(kept, given, bytes);
        filled[text] = true;
    }
    self->embeddings = (point_set){data->text_count, (int)width, self->own_vectors};
    self->embedder = NULL;
    return EMO_OK;
}

static bool made_examples(const embedder *encoder, const topic_model *saved) {
    return g_strcmp0(embedder_about(encoder)->model_key.hex, saved->encoder_key) == 0;
}

/* A saved model's examples mean something only beside embeddings of their own encoder. */
static emo_status embed(topic_inputs *self, const topic_model *match, const progress *listener,
                        emo_error *error) {
    const corpus *data = self->data;
    const char *name = self->embedder ? self->options->topic_encoder : self->options->encoder;
    if (match && !match->encoder)
        return FAIL(error, EMO_BAD_INPUT,
                    "the saved topics were found in your own embeddings: pass those of these texts "
                    "with --embeddings FILE.npy");
    name = name || !match ? name : match->encoder;
    TRY(embedder_open(name, self->options, listener, &self->own_embedder, error));
    self->embedder = self->own_embedder;
    if (match && !made_examples(self->embedder, match))
        return FAIL(error, EMO_BAD_INPUT,
                    "the saved topics were found with %s as it was then, and %s is another model; "
                    "use that encoder, or find the topics again",
                    match->encoder, name);
    const embed_request texts = {data->texts, data->text_count, .stage = "Embedding texts"};
    TRY(embedder_run(self->embedder, texts, listener, &self->own_vectors, &self->cut, error));
    self->embeddings =
        (point_set){data->text_count, embedder_about(self->embedder)->width, self->own_vectors};
    return EMO_OK;
}

static emo_status take_embeddings(topic_inputs *self, const progress *listener, emo_error *error) {
    const settings *options = self->options;
    const topic_model *match = self->saved && self->saved->examples ? self->saved : NULL;
    if (options->embeddings)
        return read_embeddings(self, error);
    const bool words_suffice = self->method == TOPICS_LDA
                                   ? !options->compare && !follows_thesis(options)
                                   : self->saved && !match;
    if (self->embedder ? !match || made_examples(self->embedder, match) : words_suffice)
        return EMO_OK;
    return embed(self, match, listener, error);
}

static emo_status take_words(topic_inputs *self, emo_error *error) {
    const settings *options = self->options;
    AUTO(word_set) stop_words = word_set_new();
    TRY(emotion_words_load(options->emotion_words, &self->emotion_words, error));
    TRY(word_bags_new(self->data->texts, self->data->text_count, &self->bags, error));
    TRY(languages_detect(self->bags, &self->languages, error));
    TRY(options->stop_words ? word_set_add_file(stop_words, options->stop_words, error)
                            : stop_words_add(self->bags, &self->languages, stop_words, error));
    word_bags_drop(self->bags, stop_words);
    return EMO_OK;
}

static void note_language(const topic_inputs *self, const progress *listener) {
    if (self->languages.mainly_english)
        return;
    const char *encoder = self->embedder ? embedder_about(self->embedder)->folder->name : "";
    const char *kind = self->options->classifier;
    const bool classifier_shares =
        !self->options->vectors && (!kind || g_str_equal(kind, "frozen"));
    if (g_str_equal(encoder, DEFAULT_EMBEDDER))
        progress_note(listener,
                      "Most texts do not read as English, which is all that %s knows. Try "
                      "--%sencoder sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2",
                      encoder, classifier_shares ? "" : "topic-");
    if (!self->options->emotion_words && self->method != TOPICS_GIVEN)
        progress_note(listener, "Topics that name feelings are told by English words only; for "
                                "another language, pass --emotion-words FILE");
}

emo_status topic_inputs_new(const topic_request *request, const progress *listener,
                            topic_inputs **out, emo_error *error) {
    AUTO(topic_inputs) self = NULL;
    TRY(check_combination(request->options, error));
    TRY_ALLOC(self, 1, error);
    *self = (topic_inputs){.options = request->options,
                           .data = request->data,
                           .method = request->data->topics.ids ? TOPICS_GIVEN
                                     : request->erase_labels   ? TOPICS_EMBEDDING
                                                               : topics_method(request->options),
                           .embeddings = request->embeddings,
                           .embedder = request->embedder};
    if (self->method == TOPICS_SAVED)
        TRY(open_saved(self->options, listener, &self->saved, error));
    TRY(take_words(self, error));
    TRY(take_embeddings(self, listener, error));
    if (!request->erase_labels)
        note_language(self, listener);
    *out = TAKE(self);
    return EMO_OK;
}

void topic_inputs_free(topic_inputs *inputs) {
    if (!inputs)
        return;
    topic_model_free(inputs->saved);
    word_bags_free(inputs->bags);
    word_set_free(inputs->emotion_words);
    embedder_free(inputs->own_embedder);
    free(inputs->own_vectors);
    free(inputs);
}
