#include "store/classifier_info.h"

#include <math.h>

enum { MAX_OUTPUTS = 1 << 16, MAX_HIDDEN_WIDTH = 1 << 16 };

static const char *const PROBLEM_TYPES[] = {[TASK_SINGLE] = "single_label_classification",
                                            [TASK_MULTI] = "multi_label_classification",
                                            [TASK_RATING] = "regression",
                                            NULL};
static const char *const ACTIVATIONS[] = {[ACTIVATION_NONE] = "none",
                                          [ACTIVATION_GELU] = "gelu",
                                          [ACTIVATION_RELU] = "relu",
                                          [ACTIVATION_TANH] = "tanh",
                                          NULL};

const char *activation_name(activation kind) {
    return ACTIVATIONS[kind];
}

static emo_status find_name(const char *const *names, const char *what, const char *name, int *out,
                            emo_error *error) {
    for (*out = 0; names[*out]; ++*out)
        if (g_str_equal(names[*out], name))
            return EMO_OK;
    return FAIL(error, EMO_BAD_INPUT, "the %s \"%s\" is not supported", what, name);
}

static void *keep(GPtrArray *owned, void *memory) {
    g_ptr_array_add(owned, memory);
    return memory;
}

emo_status classifier_info_read_hub(const json_t *config, int outputs, GPtrArray *owned,
                                    classifier_info *out, emo_error *error) {
    if (outputs < 1 || outputs > MAX_OUTPUTS)
        return FAIL(error, EMO_BAD_INPUT, "the head has %d outputs; from 1 to %d are supported",
                    outputs, MAX_OUTPUTS);
    const json_t *names = json_object_get(config, "id2label");
    if (json_is_object(names) && json_object_size(names) != (size_t)outputs)
        return FAIL(error, EMO_BAD_INPUT, "id2label has %zu labels, but the head has %d outputs",
                    json_object_size(names), outputs);
    char **labels = keep(owned, g_new(char *, outputs));
    for (int i = 0; i < outputs; i++) {
        g_autofree char *id = g_strdup_printf("%d", i);
        const char *name = json_text_or(names, id, NULL);
        labels[i] = keep(owned, name ? g_strdup(name) : g_strconcat("LABEL_", id, NULL));
    }
    const char *usual = PROBLEM_TYPES[outputs == 1 ? TASK_RATING : TASK_SINGLE];
    int task = 0;
    TRY(find_name(PROBLEM_TYPES, "problem_type", json_text_or(config, "problem_type", usual), &task,
                  error));
    /* A softmax over one logit says nothing; transformers' pipeline takes its sigmoid. */
    if (task == TASK_SINGLE && outputs == 1)
        task = TASK_MULTI;
    out->target_count = 1;
    out->targets[0] = (target_info){"label", (task_kind)task, outputs, labels, NULL, 1};
    return EMO_OK;
}

void classifier_info_write_hub(const classifier_info *classifier, json_t *config) {
    json_t *id2label = json_object(), *label2id = json_object();
    int id = 0;
    for (int t = 0; t < classifier->target_count; t++)
        for (int i = 0; i < classifier->targets[t].count; i++, id++) {
            g_autofree char *number = g_strdup_printf("%d", id);
            json_object_set_new(id2label, number, json_string(classifier->targets[t].labels[i]));
            json_object_set_new(label2id, classifier->targets[t].labels[i], json_integer(id));
        }
    json_object_set_new(config, "id2label", id2label);
    json_object_set_new(config, "label2id", label2id);
    json_object_del(config, "num_labels");
    json_object_del(config, "_num_labels");
    json_object_del(config, "problem_type");
    if (classifier->target_count == 1)
        json_object_set_new(config, "problem_type",
                            json_string(PROBLEM_TYPES[classifier->targets[0].task]));
}

static emo_status read_thresholds(const json_t *list, GPtrArray *owned, target_info *goal,
                                  emo_error *error) {
    if (!list)
        return EMO_OK;
    float *thresholds = keep(owned, g_new(float, goal->count));
    goal->thresholds = thresholds;
    for (int i = 0; i < goal->count; i++) {
        if (json_array_size(list) != (size_t)goal->count ||
            !json_is_number(json_array_get(list, (size_t)i)))
            return FAIL(error, EMO_BAD_INPUT, "thresholds must hold one number for each label");
        thresholds[i] = (float)json_number_value(json_array_get(list, (size_t)i));
    }
    return EMO_OK;
}

