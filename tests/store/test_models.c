#include <math.h>
#include <string.h>

#include "store/model_folder.h"
#include "store/scratch.h"

enum { OUTPUTS = 3, TEXTS = 2, WIDTH = 32 };

static const classifier_info CLASSIFIER = {
    .target_count = 1,
    .targets = {{"label", TASK_MULTI, OUTPUTS, (char *const[]){"joy", "fear", "Trauer é"},
                 (const float[]){0.3F, 0.5F, 0.123456F}, 1.7F}},
    .max_length = 20};

static emo_status try_open(const char *name, emo_error *error) {
    AUTO(model_folder) stored = NULL;
    TRY(model_folder_open(name, NULL, &stored, error));
    sentence_recipe recipe = {0};
    const emo_status status = model_folder_sentence_recipe(stored, &recipe, error);
    g_free(recipe.prompt);
    return status;
}

static void unsupported_models_are_refused_by_name(G_GNUC_UNUSED void **state) {
    static const char *const CASES[][3] = {
        {"m/config.json", "'model_type': 'gpt2'", "\"gpt2\" is not supported"},
        {"m/config.json", "'hidden_act': 'gelu_new'", "\"gelu_new\" is not supported"},
        {"m/config.json", "'position_embedding_type': 'relative_key'", "\"relative_key\""},
        {"m/config.json", "'is_decoder': true", "is_decoder"},
        {"m/config.json", "'num_attention_heads': 5", "not a multiple of num_attention_heads"},
        {"m/config.json", "'hidden_size': -1", "m/config.json: hidden_size is -1"},
        {"m/config.json", "'hidden_dropout_prob': 1", "hidden_dropout_prob must be"},
        {"m/config.json", "'vocab_size': 4000000", "configuration needs [4000000, 32]"},
        {"m/config.json", "'num_hidden_layers': 3", "lacks the tensor encoder.layer.2."},
        {"m/1_Pooling/config.json", "'pooling_mode': 'lasttoken'", "\"lasttoken\""},
        {"m/1_Pooling/config.json", "'pooling_mode_cls_token': true", "+ pooling_mode_cls_token"},
    };
    for (size_t i = 0; i < COUNT_OF(CASES); i++) {
        copy_folder(TINY_ENCODER, "m");
        patch_json(CASES[i][0], CASES[i][1]);
        assert_fails(try_open("m", &error), EMO_BAD_INPUT, CASES[i][2]);
    }
    put_text("m/modules.json", "[{\"type\": \"sentence_transformers.models.Transformer\"},"
                               "{\"type\": \"sentence_transformers.models.Dense\"}]");
    assert_fails(try_open("m", &error), EMO_BAD_INPUT, "models.Dense\", is not supported");
    take_away("m/model.safetensors");
    assert_fails(try_open("m", &error), EMO_BAD_INPUT, "has no model.safetensors");
    put_text("m/model.safetensors.index.json", "{\"weight_map\": {\"a\": \"../b\"}}");
    assert_fails(try_open("m", &error), EMO_BAD_INPUT, "names no file of its folder");
    assert_fails(try_open(".", &error), EMO_BAD_INPUT, "holds no model");
    assert_fails(try_open("m/config.json", &error), EMO_BAD_INPUT, "is a file");
}

static const token_list TOKENS = {TEXTS, (size_t[]){0, 4, 7},
                                  (int32_t[]){2, 200, 300, 3, 2, 99, 3}};

static void predict(const model *network, float *logits) {
    float features[TEXTS * WIDTH];
    for (int i = 0; i < TEXTS * WIDTH; i++)
        features[i] = sinf((float)i);
    const model_inputs inputs = {.tokens = network->config.encoder.layers ? &TOKENS : NULL,
                                 .features = features};
    AUTO(predictor) runner = NULL;
    assert_ok(predictor_new(network, false, &runner, &error));
    assert_ok(predictor_run(runner, inputs, NULL, TEXTS, logits, NULL, "", &error));
}

/* Puts a new head on the tiny encoder, or on its embeddings, and saves that as "out". */
static emo_status save_new(stream *queue, const head_config *own_head, bool frozen, float *logits,
                           emo_error *error) {
    AUTO(model_folder) base = NULL;
    TRY(model_folder_open(TINY_ENCODER, NULL, &base, error));
    model_setup setup = {.config.head =
                             own_head ? *own_head : model_folder_standard_head(base, OUTPUTS),
                         .trainable = true};
    AUTO(weight_reader) reader = weight_reader_new(base, &setup.config.head);
    if (frozen) {
        setup.config.features = WIDTH;
    } else {
        setup.config.encoder = base->config.encoder;
        setup.source = weight_reader_source(reader);
        setup.texts = &TOKENS;
    }
    AUTO(model) network = NULL;
    TRY(model_new(queue, &setup, &network, error));
    predict(network, logits);
    AUTO(folder) place = NULL;
    TRY(folder_claim("out", "train", &place, error));
    return model_folder_save(place, base, network, &CLASSIFIER, error);
}

