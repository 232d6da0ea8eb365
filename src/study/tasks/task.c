#include "study/tasks/task.h"

#include <math.h>

#include "compute/device.h"
#include "corpus/suggest.h"

// clang-format off
static const task_spec TASKS[TASK_END] = {
    [TEXT_TO_EMOTION] = {"emotion", "text to emotion", READS_TEXTS,
        .hofmann_epochs = 15, .hofmann_f1 = 60},
    [TEXT_TO_APPRAISAL] = {"appraisal", "text to appraisal", READS_TEXTS,
        .hofmann_epochs = 20, .hofmann_f1 = 75},
    [PIPELINE] = {"pipeline", "text to appraisal to emotion", READS_APPRAISALS, TEXT_TO_APPRAISAL,
        .hofmann_epochs = 10, .hofmann_f1 = 48},
    [PIPELINE_PREDICTED] = {"pipeline-predicted", "a pipeline trained on its predictions",
        READS_APPRAISALS, TEXT_TO_APPRAISAL, .hofmann_epochs = 10},
    [APPRAISAL_TO_EMOTION] = {"from-appraisal", "gold appraisal to emotion", READS_APPRAISALS,
        .hofmann_epochs = 20, .hofmann_f1 = 66},
    [MULTITASK] = {"multitask", "text to both, side by side", READS_TEXTS,
        .hofmann_epochs = 25, .hofmann_f1 = 59},
    [JOINT] = {"joint", "text and its appraisal to emotion", READS_APPRAISALS, MULTITASK,
        .needs_classes = true, .hofmann_epochs = 20},
    [ENSEMBLE] = {"ensemble", "the mean of two text-only models", READS_TEXTS, TEXT_TO_EMOTION,
        .needs_classes = true, .only_crossval = true, .hofmann_epochs = 15},
    [ORACLE] = {"oracle", "the better of emotion and pipeline", READS_NOTHING, TEXT_TO_EMOTION,
        PIPELINE, .only_crossval = true, .hofmann_f1 = 70},
    [ENSEMBLE_ORACLE] = {"ensemble-oracle", "the better of two text-only models", READS_NOTHING,
        TEXT_TO_EMOTION, ENSEMBLE, .needs_classes = true, .only_crossval = true},
};
// clang-format on

static const char HOFMANN_TASKS[] = "emotion,appraisal,pipeline,from-appraisal,multitask,oracle";
static const float HOFMANN_EMOTION_WEIGHT = 0.5F; /* in the multi-task loss */

const task_spec *task_at(task_id id) {
    return &TASKS[id];
}

task_id task_find(const char *name) {
    for (task_id id = NO_TASK + 1; id < TASK_END; id++)
        if (g_strcmp0(name, TASKS[id].name) == 0)
            return id;
    return NO_TASK;
}

static bool uses_appraisals(task_id id) {
    return TASKS[id].reads == READS_APPRAISALS || id == TEXT_TO_APPRAISAL || id == MULTITASK ||
           id == ORACLE;
}

/* A known corpus brings its appraisals unasked, which is no reason to learn them. */
static const char *usual_tasks(const settings *options, const corpus *data, bool saving) {
    if (!data->labels.count)
        return "appraisal";
    if (follows_hofmann(options) && !saving && data->appraisals.count)
        return HOFMANN_TASKS;
    return options->reading.appraisal ? "multitask" : "emotion";
}

static emo_status check_task(task_id id, const corpus *data, bool saving, emo_error *error) {
    const task_spec *spec = &TASKS[id];
    if (saving && spec->only_crossval)
        return FAIL(error, EMO_BAD_INPUT,
                    "--task %s is a yardstick and not a model; ask crossval for it", spec->name);
    if (uses_appraisals(id) && !data->appraisals.count)
        return FAIL(error, EMO_BAD_INPUT,
                    "--task %s needs appraisals; name their columns in %s with --appraisal",
                    spec->name, data->path);
    if (id != TEXT_TO_APPRAISAL && !data->labels.count)
        return FAIL(error, EMO_BAD_INPUT,
                    "--task %s needs labels; name their column in %s with --label", spec->name,
                    data->path);
    if (spec->needs_classes && data->labels.task != TASK_SINGLE)
        return FAIL(error, EMO_BAD_INPUT,
                    "--task %s needs one label for each row, and those of %s are of the type "
                    "\"%s\"; take multitask or pipeline",
                    spec->name, data->path, task_name(data->labels.task));
    return EMO_OK;
}

static void ask(task_list *list, task_id id) {
    if (!list->needed[id])
        list->asked[list->count++] = id;
    list->needed[id] = true;
}

static emo_status ask_by_name(task_list *list, const char *name, const corpus *data, bool saving,
                              emo_error *error) {
    const char *names[TASK_END] = {"all"};
    const bool all = g_str_equal(name, names[0]);
    for (task_id id = NO_TASK + 1; id < TASK_END; id++) {
        names[id] = TASKS[id].name;
        if (all && check_task(id, data, saving, NULL) == EMO_OK)
            ask(list, id);
    }
    if (all)
        return EMO_OK;
    if (task_find(name) == NO_TASK) {
        g_autofree char *advice = suggest(name, names, TASK_END);
        return FAIL(error, EMO_BAD_INPUT, "--task cannot be \"%s\"; %s", name, advice);
    }
    ask(list, task_find(name));
    return check_task(task_find(name), data, saving, error);
}