static emo_status read_target(json_t *entry, GPtrArray *owned, target_info *goal,
                              emo_error *error) {
    const char *problem = NULL;
    json_t *names = NULL, *thresholds = NULL;
    double temperature = 1;
    json_error_t failure;
    if (json_unpack_ex(entry, &failure, 0, "{ss ss so sF s?o}", "name", &goal->name, "problem_type",
                       &problem, "labels", &names, "temperature", &temperature, "thresholds",
                       &thresholds) != 0)
        return FAIL(error, EMO_BAD_INPUT, "a target is damaged: %s", failure.text);
    int task = 0;
    TRY(find_name(PROBLEM_TYPES, "problem_type", problem, &task, error));
    goal->task = (task_kind)task;
    goal->temperature = (float)temperature;
    if (!(goal->temperature > 0 && isfinite(goal->temperature)))
        return FAIL(error, EMO_BAD_INPUT, "the temperature must be above 0");
    if (json_array_size(names) < 1 || json_array_size(names) > MAX_OUTPUTS)
        return FAIL(error, EMO_BAD_INPUT, "a target must have from 1 to %d labels", MAX_OUTPUTS);
    goal->count = (int)json_array_size(names);
    char **labels = keep(owned, g_new(char *, goal->count));
    goal->labels = labels;
    for (int i = 0; i < goal->count; i++)
        if (!(labels[i] = (char *)json_string_value(json_array_get(names, (size_t)i))))
            return FAIL(error, EMO_BAD_INPUT, "label %d is not a string", i + 1);
    return read_thresholds(thresholds, owned, goal, error);
}

static emo_status read_hidden(const json_t *layers, head_config *head, emo_error *error) {
    if (!json_is_array(layers) || json_array_size(layers) > MAX_HIDDEN_LAYERS)
        return FAIL(error, EMO_BAD_INPUT, "hidden_layers must list at most %d layers",
                    MAX_HIDDEN_LAYERS);
    head->hidden_count = (int)json_array_size(layers);
    for (int i = 0; i < head->hidden_count; i++) {
        json_t *layer = json_array_get(layers, (size_t)i);
        const json_int_t width = json_integer_value(json_object_get(layer, "width"));
        if (width < 1 || width > MAX_HIDDEN_WIDTH)
            return FAIL(error, EMO_BAD_INPUT, "a hidden layer's width must be from 1 to %d",
                        MAX_HIDDEN_WIDTH);
        int kind = 0;
        TRY(find_name(ACTIVATIONS, "activation", json_text_or(layer, "activation", ""), &kind,
                      error));
        head->hidden[i] = (hidden_layer){.width = (int)width, .activation = (activation)kind};
    }
    return EMO_OK;
}

emo_status classifier_info_read(json_t *manifest, GPtrArray *owned, classifier_info *out,
                                head_config *head, emo_error *error) {
    const json_t *targets = json_object_get(manifest, "targets");
    if (json_array_size(targets) < 1 || json_array_size(targets) > MAX_TARGETS)
        return FAIL(error, EMO_BAD_INPUT, "it must list from 1 to %d targets", MAX_TARGETS);
    const json_int_t max_length = json_integer_value(json_object_get(manifest, "max_length"));
    *out = (classifier_info){.target_count = (int)json_array_size(targets),
                             .max_length = (int)CLAMP(max_length, 0, INT_MAX),
                             .training = json_object_get(manifest, "training")};
    *head = (head_config){0};
    for (int t = 0; t < out->target_count; t++) {
        TRY(read_target(json_array_get(targets, (size_t)t), owned, &out->targets[t], error));
        head->outputs += out->targets[t].count;
    }
    return read_hidden(json_object_get(manifest, "hidden_layers"), head, error);
}

/* NULL if a number is not finite. */
static json_t *target_json(const target_info *goal) {
    json_t *labels = json_array(), *thresholds = goal->thresholds ? json_array() : NULL;
    bool whole = true;
    for (int i = 0; i < goal->count; i++) {
        whole &= json_array_append_new(labels, json_string(goal->labels[i])) == 0;
        if (thresholds)
            whole &= json_array_append_new(thresholds, json_real(goal->thresholds[i])) == 0;
    }
    json_auto_t *entry =
        json_pack("{ss ss so so* sf}", "name", goal->name ? goal->name : "label", "problem_type",
                  PROBLEM_TYPES[goal->task], "labels", labels, "thresholds", thresholds,
                  "temperature", (double)goal->temperature);
    return whole && goal->temperature > 0 ? json_incref(entry) : NULL;
}

emo_status classifier_info_write(const classifier_info *classifier, const head_config *head,
                                 json_t *manifest, emo_error *error) {
    json_t *targets = json_array(), *layers = json_array();
    json_object_set_new(manifest, "max_length", json_integer(classifier->max_length));
    json_object_set_new(manifest, "hidden_layers", layers);
    json_object_set_new(manifest, "targets", targets);
    if (classifier->training)
        json_object_set(manifest, "training", classifier->training);
    for (int i = 0; i < head->hidden_count; i++)
        json_array_append_new(layers,
                              json_pack("{si ss}", "width", head->hidden[i].width, "activation",
                                        ACTIVATIONS[head->hidden[i].activation]));
    for (int t = 0; t < classifier->target_count; t++)
        if (json_array_append_new(targets, target_json(&classifier->targets[t])) != 0)
            return FAIL(error, EMO_FAILED,
                        "cannot store the model: a label, threshold or temperature is not valid");
    return EMO_OK;
}
