/* The input is a bundle of files that an earlier run left: a "fit", a "checkpoint", a topic model,
 * a classifier or a result.json. Whatever is accepted is also put to use. */
#include <math.h>

#include "store/checkpoint.h"
#include "store/model_files.h"
#include "store/npy.h"
#include "study/classifiers/seen_texts.h"
#include "study/fits/fit_file.h"
#include "study/manifest.h"
#include "study/map_file.h"
#include "study/topics/topics_edits.h"
#include "study/topics/topics_model.h"
#include "target.h"

#define SUCCEED(call)                                                                              \
    do {                                                                                           \
        emo_error error = {0};                                                                     \
        if ((call) != EMO_OK)                                                                      \
            g_error("%s", error.message);                                                          \
    } while (0)

enum { ROWS = 4, LABELS = 2, FEATURES = 2 };
static const int32_t ROW_IDS[ROWS] = {0, 1, 2, 3};
static const float VALUES[ROWS * LABELS] = {1, 0, 0, 1, 0, 1, 1, 0};

static const classifier ANY_CLASSIFIER = {.kind = CLASSIFIER_FROZEN};
static const fit_material MATERIALS[] = {
    {.model = &ANY_CLASSIFIER, .rows = ROWS, .goal = {TASK_SINGLE, LABELS, VALUES, 1, NULL}},
    {.model = &ANY_CLASSIFIER, .rows = ROWS, .goal = {TASK_RATING, LABELS, VALUES, 1, NULL}}};

static fit small_fit(const fit_material *material) {
    return (fit){.material = material,
                 .rows = {.validation = {.rows = ROW_IDS, .count = 1},
                          .test = {.rows = ROW_IDS + 1, .count = 3}},
                 .key = {"a"}};
}

static emo_status read_fit_of(const fit_material *material, const GString *file, emo_error *error) {
    const fit planned = small_fit(material);
    g_autofree char *path = fit_file_path(".", &planned);
    workspace_write_bytes(path, file->str, file->len);
    AUTO(fit_result) result = NULL;
    TRY(fit_file_load(".", &planned, &result, error));
    float validation[ROWS * LABELS], test[ROWS * LABELS];
    fit_scatter(&planned, result, validation, test);
    for (size_t i = 0; i < fit_value_count(&planned); i++)
        g_assert_true(isfinite(result->answers[i]));
    return EMO_OK;
}

static emo_status read_fit(const GString *file, emo_error *error) {
    return read_fit_of(&MATERIALS[0], file, NULL) == EMO_OK
               ? EMO_OK
               : read_fit_of(&MATERIALS[1], file, error);
}

static void make_fit(const fit_material *material, bundle *files) {
    const fit planned = small_fit(material);
    AUTO(fit_result) result = NULL;
    SUCCEED(fit_result_new(&planned, &result, &error));
    memcpy(result->answers, VALUES, sizeof VALUES);
    SUCCEED(fit_file_save(".", &planned, result, &error));
    g_autofree char *path = fit_file_path(".", &planned);
    g_assert_true(rename(path, "fit") == 0);
    bundle_add_from(files, ".", "fit");
}

/* Resumes from the file at `path`; or, with `stopper`, trains afresh and leaves one there. */
static emo_status train(const char *path, const progress *stopper, emo_error *error) {
    const model_setup setup = {.config = {.features = FEATURES, .head.outputs = LABELS},
                               .trainable = true};
    const train_data data = {.inputs.features = VALUES,
                             .target_count = 1,
                             .targets = {MATERIALS[0].goal},
                             .train_rows = ROW_IDS,
                             .train_count = 3,
                             .validation_rows = ROW_IDS + 3,
                             .validation_count = 1};
    const train_recipe recipe = {.epochs = 3, .batch_size = 2, .learning_rate = 0.01F};
    checkpoint place = {path, {"a"}};
    const train_hooks hooks = {stopper, "Training", checkpoint_save, &place, 1e6};
    AUTO(device) cpu = NULL;
    AUTO(stream) queue = NULL;
    AUTO(model) network = NULL;
    AUTO(trainer) loop = NULL;
    TRY(cpu_device_new(&cpu, error));
    TRY(cpu->ops->stream_new(cpu, &queue, error));
    TRY(model_new(queue, &setup, &network, error));
    TRY(trainer_new(network, &data, &recipe, &loop, error));
    bool resumed = false;
    TRY(checkpoint_resume(&place, loop, NULL, &resumed, error));
    if (!resumed && !stopper)
        return FAIL(error, EMO_BAD_INPUT, "the checkpoint was passed over");
    TRY(trainer_run(loop, &hooks, error));
    const train_report report = trainer_report(loop);
    g_assert_true(report.best_epoch >= 0 && report.best_epoch < report.epochs);
    for (int epoch = 0; epoch < report.epochs; epoch++)
        g_assert_true(*(const unsigned char *)&report.history[epoch].collapsed <= 1);
    return EMO_OK;
}

static bool stop_half_way(void *user, const char *stage, double done, double total) {
    (void)user, (void)stage;
    return 2 * done <= total;
}

static void make_checkpoint(bundle *files) {
    g_assert_true(train("checkpoint", &(progress){stop_half_way, NULL}, NULL) == EMO_INTERRUPTED);
    bundle_add_from(files, ".", "checkpoint");
}

