/* The input is a bundle of a tokenizer's files and a "text". */
#include "target.h"
#include "text/tokenizer.h"

static emo_status encode(const tokenizer *loaded, const char *text, int most, emo_error *error) {
    AUTO(token_list) tokens = NULL;
    TRY(tokenizer_encode(loaded, (const char *[]){text, text}, 2, most, &tokens, NULL, error));
    const int length = token_list_length(tokens, 0);
    g_assert_true(length <= most && length == token_list_length(tokens, 1));
    for (int i = 0; i < length; i++)
        g_assert_true((size_t)tokens->ids[i] < tokenizer_vocabulary_size(loaded) &&
                      tokens->ids[i] == tokens->ids[length + i]);
    return EMO_OK;
}

static emo_status split_words(const char *text, emo_error *error) {
    AUTO(lexicon) words = lexicon_new();
    AUTO(token_list) tokens = NULL;
    size_t cut;
    lexicon_add(words, ELLIPSIS);
    return lexicon_encode(words, true, &text, 1, 64, &tokens, &cut, error);
}

static emo_status read_tokenizer(const void *input, size_t size, emo_error *error) {
    enum { QUICK_VOCABULARY = 4096 };
    g_autoptr(bundle) files = bundle_parse(input, size);
    const GString *text = bundle_find(files, "text");
    g_autofree char *valid = g_utf8_make_valid(text ? text->str : "", -1);
    TRY(split_words(valid, error));
    bundle_unpack(files, "tokenizer");
    AUTO(tokenizer) loaded = NULL;
    AUTO(lexicon) words = lexicon_new();
    TRY(tokenizer_load("tokenizer", &loaded, error));
    if (tokenizer_vocabulary_size(loaded) <= QUICK_VOCABULARY)
        TRY(tokenizer_add_words(loaded, 8, words, error));
    TRY(encode(loaded, valid, 512, error));
    return encode(loaded, text ? text->str : "", 5, error);
}

const fuzz_target tokenizer_target = {"tokenizer", read_tokenizer, NULL};
