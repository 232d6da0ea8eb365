/* Tokenizers small enough to work out by hand. In their JSON, ` stands for a double quote. */
#include <glib.h>
#include <glib/gstdio.h>
#include <string.h>

#include "base/random.h"
#include "support/check.h"
#include "text/tokenizer.h"

static const char WORDPIECE[] =
    "{`added_tokens`: [{`id`: 2, `content`: `[SEP]`}, {`id`: 12, `content`: `NEW`,"
    "   `normalized`: true, `single_word`: true}],"
    " `normalizer`: {`type`: `BertNormalizer`}, `pre_tokenizer`: {`type`: `BertPreTokenizer`},"
    " `post_processor`: {`type`: `TemplateProcessing`, `single`: [{`SpecialToken`: {`id`: `a`}},"
    "   {`Sequence`: {`id`: `A`}}, {`SpecialToken`: {`id`: `b`}}],"
    "   `special_tokens`: {`a`: {`ids`: [1]}, `b`: {`ids`: [2]}}},"
    " `model`: {`max_input_chars_per_word`: 9, `vocab`: {`[UNK]`: 0, `[CLS]`: 1, `[SEP]`: 2,"
    "   `un`: 3, `##happy`: 4, `##hap`: 5, `cafe`: 6, `\\``: 7, `\\u597d`: 8, `##s`: 9,"
    "   `\\ud83d\\ude00`: 10, `]`: 11}}}";

#define BPE_VOCABULARY                                                                             \
    "{`<s>`: 0, `</s>`: 1, `<mask>`: 2, `a`: 3, `b`: 4, `Ġ`: 5, `ab`: 6, `aa`: 7, `Ġab`: 8,"     \
    " `'`: 9, `s`: 10, `'s`: 11, `Ã`: 12, `©`: 13, `Ċ`: 14, `aaaa`: 15}"

static const char BPE[] =
    "{`added_tokens`: [{`id`: 2, `content`: `<mask>`, `lstrip`: true}],"
    " `pre_tokenizer`: {`type`: `ByteLevel`, `add_prefix_space`: false},"
    " `post_processor`: {`type`: `RobertaProcessing`, `cls`: [`<s>`, 0], `sep`: [`</s>`, 1]},"
    " `model`: {`merges`: [`a b`, [`a`, `a`], `Ġ ab`, `' s`, `aa aa`], `vocab`: " BPE_VOCABULARY
    "}}";

static const char UNIGRAM[] =
    "{`normalizer`: {`type`: `Precompiled`, `precompiled_charsmap`: `%s`},"
    " `pre_tokenizer`: {`type`: `Sequence`, `pretokenizers`: [{`type`: `WhitespaceSplit`},"
    "   {`type`: `Metaspace`, `replacement`: `▁`}]},"
    " `model`: {`unk_id`: 0, `vocab`: [[`<unk>`, 0], [`▁`, -1], [`a`, -3], [`b`, -3], [`c`, -4.5],"
    "   [`▁ab`, -2], [`▁a`, -1.5], [`bc`, -2e0]]}}";

/* A character map whose one entry turns A into ab. */
static char *unigram_json(void) {
    guint32 words[1 + 0x42 + 1] = {GUINT32_TO_LE(0x42 * 4)};
    words[1 + 'A'] = GUINT32_TO_LE('A' | 1 << 8 | 1 << 10); /* a leaf, whose value is at 'A' ^ 1 */
    words[1 + ('A' ^ 1)] = GUINT32_TO_LE(1U << 31);
    memcpy(&words[1 + 0x42], "ab", 3);
    g_autofree char *map = g_base64_encode((const guchar *)words, sizeof words);
    return g_strdup_printf(UNIGRAM, map);
}

/* Loads a folder with these files, given as a name and its contents in turn. */
static emo_status load_files(const char *const *files, tokenizer **loaded, emo_error *error) {
    g_autofree char *folder = g_dir_make_tmp(NULL, NULL);
    g_autoptr(GPtrArray) paths = g_ptr_array_new_with_free_func(g_free);
    for (; *files; files += 2) {
        g_autofree char *contents = g_strdelimit(g_strdup(files[1]), "`", '"');
        g_ptr_array_add(paths, g_build_filename(folder, files[0], NULL));
        g_file_set_contents_full(paths->pdata[paths->len - 1], contents, -1,
                                 G_FILE_SET_CONTENTS_NONE, 0600, NULL);
    }
    const emo_status status = tokenizer_load(folder, loaded, error);
    for (guint i = 0; i < paths->len; i++)
        g_remove(paths->pdata[i]);
    g_rmdir(folder);
    return status;
}

static emo_status load_json(const char *json, tokenizer **loaded, emo_error *error) {
    return load_files((const char *[]){"tokenizer.json", json, NULL}, loaded, error);
}

