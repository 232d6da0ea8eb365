#include <fcntl.h>
#include <string.h>
#include <sys/file.h>
#include <unistd.h>

#include "store/hub.h"
#include "store/mock_hub.h"
#include "store/model_folder.h"
#include "store/scratch.h"

#define REPO "huggingface/hub/models--owner--tiny"
#define SNAPSHOT REPO "/snapshots/" MOCK_COMMIT

typedef struct setup {
    mock_hub *hub;
    recorder seen;
    int weight_bytes;
    char *weight_hash;
} setup;

static int start(void **state) {
    setup *test = *state = g_new0(setup, 1);
    const int status = scratch_enter(NULL);
    copy_folder(TINY_ENCODER, "served");
    g_autofree char *weights = NULL;
    size_t bytes = 0;
    g_file_get_contents("served/model.safetensors", &weights, &bytes, NULL);
    test->weight_bytes = (int)bytes;
    test->weight_hash = g_compute_checksum_for_data(G_CHECKSUM_SHA256, (guchar *)weights, bytes);
    test->hub = mock_hub_start();
    return status;
}

static int stop(void **state) {
    g_autofree setup *test = *state;
    mock_hub_stop(test->hub);
    g_free(test->weight_hash);
    return scratch_leave(NULL);
}

static content_key key_of(const char *name) {
    AUTO(model_folder) stored = NULL;
    content_key key;
    assert_ok(model_folder_open(name, NULL, &stored, &error));
    assert_ok(model_folder_key(stored, &key, &error));
    return key;
}

/* What opens must be the served model, byte for byte. */
static emo_status fetch(setup *test, const char *name, emo_error *error) {
    AUTO(model_folder) stored = NULL;
    TRY(model_folder_open(name, &(progress){record_progress, &test->seen}, &stored, error));
    const content_key got = key_of(stored->path), served = key_of("served");
    assert_string_equal(got.hex, served.hex);
    return EMO_OK;
}

static void a_model_lands_in_the_shared_layout_once(void **state) {
    setup *test = *state;
    assert_ok(fetch(test, "owner/tiny", &error));
    assert_holds(REPO "/refs/main", MOCK_COMMIT);
    assert_holds(REPO "/.no_exist/" MOCK_COMMIT "/added_tokens.json", "");
    g_autofree char *link = g_file_read_link(SNAPSHOT "/model.safetensors", NULL);
    g_autofree char *blob = g_strconcat("../../blobs/", test->weight_hash, NULL);
    assert_string_equal(link, blob);

    test->hub->front.requests = 0;
    assert_ok(fetch(test, "owner/tiny", &error));
    assert_ok(fetch(test, "owner/tiny@" MOCK_COMMIT, &error));
    assert_int_equal(test->hub->front.requests, 0);
    assert_int_equal(test->hub->storage.requests, 1);
    assert_string_equal(test->seen.notes, "");
}

static void the_variables_choose_the_cache(void **state) {
    setup *test = *state;
    g_setenv("HF_HOME", "home", TRUE);
    assert_ok(fetch(test, "owner/tiny", &error));
    assert_true(file_exists("home/hub/models--owner--tiny/refs/main"));
    g_setenv("HF_HUB_CACHE", "cache", TRUE);
    g_setenv("HF_HUB_OFFLINE", "True", TRUE);
    test->hub->front.requests = 0;
    assert_fails(fetch(test, "owner/tiny", &error), EMO_BAD_INPUT, "HF_HUB_OFFLINE is set");
    assert_int_equal(test->hub->front.requests, 0);
    g_setenv("HF_HUB_OFFLINE", "0", TRUE);
    assert_ok(fetch(test, "owner/tiny", &error));
    assert_true(file_exists("cache/models--owner--tiny/refs/main"));
}

static void the_token_goes_to_the_hub_alone(void **state) {
    setup *test = *state;
    test->hub->needs_token = true;
    assert_fails(fetch(test, "owner/tiny", &error), EMO_BAD_INPUT, "set HF_TOKEN");
    put_text("huggingface/token", "secret\n");
    assert_ok(fetch(test, "owner/tiny", &error));
    put_text("huggingface/token", "stale");
    g_setenv("HF_TOKEN", "secret", TRUE);
    assert_ok(fetch(test, "renamed/tiny", &error));
    assert_int_equal(test->hub->storage.requests, 2);
    assert_int_equal(test->hub->storage.with_token, 0);
    g_setenv("HF_TOKEN", "two\nlines", TRUE);
    assert_fails(fetch(test, "owner/other", &error), EMO_BAD_INPUT, "control character");
}