static model_folder *open_and_compare(stream *queue, const float *expected) {
    model_folder *stored = NULL;
    assert_ok(model_folder_open("out", NULL, &stored, &error));
    AUTO(weight_reader) reader = weight_reader_new(stored, NULL);
    const model_setup setup = {.config = stored->config, .source = weight_reader_source(reader)};
    AUTO(model) network = NULL;
    assert_ok(model_new(queue, &setup, &network, &error));
    float logits[TEXTS * OUTPUTS];
    predict(network, logits);
    for (size_t i = 0; i < COUNT_OF(logits); i++)
        assert_near(logits[i], expected[i], 1e-6);
    const target_info *found = &stored->classifier.targets[0];
    assert_int_equal(found->task, TASK_MULTI);
    assert_int_equal(found->count, OUTPUTS);
    assert_string_equal(found->labels[2], "Trauer é");
    return stored;
}

static int open_stream(void **state) {
    device *cpu = NULL;
    stream *queue = NULL;
    if (cpu_device_new(&cpu, NULL) != EMO_OK || cpu->ops->stream_new(cpu, &queue, NULL) != EMO_OK)
        return -1;
    *state = queue;
    return 0;
}

static int close_stream(void **state) {
    stream *queue = *state;
    device *cpu = queue->device;
    stream_free(queue);
    device_free(cpu);
    return 0;
}

static void each_kind_of_model_replaces_the_last_and_comes_back(void **state) {
    stream *queue = *state;
    const head_config deep = {.outputs = OUTPUTS,
                              .hidden_count = 2,
                              .hidden = {{16, ACTIVATION_RELU, 0.5F}, {8, ACTIVATION_GELU, 0}},
                              .topics = 4};
    for (int kind = 0; kind < 3; kind++) {
        const bool frozen = kind == 2;
        float logits[TEXTS * OUTPUTS] = {0};
        assert_ok(save_new(queue, kind ? &deep : NULL, frozen, logits, &error));
        AUTO(model_folder) stored = open_and_compare(queue, logits);
        const target_info *found = &stored->classifier.targets[0];
        assert_memory_equal(found->thresholds, CLASSIFIER.targets[0].thresholds,
                            OUTPUTS * sizeof(float));
        assert_near(found->temperature, 1.7F, 0);
        assert_int_equal(stored->classifier.max_length, 20);
        assert_int_equal(stored->encoder_name != NULL, frozen);
        assert_int_equal(count_entries("out"), frozen ? 3 : 6);
    }
}

static void a_frozen_head_knows_its_encoder(void **state) {
    stream *queue = *state;
    float logits[TEXTS * OUTPUTS] = {0};
    assert_ok(save_new(queue, &(head_config){.outputs = OUTPUTS}, true, logits, &error));
    AUTO(model_folder) frozen = open_and_compare(queue, logits);
    for (int change = 0; change < 3; change++) {
        copy_folder(frozen->encoder_name, "moved");
        if (change == 1)
            flip_byte("moved/model.safetensors", 5000);
        if (change == 2)
            patch_json("moved/sentence_bert_config.json", "'max_seq_length': 10");
        AUTO(model_folder) encoder = NULL;
        content_key key;
        assert_ok(model_folder_open("moved", NULL, &encoder, &error));
        assert_ok(model_folder_key(encoder, &key, &error));
        assert_fails(model_folder_check_encoder(frozen, &key, &error),
                     change ? EMO_BAD_INPUT : EMO_OK, change ? "has other files" : "");
    }
}

static void a_failed_save_keeps_the_earlier_model(void **state) {
    stream *queue = *state;
    float logits[TEXTS * OUTPUTS] = {0}, lost[TEXTS * OUTPUTS];
    assert_ok(save_new(queue, NULL, false, logits, &error));
    limit_file_size(50000);
    assert_fails(save_new(queue, &(head_config){.outputs = OUTPUTS}, false, lost, &error),
                 EMO_FAILED, "cannot write");
    model_folder_free(open_and_compare(queue, logits));
    assert_int_equal(count_entries("out"), 6);
}

static void without_our_file_it_is_a_hub_classifier(void **state) {
    stream *queue = *state;
    float logits[TEXTS * OUTPUTS] = {0};
    assert_ok(save_new(queue, NULL, false, logits, &error));
    static const char *const DAMAGE[][2] = {{"'max_length': 9999", "max_length must be"},
                                            {"'targets': [{}]", "a target is damaged"},
                                            {"'format': 2", "newer emotopic"}};
    for (size_t i = 0; i < COUNT_OF(DAMAGE); i++) {
        patch_json("out/emotopic.json", DAMAGE[i][0]);
        assert_fails(try_open("out", &error), EMO_BAD_INPUT, DAMAGE[i][1]);
    }
    take_away("out/emotopic.json");
    AUTO(model_folder) stored = open_and_compare(queue, logits);
    assert_null(stored->classifier.targets[0].thresholds);
    assert_int_equal(stored->classifier.max_length, 20); /* from the tokenizer's settings */

    patch_json("out/config.json", "'id2label': {'0': 'a'}");
    assert_fails(try_open("out", &error), EMO_BAD_INPUT, "id2label has 1 labels");
    patch_json("out/config.json", "'architectures': ['BertForTokenClassification']");
    AUTO(model_folder) tagger = NULL;
    assert_ok(model_folder_open("out", NULL, &tagger, &error));
    assert_int_equal(tagger->classifier.target_count, 0);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        scratch_test(unsupported_models_are_refused_by_name),
        scratch_test(each_kind_of_model_replaces_the_last_and_comes_back),
        scratch_test(a_frozen_head_knows_its_encoder),
        scratch_test(a_failed_save_keeps_the_earlier_model),
        scratch_test(without_our_file_it_is_a_hub_classifier),
    };
    return cmocka_run_group_tests(tests, open_stream, close_stream);
}