/* Two topics that are plain to see, in the words and in the embeddings. */
static void write_corpus(const char *name, int rows, int first) {
    g_autoptr(GString) table = g_string_new("text,label,topic\n");
    g_autofree char *csv = g_strconcat(name, ".csv", NULL), *npy = g_strconcat(name, ".npy", NULL);
    AUTO(atomic_file) embeddings = NULL;
    SUCCEED(atomic_file_open(npy, FILE_QUICK, &embeddings, &error));
    npy_begin(embeddings, rows, FEATURES);
    for (int row = first; row < first + rows; row++) {
        g_string_append_printf(table, "%s %s %d,%s,%d\n", row % 2 ? "exam mark" : "dog walk",
                               row / 2 % 2 ? "won" : "lost", row, row / 2 % 2 ? "joy" : "fear",
                               row % 2);
        const float angle = (float)(2 * (row % 2)) + 0.002F * (float)row;
        atomic_file_write(embeddings, (float[]){cosf(angle), sinf(angle)}, sizeof(float[FEATURES]));
    }
    SUCCEED(atomic_file_commit(embeddings, &error));
    workspace_write(csv, table->str);
}

static emo_status read_topic_model(const bundle *files, emo_error *error) {
    workspace_remove("out");
    const bool edited = bundle_find(files, TOPIC_EDITS_FILE);
    return RUN_JOB(error, "topics", "data", "few.csv", "embeddings", "few.npy", "output", "out",
                   edited ? "topic-edits" : "topic-model",
                   edited ? "run/" TOPIC_EDITS_FILE : "./run");
}

static void make_topic_model(const char *kind, bundle *files) {
    SUCCEED(RUN_JOB(&error, "topics", "data", "many.csv", "embeddings", "many.npy", "output", kind,
                    "topic-model", kind, "topics", "2"));
    bundle_add_from(files, kind, TOPIC_MODEL_FILE);
    bundle_add_from(files, kind, TOPIC_TENSORS_FILE);
    bundle_add_from(files, kind, TOPIC_EDITS_FILE);
}

static void make_classifier(bundle *files) {
    SUCCEED(RUN_JOB(&error, "train", "data", "many.csv", "classifier", "linear", "device", "cpu",
                    "epochs", "1", "output", "classifier"));
    bundle_add_from(files, "classifier", MANIFEST_FILE);
    bundle_add_from(files, "classifier", WORDS_FILE);
    bundle_add_from(files, "classifier", WEIGHTS_FILE);
    bundle_add_from(files, "classifier", SEEN_TEXTS_FILE);
}

/* Without its indentation, which is most of its bytes. */
static void make_result(bundle *files) {
    const char *encoder = TINY_ENCODER;
    fuzz_true_keys = true; /* they name the fits */
    SUCCEED(RUN_JOB(&error, "audit", "data", "many.csv", "topic", "topic", "classifier", "linear",
                    "topic-encoder", encoder, "no-cache", "true", "device", "cpu", "epochs", "1",
                    "methods", "baseline,mask", "folds", "2", "output", "audit"));
    fuzz_true_keys = false;
    json_auto_t *result = NULL;
    SUCCEED(json_file_load("audit/result.json", &result, &error));
    AUTO_FREE char *text = json_dumps(result, JSON_COMPACT | JSON_REAL_PRECISION(3));
    bundle_add(files, "result.json", text, strlen(text));
    bundle_add_from(files, "audit", RUN_MANIFEST_FILE);
    bundle_add_from(files, "audit", MAP_FILE);
}

/* The export ends where it would draw, since this program does not find the module for that. */
static emo_status read_result(emo_error *error) {
    json_auto_t *manifest = json_load_file("run/" RUN_MANIFEST_FILE, 0, NULL),
                *hash = json_object();
    if (json_is_object(manifest)) {
        TRY(manifest_hash_file(hash, "run/" RUN_RESULT_FILE, error));
        json_object_set(manifest, "result", hash);
        TRY(json_file_save("run/" RUN_MANIFEST_FILE, FILE_QUICK, manifest, error));
        RUN_JOB(NULL, "export", "data", "run");
    }
    return RUN_JOB(error, "table", "data", "run\nrun", "output", "table.csv");
}

static emo_status read_run(const void *input, size_t size, emo_error *error) {
    g_autoptr(bundle) files = bundle_parse(input, size);
    if (bundle_find(files, "fit"))
        return read_fit(bundle_find(files, "fit"), error);
    bundle_unpack(files, "run");
    if (bundle_find(files, "checkpoint"))
        return train("run/checkpoint", NULL, error);
    if (bundle_find(files, "result.json"))
        return read_result(error);
    if (!file_exists("few.csv"))
        write_corpus("few", ROWS, 58);
    if (bundle_find(files, TOPIC_MODEL_FILE))
        return read_topic_model(files, error);
    TRY(RUN_JOB(error, "predict", "model", "./run", "data", "few.csv", "device", "cpu"));
    return RUN_JOB(error, "evaluate", "model", "./run", "data", "few.csv", "device", "cpu");
}

/* Empties `files` into a seed. */
static void add_seed(GPtrArray *seeds, bundle *files) {
    g_ptr_array_add(seeds, bundle_join(files));
    g_ptr_array_set_size(files, 0);
}

static void make_seeds(GPtrArray *seeds) {
    static void (*const MAKERS[])(bundle *) = {make_checkpoint, make_classifier, make_result};
    static const char *const TOPIC_MODELS[] = {"lda", "embedding"};
    g_autoptr(bundle) files = bundle_new();
    write_corpus("many", 60, 0);
    for (size_t i = 0; i < COUNT_OF(MATERIALS); i++) {
        make_fit(&MATERIALS[i], files);
        add_seed(seeds, files);
    }
    for (size_t i = 0; i < COUNT_OF(TOPIC_MODELS); i++) {
        make_topic_model(TOPIC_MODELS[i], files);
        add_seed(seeds, files);
    }
    for (size_t i = 0; i < COUNT_OF(MAKERS); i++) {
        MAKERS[i](files);
        add_seed(seeds, files);
    }
}

const fuzz_target runs_target = {"runs", read_run, make_seeds};