static void assert_cut_ids(const tokenizer *loaded, const char *text, int max_length,
                           const char *expected, size_t expected_cut) {
    AUTO(token_list) tokens = NULL;
    size_t cut = 0;
    assert_ok(tokenizer_encode(loaded, &text, 1, max_length, &tokens, &cut, &error));
    g_autoptr(GString) ids = g_string_new(NULL);
    for (int i = 0; i < token_list_length(tokens, 0); i++)
        g_string_append_printf(ids, "%s%d", i ? " " : "", tokens->ids[i]);
    assert_string_equal(ids->str, expected);
    assert_int_equal(cut, expected_cut);
}

static void assert_ids(const tokenizer *loaded, const char *text, const char *expected) {
    assert_cut_ids(loaded, text, 64, expected, 0);
}

static void wordpiece_takes_the_longest_pieces(void **state G_GNUC_UNUSED) {
    AUTO(tokenizer) loaded = NULL;
    assert_ok(load_json(WORDPIECE, &loaded, &error));
    assert_int_equal(tokenizer_vocabulary_size(loaded), 13);
    assert_ids(loaded, "", "1 2");
    assert_ids(loaded, "UNhappy\u00A0\"CAFÉS\"", "1 3 4 7 6 9 7 2");
    assert_ids(loaded, "un好好 😀 u\an", "1 3 8 8 10 3 2");
    assert_ids(loaded, "unhapx unsssssss unssssssss", "1 0 3 9 9 9 9 9 9 9 0 2");
    assert_ids(loaded, "un[SEP]un [sep] New unnew", "1 3 2 3 0 0 11 12 0 2");
}

static void bpe_merges_in_order_of_rank(void **state G_GNUC_UNUSED) {
    AUTO(tokenizer) loaded = NULL;
    assert_ok(load_json(BPE, &loaded, &error));
    assert_ids(loaded, "aab", "0 3 6 1");
    assert_ids(loaded, "aaaaa", "0 15 3 1");
    assert_ids(loaded, "ab's  ab\né ", "0 6 11 5 8 14 12 13 5 1");
    assert_ids(loaded, "a  <mask> ab", "0 3 2 8 1");
}

static void unigram_finds_the_likeliest_pieces(void **state G_GNUC_UNUSED) {
    g_autofree char *json = unigram_json();
    AUTO(tokenizer) loaded = NULL;
    assert_ok(load_json(json, &loaded, &error));
    assert_ids(loaded, "ab  abc", "5 6 7");
    assert_ids(loaded, "A Ac", "5 6 7");
    assert_ids(loaded, "bxé好c", "1 3 0 4");
    assert_ids(loaded, " ", "");
}

static void older_layouts_need_no_tokenizer_json(void **state G_GNUC_UNUSED) {
    static const char vocabulary[] = "[UNK]\r\n[CLS]\r\n[SEP]\r\nun\r\nUn\r\n[M]\r\n";
    AUTO(tokenizer) uncased = NULL;
    assert_ok(load_files((const char *[]){"vocab.txt", vocabulary, NULL}, &uncased, &error));
    assert_ids(uncased, "Un[SEP]", "1 3 2 2");

    AUTO(tokenizer) cased = NULL;
    const char *config = "{`do_lower_case`: false, `mask_token`: {`content`: `[M]`}, "
                         "`model_max_length`: 1000000000000000019884624838656}";
    const char *with_settings[] = {
        "vocab.txt", vocabulary, "added_tokens.json", "{`xy`: 6}", "tokenizer_config.json",
        config,      NULL};
    assert_ok(load_files(with_settings, &cased, &error));
    assert_ids(cased, "Un[M]xy", "1 4 5 6 2");

    AUTO(tokenizer) roberta = NULL;
    const char *pieces = BPE_VOCABULARY;
    const char *pair[] = {"vocab.json", pieces, "merges.txt", "#version: 0.2\na b\nĠ ab\n", NULL};
    assert_ok(load_files(pair, &roberta, &error));
    assert_ids(roberta, "aa ab", "0 3 3 8 1");
}

static void long_texts_lose_their_end(void **state G_GNUC_UNUSED) {
    AUTO(tokenizer) loaded = NULL;
    assert_ok(load_json(BPE, &loaded, &error));
    assert_cut_ids(loaded, "ab ab ab", 5, "0 6 8 8 1", 0);
    assert_cut_ids(loaded, "ab ab ab", 4, "0 6 8 1", 1);
    g_autofree char *one_word = g_strnfill(200000, 'a');
    assert_cut_ids(loaded, one_word, 4, "0 15 15 1", 1);

    token_list *tokens = NULL;
    const char *texts[] = {"a", "\xFF"};
    assert_fails(tokenizer_encode(loaded, texts, 1, 2, &tokens, NULL, &error), EMO_BAD_INPUT,
                 "no room");
    assert_fails(tokenizer_encode(loaded, texts, 2, 9, &tokens, NULL, &error), EMO_BAD_INPUT,
                 "text 2");
}

