#include <string.h>
#include <unistd.h>

#include "store/scratch.h"
#include "study/classifiers/embed.h"
#include "study/classifiers/embedder.h"

enum { WIDTH = 32 };
#define CACHE "emotopic/embeddings"

static const settings PLAIN = {.precision = "fp32", .device = "cpu"};

static emo_status embed(const char *name, const settings *options, embed_request request,
                        recorder *seen, float **vectors, size_t *cut, emo_error *error) {
    AUTO(embedder) encoder = NULL;
    TRY(embedder_open(name, options, NULL, &encoder, error));
    request.stage = "Embedding";
    return embedder_run(encoder, request, seen ? &(progress){record_progress, seen} : NULL, vectors,
                        cut, error);
}

static void embeddings_match_sentence_transformers(G_GNUC_UNUSED void **state) {
    json_auto_t *recorded = json_load_file(TINY_ENCODER "/recorded.json", 0, NULL);
    const char *texts[4];
    for (size_t i = 0; i < COUNT_OF(texts); i++)
        texts[i] = json_string_value(json_array_get(json_object_get(recorded, "texts"), i));
    for (int cached = 0; cached < 2; cached++) {
        AUTO_FREE float *vectors = NULL;
        size_t cut = 0;
        recorder seen = {0};
        assert_ok(embed(TINY_ENCODER, &PLAIN, (embed_request){.texts = texts, .count = 4}, &seen,
                        &vectors, &cut, &error));
        assert_int_equal(cut, 1);
        assert_near(seen.total, cached ? 0 : 4, 0);
        for (size_t i = 0; i < COUNT_OF(texts) * WIDTH; i++) {
            const json_t *row = json_array_get(json_object_get(recorded, "embeddings"), i / WIDTH);
            assert_near(vectors[i], json_number_value(json_array_get(row, i % WIDTH)), 2e-6);
        }
    }
}

/* Returns the number of entries in the cache afterwards. */
static int embed_one(const settings *options, const char *text, bool transient) {
    AUTO_FREE float *vector = NULL;
    const embed_request request = {.texts = &text, .count = 1, .transient = transient};
    assert_ok(embed("m", options, request, NULL, &vector, NULL, &error));
    return count_entries(CACHE);
}

static void the_cache_follows_texts_and_model(G_GNUC_UNUSED void **state) {
    settings uncached = PLAIN;
    uncached.no_cache = true;
    copy_folder(TINY_ENCODER, "m");
    assert_int_equal(embed_one(&uncached, "a dog", false), 0);
    assert_int_equal(embed_one(&PLAIN, "a dog", true), 0);
    assert_int_equal(embed_one(&PLAIN, "a dog", false), 1);
    assert_int_equal(embed_one(&PLAIN, "a dog", false), 1);
    assert_int_equal(embed_one(&PLAIN, "a cat", false), 2);
    flip_byte("m/model.safetensors", 4000);
    assert_int_equal(embed_one(&PLAIN, "a cat", false), 3);
    patch_json("m/1_Pooling/config.json", "'pooling_mode': 'max'");
    assert_int_equal(embed_one(&PLAIN, "a cat", false), 4);
    take_away(CACHE);
    put_text(CACHE, "a file where the cache should be");
    assert_int_equal(embed_one(&PLAIN, "a cat", false), 0);
}

static void a_stopped_job_keeps_its_finished_blocks(G_GNUC_UNUSED void **state) {
    enum { COUNT = 20000 };
    const char *words[] = {"dog", "cat", "exam"};
    g_autofree const char **texts = g_new(const char *, COUNT);
    for (size_t i = 0; i < COUNT; i++)
        texts[i] = words[i % COUNT_OF(words)];
    const embed_request request = {.texts = texts, .count = COUNT};
    AUTO_FREE float *vectors = NULL;
    recorder seen = {.stop_at = 0.9};
    assert_fails(embed(TINY_ENCODER, &PLAIN, request, &seen, &vectors, NULL, &error),
                 EMO_INTERRUPTED, "");
    assert_int_equal(count_entries(CACHE), 1);
    seen.stop_at = 0;
    assert_ok(embed(TINY_ENCODER, &PLAIN, request, &seen, &vectors, NULL, &error));
    assert_near(seen.done, COUNT, 0);
    for (size_t i = 0; i < (size_t)COUNT * WIDTH; i++)
        assert_near(vectors[i], vectors[i % (COUNT_OF(words) * WIDTH)], 1e-6);
}

static emo_status run_study(const char *encoder, const char *path, emo_error *error) {
    settings options = PLAIN;
    options.data = "data.csv";
    options.output = path;
    options.encoder = encoder;
    json_auto_t *result = json_object();
    g_autoptr(GString) summary = g_string_new(NULL);
    TRY(study_embed(&options, NULL, &(study_output){.result = result, .summary = summary}, error));
    assert_int_equal(json_integer_value(json_object_get(result, "rows")), 4);
    assert_int_equal(json_integer_value(json_object_get(result, "dropped")), 1);
    return EMO_OK;
}

static const char DATA[] = "id,text\n1,my dog died\n2,\n3,I won\n4,my dog died\n5,the exam\n";

static void the_study_writes_kept_rows_in_input_order(G_GNUC_UNUSED void **state) {
    put_text("data.csv", DATA);
    assert_ok(run_study(TINY_ENCODER, "out.npy", &error));
    const char *texts[] = {"my dog died", "I won", "my dog died", "the exam"};
    AUTO_FREE float *expected = NULL;
    assert_ok(embed(TINY_ENCODER, &PLAIN, (embed_request){.texts = texts, .count = 4}, NULL,
                    &expected, NULL, &error));
    g_autoptr(GMappedFile) map = NULL;
    assert_ok(file_map("out.npy", &map, &error));
    assert_int_equal(g_mapped_file_get_length(map), 128 + COUNT_OF(texts) * WIDTH * sizeof(float));
    const float *found = (const float *)(g_mapped_file_get_contents(map) + 128);
    for (size_t i = 0; expected && i < COUNT_OF(texts) * WIDTH; i++)
        assert_near(found[i], expected[i], 1e-6);
}

static void the_study_loses_nothing_when_it_fails(G_GNUC_UNUSED void **state) {
    put_text("data.csv", DATA);
    assert_int_equal(symlink("data.csv", "link.npy"), 0);
    assert_fails(run_study(TINY_ENCODER, "link.npy", &error), EMO_BAD_INPUT, "data file itself");
    assert_holds("data.csv", DATA);
    assert_fails(run_study("unread", "no/out.npy", &error), EMO_BAD_INPUT, "cannot write no/");

    put_text("out.npy", "earlier");
    copy_folder(TINY_ENCODER, "m");
    g_autofree char *weights = NULL;
    size_t bytes = 0;
    assert_true(g_file_get_contents("m/model.safetensors", &weights, &bytes, NULL));
    memset(weights + bytes - 20000, 0xFF, 20000);
    put_bytes("m/model.safetensors", weights, bytes);
    assert_fails(run_study("m", "out.npy", &error), EMO_BAD_INPUT, "weights are damaged");
    assert_holds("out.npy", "earlier");
    assert_int_equal(count_entries("."), 4);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        scratch_test(embeddings_match_sentence_transformers),
        scratch_test(the_cache_follows_texts_and_model),
        scratch_test(a_stopped_job_keeps_its_finished_blocks),
        scratch_test(the_study_writes_kept_rows_in_input_order),
        scratch_test(the_study_loses_nothing_when_it_fails),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