static void a_mirrors_password_stays_out_of_messages(void **state) {
    setup *test = *state;
    g_autofree char *host = g_strdup_printf("127.0.0.1:%d", test->hub->front.port);
    g_autofree char *endpoint = g_strconcat("http://me:secret@", host, NULL);
    g_autofree char *shown = g_strconcat("http://", host, NULL);
    g_setenv("HF_ENDPOINT", endpoint, TRUE);
    test->hub->commit = "no commit";
    assert_fails(fetch(test, "owner/tiny", &error), EMO_FAILED, shown);
    test->hub->commit = MOCK_COMMIT;
    test->hub->corrupted = 2;
    assert_fails(fetch(test, "owner/tiny", &error), EMO_FAILED, shown);
}

static void short_names_find_their_owners(void **state) {
    setup *test = *state;
    static const char *const NAMES[][2] = {{"roberta-tiny", "FacebookAI/roberta-tiny"},
                                           {"all-tiny", "sentence-transformers/all-tiny"},
                                           {"tiny", "tiny"}};
    for (size_t i = 0; i < COUNT_OF(NAMES); i++) {
        test->hub->model = NAMES[i][1];
        assert_ok(fetch(test, NAMES[i][0], &error));
        test->hub->front.requests = 0;
        assert_ok(fetch(test, NAMES[i][0], &error));
        assert_ok(fetch(test, NAMES[i][1], &error));
        assert_int_equal(test->hub->front.requests, 0);
    }
    const char *paths[] = {"", "./missing", "/missing", "a/b/c", "a/..", "a b", "owner/tiny@../x"};
    for (size_t i = 0; i < COUNT_OF(paths); i++)
        assert_fails(fetch(test, paths[i], &error), EMO_BAD_INPUT, "there is no model folder");
    assert_int_equal(test->hub->front.requests, 0);
}

static void a_flaky_hub_costs_no_byte_twice(void **state) {
    setup *test = *state;
    test->hub->busy = 2;
    test->hub->cut_short = 7;
    assert_ok(fetch(test, "owner/tiny", &error));
    assert_int_equal(test->hub->storage.requests, 8);
    assert_int_equal(test->hub->bytes_sent, test->weight_bytes);
}

static void a_server_without_ranges_starts_over(void **state) {
    setup *test = *state;
    test->hub->ignores_ranges = true;
    test->hub->cut_short = 1;
    assert_ok(fetch(test, "owner/tiny", &error));
}

static void a_full_disk_leaves_a_download_to_resume(void **state) {
    setup *test = *state;
    limit_file_size(100000);
    assert_fails(fetch(test, "owner/tiny", &error), EMO_FAILED, "cannot write");
    assert_false(file_exists(SNAPSHOT "/model.safetensors"));
    limit_file_size(0);
    test->hub->bytes_sent = 0;
    assert_ok(fetch(test, "owner/tiny", &error));
    assert_int_equal(test->hub->bytes_sent, test->weight_bytes - 100000);
}

static void damaged_files_never_land(void **state) {
    setup *test = *state;
    const char *files[] = {SNAPSHOT "/tokenizer.json", SNAPSHOT "/model.safetensors"};
    for (size_t i = 0; i < COUNT_OF(files); i++) {
        test->hub->corrupted = i == 0 ? 2 : 0;
        test->hub->overlong = i == 1 ? 2 : 0;
        assert_fails(fetch(test, "owner/tiny", &error), EMO_FAILED, "arrived damaged");
        assert_false(file_exists(files[i]));
    }
    test->hub->corrupted = 2;
    assert_fails(fetch(test, "owner/tiny", &error), EMO_FAILED, "arrived damaged");
    g_autofree char *partial = g_strconcat(REPO "/blobs/", test->weight_hash, ".incomplete", NULL);
    assert_false(file_exists(partial));
    put_text(partial, "not the start of the weights");
    assert_ok(fetch(test, "owner/tiny", &error));
}

static void progress_shows_and_can_stop_a_download(void **state) {
    setup *test = *state;
    enum { BYTES = 2 << 20 };
    g_autofree char *large = g_malloc0(BYTES);
    put_bytes("served/large.safetensors", large, BYTES);
    AUTO(hub_repo) repo = NULL;
    const progress listener = {record_progress, &test->seen};
    assert_ok(hub_open("owner/tiny", "config.json", &listener, &repo, &error));
    test->seen.stop_at = 0.1;
    test->hub->cut_short = 1;
    assert_fails(hub_fetch(repo, "large.safetensors", &error), EMO_INTERRUPTED, "interrupted");
    assert_false(file_exists(SNAPSHOT "/large.safetensors"));
    test->seen.stop_at = 0;
    assert_ok(hub_fetch(repo, "large.safetensors", &error));
    assert_near(test->seen.done, BYTES, 0);
    assert_near(test->seen.total, BYTES, 0);
}

