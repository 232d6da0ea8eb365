/* What the CNN and the linear classifier share: texts as numbered words. */
#include "study/classifiers/classifier_kind.h"

emo_status words_read(const classifier *self, const char *const *texts,
                      G_GNUC_UNUSED const float *embeddings, G_GNUC_UNUSED const progress *listener,
                      classifier_inputs *inputs, emo_error *error) {
    inputs->words = lexicon_new();
    if (self->hofmann && self->kind == CLASSIFIER_CNN)
        lexicon_add(inputs->words, ELLIPSIS);
    TRY(lexicon_encode(inputs->words, true, texts, inputs->count, self->max_length, &inputs->tokens,
                       &inputs->cut, error));
    if (inputs->tokens->starts[inputs->count] == 0)
        return FAIL(error, EMO_BAD_INPUT,
                    "the texts hold no words, and --classifier %s reads nothing else; check "
                    "--text, or use --classifier frozen",
                    self->name);
    return EMO_OK;
}

json_t *words_json(const lexicon *words) {
    json_t *list = json_array();
    for (int id = 1; id < lexicon_size(words); id++)
        json_array_append_new(list, json_string(lexicon_word(words, id)));
    return json_pack("{so}", "words", list);
}

emo_status words_reopen(text_reader *reader, const classifier_request *request, emo_error *error) {
    const classifier_info *info = &reader->stored->classifier;
    const json_t *list = json_object_get(info->words, "words");
    reader->max_length =
        request->options->max_length ? request->options->max_length : info->max_length;
    reader->words = lexicon_new();
    for (size_t i = 0; i < json_array_size(list); i++) {
        const char *word = json_string_value(json_array_get(list, i));
        if (!word || (size_t)lexicon_add(reader->words, word) != i + 1)
            return FAIL(error, EMO_BAD_INPUT, "%s is damaged: its word %zu is repeated or no text",
                        reader->stored->name, i + 1);
    }
    return EMO_OK;
}

emo_status words_reread(const text_reader *reader, embed_request request,
                        G_GNUC_UNUSED const progress *listener, classifier_inputs *inputs,
                        emo_error *error) {
    return lexicon_encode(reader->words, false, request.texts, request.count, reader->max_length,
                          &inputs->tokens, &inputs->cut, error);
}