emo_status tasks_choose(const settings *options, const corpus *data, bool saving, task_list *out,
                        emo_error *error) {
    *out = (task_list){0};
    g_auto(GStrv) names =
        g_strsplit(options->task ? options->task : usual_tasks(options, data, saving), ",", -1);
    for (char **name = names; *name; name++)
        TRY(ask_by_name(out, g_strstrip(*name), data, saving, error));
    for (task_id id = TASK_END - 1; id > NO_TASK; id--) {
        if (!out->needed[id])
            continue;
        out->needed[TASKS[id].input] = out->needed[TASKS[id].rival] = true;
        out->reads_texts |= TASKS[id].reads == READS_TEXTS;
        out->uses_appraisals |= uses_appraisals(id);
    }
    out->needed[NO_TASK] = false;
    return EMO_OK;
}

/* With no texts to read, no encoder is fetched, and the training options are for the one model. */
static emo_status open_without_texts(const settings *options, const corpus *data,
                                     const progress *listener, classifier **out, emo_error *error) {
    AUTO(classifier) self = NULL;
    TRY_ALLOC(self, 1, error);
    TRY(device_open(options->device, options->precision, listener, &self->device, error));
    self->hofmann = follows_hofmann(options);
    if (g_strcmp0(options->classifier, "linear") == 0)
        self->kind = CLASSIFIER_LINEAR;
    *self = classifier_for_features(self, (int)data->appraisals.count);
    self->description = g_strdup(self->description);
    classifier_take_overrides(self, options);
    *out = TAKE(self);
    return EMO_OK;
}

emo_status tasks_open(const task_list *tasks, const settings *options, classifier_kind usual,
                      const corpus *data, const progress *listener, classifier **out,
                      emo_error *error) {
    return tasks->reads_texts ? classifier_open(options, usual, NULL, listener, out, error)
                              : open_without_texts(options, data, listener, out, error);
}

/* Each dimension weighs the largest count over its own. */
static emo_status weigh_dimensions(task_setup *self, const corpus *data, emo_error *error) {
    target *goal = &self->material.goal;
    TRY_ALLOC(self->class_weights, goal->labels, error);
    float *weights = self->class_weights, largest = 0;
    for (size_t at = 0; at < data->rows * goal->labels; at++)
        largest = fmaxf(largest, weights[at % goal->labels] += goal->values[at]);
    for (int label = 0; label < goal->labels; label++)
        weights[label] = largest / fmaxf(1, weights[label]);
    goal->class_weights = weights;
    return EMO_OK;
}

emo_status task_setup_init(task_setup *self, task_id id, const task_basis *basis,
                           emo_error *error) {
    const fit_job *job = basis->job;
    const int last = basis->info->target_count - 1, first = id == TEXT_TO_APPRAISAL ? last : 0;
    *self = (task_setup){.model = *basis->chosen,
                         .info = {.target_count = 1, .targets = {basis->info->targets[first]}},
                         .material = {.model = &self->model,
                                      .rows = job->rows,
                                      .goal = job->data.targets[first],
                                      .calibrate = true}};
    fit_material *material = &self->material;
    if (TASKS[id].reads == READS_TEXTS) {
        material->inputs = basis->inputs;
        material->input_of = job->data.input_of;
        material->topics = job->data.topics;
        material->topic_count = job->topics;
        material->lambda = job->lambda;
        material->ramp_lambda = job->ramp_lambda;
        material->fix = job->fix;
    } else if (basis->chosen->kind != CLASSIFIER_FEATURES) {
        self->model = classifier_for_features(basis->chosen, basis->info->targets[last].count);
    }
    if (id == MULTITASK) {
        self->info = *basis->info;
        material->second_goal = job->data.targets[last];
        /* Their loss is a mean, and the gradients of n appraisals average out to 1 / √n of one. */
        material->second_goal.weight = sqrtf((float)material->second_goal.labels);
    }
    if (self->model.recipe.choice != KEEP_LAST) /* not one of the paper's models */
        return EMO_OK;
    self->model = classifier_with_epochs(&self->model, TASKS[id].hofmann_epochs);
    if (id == MULTITASK) {
        material->goal.weight = HOFMANN_EMOTION_WEIGHT;
        material->second_goal.weight = 1;
        /* In this model alone, the authors' dropout comes before the dense layer. */
        head_config *head = &self->model.config.head;
        head->input_dropout = head->hidden[0].dropout;
        head->hidden[0].dropout = 0;
    }
    if (id == TEXT_TO_APPRAISAL && material->goal.kind == TASK_MULTI)
        TRY(weigh_dimensions(self, basis->data, error));
    return EMO_OK;
}

void task_setup_clear(task_setup *self) {
    free(self->class_weights);
}