typedef struct rival {
    int lock;
    const char *blob;
} rival;

/* Plays the program that holds the lock: it finishes once we are heard waiting. */
static bool finish_rival(void *user, const char *stage, G_GNUC_UNUSED double done,
                         G_GNUC_UNUSED double total) {
    const rival *other = user;
    if (strstr(stage, "Another program")) {
        assert_int_equal(link("served/model.safetensors", other->blob), 0);
        close(other->lock);
    }
    return true;
}

static void another_programs_lock_is_honoured(void **state) {
    setup *test = *state;
    g_autofree char *blob = g_strconcat(REPO "/blobs/", test->weight_hash, NULL);
    g_autofree char *path = g_strconcat("huggingface/hub/.locks/models--owner--tiny/",
                                        test->weight_hash, ".lock", NULL);
    put_text(path, "");
    rival other = {open(path, O_RDWR), blob};
    assert_int_equal(flock(other.lock, LOCK_EX), 0);
    AUTO(model_folder) stored = NULL;
    assert_ok(model_folder_open("owner/tiny", &(progress){finish_rival, &other}, &stored, &error));
    assert_int_equal(test->hub->storage.requests, 0);
}

static void a_cached_model_opens_while_the_hub_is_down(void **state) {
    setup *test = *state;
    assert_ok(fetch(test, "owner/tiny", &error));
    take_away(REPO "/.no_exist");
    test->hub->busy = 100;
    assert_ok(fetch(test, "owner/tiny", &error));
    assert_int_equal(test->hub->busy, 99);
    assert_non_null(strstr(test->seen.notes, "only the cached files"));
}

static void a_sentence_encoder_is_not_guessed_at(void **state) {
    setup *test = *state;
    test->hub->model = "sentence-transformers/tiny";
    assert_ok(fetch(test, "tiny", &error));
    take_away("huggingface/hub/models--sentence-transformers--tiny/snapshots/" MOCK_COMMIT
              "/modules.json");
    g_setenv("HF_HUB_OFFLINE", "1", TRUE);
    AUTO(model_folder) stored = NULL;
    sentence_recipe recipe = {0};
    assert_ok(model_folder_open("tiny", NULL, &stored, &error));
    assert_fails(model_folder_sentence_recipe(stored, &recipe, &error), EMO_BAD_INPUT,
                 "cached without its modules.json");
    g_free(recipe.prompt);
    g_unsetenv("HF_HUB_OFFLINE");
    assert_ok(fetch(test, "tiny", &error));
}

static void useless_models_and_servers_are_refused_early(void **state) {
    setup *test = *state;
    test->hub->commit = "../elsewhere";
    assert_fails(fetch(test, "owner/tiny", &error), EMO_FAILED, "check HF_ENDPOINT");
    test->hub->commit = MOCK_COMMIT;
    patch_json("served/config.json", "'model_type': 'mpnet'");
    assert_fails(fetch(test, "owner/tiny", &error), EMO_BAD_INPUT, "\"mpnet\" is not supported");
    assert_int_equal(test->hub->storage.requests, 0);
    g_setenv("CURL_CA_BUNDLE", "served/config.json", TRUE);
    assert_fails(fetch(test, "owner/other", &error), EMO_BAD_INPUT, "CURL_CA_BUNDLE names served");
}

#define hub_test(test) cmocka_unit_test_setup_teardown(test, start, stop)

int main(void) {
    const struct CMUnitTest tests[] = {
        hub_test(a_model_lands_in_the_shared_layout_once),
        hub_test(the_variables_choose_the_cache),
        hub_test(the_token_goes_to_the_hub_alone),
        hub_test(a_mirrors_password_stays_out_of_messages),
        hub_test(short_names_find_their_owners),
        hub_test(a_flaky_hub_costs_no_byte_twice),
        hub_test(a_server_without_ranges_starts_over),
        hub_test(a_full_disk_leaves_a_download_to_resume),
        hub_test(damaged_files_never_land),
        hub_test(progress_shows_and_can_stop_a_download),
        hub_test(another_programs_lock_is_honoured),
        hub_test(a_cached_model_opens_while_the_hub_is_down),
        hub_test(a_sentence_encoder_is_not_guessed_at),
        hub_test(useless_models_and_servers_are_refused_early),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
