#include "text/tokenizer_class.h"

#include <glib.h>

typedef struct tokenizer_class {
    const char *names; /* a regular expression */
    const char *steps;
    const char *specials[5]; /* for SPECIAL_ROLES */
} tokenizer_class;

static const char *const SPECIAL_ROLES[] = {"cls_token", "sep_token", "unk_token", "pad_token",
                                            "mask_token"};
static const tokenizer_class BERT = {
    "^(Bert|DistilBert|Electra)Tokenizer(Fast)?$",
    "{\"normalizer\": {\"type\": \"BertNormalizer\"}, \"model\": {\"type\": \"WordPiece\"},"
    " \"pre_tokenizer\": {\"type\": \"BertPreTokenizer\"}}",
    {"[CLS]", "[SEP]", "[UNK]", "[PAD]", "[MASK]"}};
static const tokenizer_class ROBERTA = {
    "^RobertaTokenizer(Fast)?$",
    "{\"pre_tokenizer\": {\"type\": \"ByteLevel\", \"add_prefix_space\": false},"
    " \"model\": {\"type\": \"BPE\"}}",
    {"<s>", "</s>", "<unk>", "<pad>", "<mask>"}};

/* Adds one added token: `given` is its text, or an object with that text and flags. */
static void add_token(json_t *added, json_t *given, double id, bool special) {
    json_t *token = json_pack("{s:f, s:b}", "id", id, "normalized", !special);
    if (json_is_string(given))
        json_object_set(token, "content", given);
    else
        json_object_update(token, given);
    json_array_append_new(added, token);
}

emo_status tokenizer_class_describe(tokenizer_files *files, bool is_bert, json_t *settings,
                                    json_t *added_ids, emo_error *error) {
    const tokenizer_class *class = is_bert ? &BERT : &ROBERTA;
    const char *name = json_text_or(settings, "tokenizer_class", NULL);
    if (name && !g_regex_match_simple(class->names, name, 0, 0))
        return FAIL(error, EMO_BAD_INPUT,
                    "the tokenizer class \"%.60s\" is not supported without a tokenizer.json",
                    name);
    files->steps = json_loads(class->steps, 0, NULL);
    if (!files->steps)
        return FAIL_MEMORY(error, "a tokenizer");
    json_t *added = json_array();
    json_object_set_new(files->steps, "added_tokens", added);

    const char *key = NULL;
    json_t *value = NULL;
    json_object_foreach(added_ids, key, value) {
        json_auto_t *content = json_string(key);
        add_token(added, content, json_number_value(value), false);
    }
    const char *specials[COUNT_OF(SPECIAL_ROLES)];
    double ids[COUNT_OF(SPECIAL_ROLES)];
    for (size_t r = 0; r < COUNT_OF(SPECIAL_ROLES); r++) {
        json_auto_t *standard = json_string(class->specials[r]);
        json_t *given = json_object_get(settings, SPECIAL_ROLES[r]);
        specials[r] = json_text_or(given, "content",
                                   json_text_or(settings, SPECIAL_ROLES[r], class->specials[r]));
        ids[r] = vocabulary_find_string(files->pieces, specials[r]);
        if (ids[r] != NO_TOKEN)
            add_token(added, given && !json_is_null(given) ? given : standard, ids[r], true);
        else if (r < 2)
            return FAIL(error, EMO_BAD_INPUT, "the vocabulary lacks \"%.60s\"", specials[r]);
    }
    json_object_foreach(json_object_get(settings, "added_tokens_decoder"), key, value) {
        add_token(added, value, g_ascii_strtod(key, NULL), step_flag(value, "special", false));
    }
    json_object_set_new(files->steps, "post_processor",
                        json_pack("{s:s, s:[s,f], s:[s,f]}", "type", "BertProcessing", "cls",
                                  specials[0], ids[0], "sep", specials[1], ids[1]));
    if (is_bert)
        json_object_set_new(json_object_get(files->steps, "model"), "unk_token",
                            json_string(specials[2]));
    return EMO_OK;
}

void tokenizer_class_override(json_t *steps, const json_t *settings) {
    static const struct {
        const char *setting, *stage, *type, *member;
    } overrides[] = {
        {"do_lower_case", "normalizer", "BertNormalizer", "lowercase"},
        {"strip_accents", "normalizer", "BertNormalizer", "strip_accents"},
        {"tokenize_chinese_chars", "normalizer", "BertNormalizer", "handle_chinese_chars"},
        {"add_prefix_space", "pre_tokenizer", "ByteLevel", "add_prefix_space"},
    };
    for (size_t i = 0; i < COUNT_OF(overrides); i++) {
        json_t *step = json_object_get(steps, overrides[i].stage);
        json_t *value = json_object_get(settings, overrides[i].setting);
        if (json_is_boolean(value) && step_is(step, overrides[i].type))
            json_object_set(step, overrides[i].member, value);
    }
}