static void a_text_has_the_same_ids_in_any_list(void **state G_GNUC_UNUSED) {
    static const char *const parts[] = {"a", "b", " ", "'s", "é", "\n", "<mask>"};
    AUTO(tokenizer) loaded = NULL;
    assert_ok(load_json(BPE, &loaded, &error));
    rng draws = rng_derive(1, "texts", 0);
    char store[300][128] = {{0}};
    const char *texts[COUNT_OF(store)];
    for (size_t t = 0; t < COUNT_OF(store); t++) {
        texts[t] = store[t];
        for (size_t n = rng_below(&draws, 16); n > 0; n--)
            g_strlcat(store[t], parts[rng_below(&draws, COUNT_OF(parts))], sizeof store[t]);
    }
    AUTO(token_list) all = NULL;
    assert_ok(tokenizer_encode(loaded, texts, COUNT_OF(texts), 12, &all, NULL, &error));
    for (size_t t = 0; t < COUNT_OF(texts); t++) {
        AUTO(token_list) one = NULL;
        assert_ok(tokenizer_encode(loaded, &texts[t], 1, 12, &one, NULL, &error));
        assert_int_equal(token_list_length(all, t), token_list_length(one, 0));
        assert_memory_equal(all->ids + all->starts[t], one->ids, one->starts[1] * sizeof(int32_t));
    }
}

static void assert_refused(const char *json, const char *from, const char *to,
                           const char *message) {
    g_autoptr(GString) changed = g_string_new(json);
    assert_int_equal(g_string_replace(changed, from, to, 1), 1);
    tokenizer *loaded = NULL;
    assert_fails(load_json(changed->str, &loaded, &error), EMO_BAD_INPUT, message);
}

static void unsupported_steps_are_refused_by_name(void **state G_GNUC_UNUSED) {
    assert_refused(WORDPIECE, "BertNormalizer", "Nmt", "normalizer \"Nmt\"");
    assert_refused(WORDPIECE, "BertPreTokenizer", "Digits", "pre-tokenizer \"Digits\"");
    assert_refused(WORDPIECE, "TemplateProcessing", "Odd", "post-processor \"Odd\"");
    assert_refused(WORDPIECE, "`model`: {", "`model`: {`type`: `WordLevel`,", "\"WordLevel\"");
    assert_refused(BPE, "`model`: {", "`model`: {`byte_fallback`: true,", "byte_fallback");
    tokenizer *loaded = NULL;
    const char *files[] = {"vocab.txt", "a", "tokenizer_config.json",
                           "{`tokenizer_class`: `BertJapaneseTokenizer`}", NULL};
    assert_fails(load_files(files, &loaded, &error), EMO_BAD_INPUT, "BertJapaneseTokenizer");
}

static void damage_is_named(void **state G_GNUC_UNUSED) {
    assert_refused(WORDPIECE, "11}}}", "1", "ends too early");
    assert_refused(WORDPIECE, "`un`: 3", "`un`: -3", "id is not a whole number");
    assert_refused(WORDPIECE, "\\ude00", "", "malformed");
    assert_refused(WORDPIECE, "[UNK]", "unk", "lacks its unknown token");
    assert_refused(BPE, "`a b`", "`b b`", "merge 1");
    assert_refused(UNIGRAM, "%s", "AAAB", "character map");
    tokenizer *loaded = NULL;
    assert_fails(load_json("<html>", &loaded, &error), EMO_BAD_INPUT, "tokenizer.json");
    assert_fails(load_files((const char *[]){NULL}, &loaded, &error), EMO_BAD_INPUT,
                 "no tokenizer");
}

/* A file with a changed byte is refused, or gives ids within its vocabulary. */
static void survives_random_damage(void **state G_GNUC_UNUSED) {
    g_autofree char *unigram = unigram_json();
    const char *originals[] = {WORDPIECE, BPE, unigram};
    const char *text = "Unhappy A ab's é好 <mask> [SEP] aaaa";
    rng draws = rng_derive(1, "damage", 0);
    int refused = 0;
    for (int round = 0; round < 900; round++) {
        g_autofree char *json = g_strdup(originals[round % 3]);
        json[rng_below(&draws, strlen(json))] = "`\\{}[],:9-aA/ "[rng_below(&draws, 15)];
        AUTO(tokenizer) loaded = NULL;
        AUTO(token_list) tokens = NULL;
        if (load_json(json, &loaded, NULL) != EMO_OK) {
            refused++;
            continue;
        }
        assert_ok(tokenizer_encode(loaded, &text, 1, 64, &tokens, NULL, &error));
        for (size_t i = 0; i < tokens->starts[1]; i++)
            assert_in_range(tokens->ids[i], 0, tokenizer_vocabulary_size(loaded) - 1);
    }
    assert_in_range(refused, 300, 800);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(wordpiece_takes_the_longest_pieces),
        cmocka_unit_test(bpe_merges_in_order_of_rank),
        cmocka_unit_test(unigram_finds_the_likeliest_pieces),
        cmocka_unit_test(older_layouts_need_no_tokenizer_json),
        cmocka_unit_test(long_texts_lose_their_end),
        cmocka_unit_test(a_text_has_the_same_ids_in_any_list),
        cmocka_unit_test(unsupported_steps_are_refused_by_name),
        cmocka_unit_test(damage_is_named),
        cmocka_unit_test(survives_random_damage),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
