#include "study/classifiers/classifier_kind.h"

#include <math.h>
#include <string.h>

#include "store/checkpoint.h"
#include "study/classifiers/answers.h"
#include "study/classifiers/classifier_top.h"
#include "study/classifiers/targets.h"

/* The job's targets as the trainer gets them: with class weights, and with ratings standardised, so
 * that one learning rate suits scales of 1 to 5 and of 0 to 100. */
typedef struct prepared_targets {
    train_data data;
    int outputs;
    float *standardized[MAX_TARGETS];
    float *offsets;                   /* the job's, but 0 for ratings */
    float *weights, *means, *spreads; /* [outputs]; a spread is 0 where there is no rating */
} prepared_targets;

static void prepared_targets_free(prepared_targets *self) {
    if (!self)
        return;
    for (int t = 0; t < MAX_TARGETS; t++)
        free(self->standardized[t]);
    free(self->offsets);
    free(self->weights);
    free(self->means);
    free(self->spreads);
    free(self);
}
DEFINE_AUTO(prepared_targets)

static void standardize(const fit_job *job, const target *goal, float *values, float *means,
                        float *spreads) {
    const train_data *data = &job->data;
    for (int label = 0; label < goal->labels; label++) {
        const float *column = goal->values + label;
        double mean = 0;
        double variance = 0;
        for (size_t i = 0; i < data->train_count; i++)
            mean += column[(size_t)data->train_rows[i] * goal->labels];
        mean /= (double)data->train_count;
        for (size_t i = 0; i < data->train_count; i++)
            variance += pow(column[(size_t)data->train_rows[i] * goal->labels] - mean, 2);
        means[label] = (float)mean;
        spreads[label] = variance > 0 ? (float)sqrt(variance / (double)data->train_count) : 1;
        for (size_t row = 0; row < job->rows; row++)
            values[row * goal->labels + label] =
                (column[row * goal->labels] - means[label]) / spreads[label];
    }
}

/* A rating's offset is simply taken off it, before it is standardised. */
static void take_off_offsets(const fit_job *job, int target_index, float *offsets, float *values) {
    const target *goal = &job->data.targets[target_index];
    const size_t outputs = (size_t)output_count(&job->data), labels = (size_t)goal->labels;
    const size_t first = (size_t)first_output(&job->data, target_index);
    memcpy(values, goal->values, job->rows * labels * sizeof *values);
    for (size_t at = 0; offsets && at < job->rows * labels; at++) {
        float *offset = &offsets[at / labels * outputs + first + at % labels];
        values[at] -= *offset;
        *offset = 0;
    }
}

static emo_status prepare_targets(const classifier *self, const fit_job *job,
                                  prepared_targets *prepared, emo_error *error) {
    train_data *data = &prepared->data;
    *data = job->data;
    data->topics = job->topics ? data->topics : NULL;
    prepared->outputs = output_count(data);
    TRY_ALLOC(prepared->weights, prepared->outputs, error);
    TRY_ALLOC(prepared->means, prepared->outputs, error);
    TRY_ALLOC(prepared->spreads, prepared->outputs, error);
    if (data->offsets) {
        TRY_ALLOC(prepared->offsets, job->rows * prepared->outputs, error);
        data->offsets =
            memcpy(prepared->offsets, data->offsets, sizeof(float) * job->rows * prepared->outputs);
    }
    for (int t = 0, first = 0; t < data->target_count; first += data->targets[t++].labels) {
        target *goal = &data->targets[t];
        if (goal->kind == TASK_RATING) {
            TRY_ALLOC(prepared->standardized[t], job->rows * goal->labels, error);
            take_off_offsets(job, t, prepared->offsets, prepared->standardized[t]);
            goal->values = prepared->standardized[t];
            standardize(job, goal, prepared->standardized[t], prepared->means + first,
                        prepared->spreads + first);
        } else if (self->balance_classes) {
            balanced_class_weights(goal, data->train_rows, data->train_count,
                                   prepared->weights + first);
            goal->class_weights = prepared->weights + first;
        }
    }
    return EMO_OK;
}

/* Folds the standardisation into the output layer, so that the model itself gives ratings. */
static emo_status restore_rating_scale(model *network, const prepared_targets *prepared,
                                       emo_error *error) {
    AUTO(dense_layer) layer = NULL;
    TRY(dense_layer_read(network, MODULE_OUTPUT, &layer, error));
    for (int row = 0; row < prepared->outputs; row++) {
        if (prepared->spreads[row] == 0)
            continue;
        for (int column = 0; column < layer->inputs; column++)
            layer->weight[(size_t)row * layer->inputs + column] *= prepared->spreads[row];
        layer->bias[row] = layer->bias[row] * prepared->spreads[row] + prepared->means[row];
    }
    return dense_layer_write(network, MODULE_OUTPUT, layer, error);
}

/* Adds what the rows hold and not their numbers, which change with the order of the file. */
static void add_rows(key_builder *key, const fit_job *job, const int32_t *rows, size_t count) {
    const train_data *data = &job->data;
    key_add_integer(key, (int64_t)count);
    for (size_t i = 0; i < count; i++) {
        key_add_integer(key, input_of_row(data, rows[i]));
        key_add_integer(key, job->topics ? data->topics[rows[i]] : -1);
        key_add_integer(key, job->fix.train ? job->fix.topics[rows[i]] : -1);
        for (const target *goal = data->targets; goal < data->targets + data->target_count; goal++)
            key_add_array(key, goal->values + (size_t)rows[i] * goal->labels, goal->labels,
                          sizeof(float));
    }
}

void key_add_fix(key_builder *key, const fit_fix *fix) {
    key_add_text(key, fix->train ? fix->name : "");
    key_add_integer(key, fix->topic_count);
    key_add_real(key, fix->strength);
}

content_key fitted_key(const classifier *self, const fit_job *job) {
    const train_data *data = &job->data;
    key_builder key = key_begin("training run 1");
    key_add_text(&key, EMO_VERSION);
    key_add_classifier(&key, self, job->inputs);
    for (const target *goal = data->targets; goal < data->targets + data->target_count; goal++) {
        key_add_integer(&key, goal->kind);
        key_add_real(&key, goal->weight);
        key_add_array(&key, goal->class_weights, goal->class_weights ? goal->labels : 0,
                      sizeof(float));
    }
    add_rows(&key, job, data->train_rows, data->train_count);
    add_rows(&key, job, data->validation_rows, data->validation_count);
    key_add_integer(&key, job->topics);
    key_add_real(&key, job->topics ? job->lambda : 0);
    key_add_integer(&key, job->topics && job->ramp_lambda);
    key_add_fix(&key, &job->fix);
    key_add_integer(&key, (int64_t)job->seed);
    return key_finish(&key);
}

static emo_status make_model(const classifier *self, int outputs, fitted *fit, emo_error *error) {
    if (!fit->job.queue) {
        TRY(self->device->ops->stream_new(self->device, &fit->own_queue, error));
        fit->job.queue = fit->own_queue;
    }
    model_setup setup = {.config = self->config,
                         .precision = PRECISION_FP32,
                         .source = self->start_from,
                         .seed = fit->job.seed,
                         .trainable = true};
    setup.config.head.outputs = outputs;
    setup.config.head.topics = fit->job.topics;
    fit->inputs = classifier_model_inputs(fit->job.inputs);
    const classifier_ops *kind = classifier_ops_of(self->kind);
    if (kind->start)
        TRY(kind->start(self, fit, &setup, error));
    return model_new(fit->job.queue, &setup, &fit->network, error);
}

static train_recipe recipe_for(const classifier *self, const fit_job *job) {
    train_recipe recipe = self->recipe;
    recipe.epochs = classifier_epochs(self, job->data.train_count);
    if (self->full_decay_rows)
        recipe.weight_decay *=
            fminf(1, (float)self->full_decay_rows / (float)job->data.train_count);
    /* Those losses are means over the labels, which makes each label's gradient smaller. */
    if (job->data.targets[0].kind != TASK_SINGLE)
        recipe.epsilon /= (float)job->data.targets[0].labels;
    recipe.lambda = job->lambda;
    recipe.ramp_lambda = job->ramp_lambda;
    recipe.seed = job->seed;
    return recipe;
}

typedef struct announced_checkpoint {
    checkpoint place;
    const progress *listener;
} announced_checkpoint;

/* It takes seconds, and a user who hears nothing after Ctrl-C presses it again, which kills. */
static emo_status save_with_note(void *context, trainer *loop, emo_error *error) {
    announced_checkpoint *saving = context;
    progress_note(saving->listener, "Saving a checkpoint");
    return checkpoint_save(&saving->place, loop, error);
}

static emo_status run_trainer(const classifier *self, const train_data *data, fitted *fit,
                              emo_error *error) {
    const fit_job *job = &fit->job;
    const train_recipe recipe = recipe_for(self, job);
    AUTO(trainer) loop = NULL;
    TRY(trainer_new(fit->network, data, &recipe, &loop, error));

    announced_checkpoint saving = {{.path = job->checkpoint}, job->listener};
    train_hooks hooks = {.listener = job->listener, .stage = job->stage};
    if (job->checkpoint) {
        saving.place.key = fitted_key(self, job);
        TRY(checkpoint_resume(&saving.place, loop, job->listener, &fit->resumed, error));
        if (fit->resumed)
            progress_note(job->listener, "Resuming from the checkpoint in epoch %d",
                          MIN(trainer_report(loop).epochs + 1, recipe.epochs));
        hooks.checkpoint = save_with_note;
        hooks.context = &saving;
        hooks.checkpoint_seconds = job->checkpoint_seconds;
    }
    TRY(trainer_run(loop, &hooks, error));

    fit->report = trainer_report(loop);
    TRY_ALLOC(fit->history, fit->report.epochs, error);
    memcpy(fit->history, fit->report.history, fit->report.epochs * sizeof *fit->history);
    fit->report.history = fit->history;
    fit->collapsed = fit->history[fit->report.best_epoch].collapsed;
    return EMO_OK;
}

emo_status classifier_train(const classifier *self, const fit_job *job, fitted **out,
                            emo_error *error) {
    AUTO(prepared_targets) prepared = NULL;
    AUTO(fitted) fit = NULL;
    TRY_ALLOC(prepared, 1, error);
    TRY_ALLOC(fit, 1, error);
    fit->job = *job;
    TRY(prepare_targets(self, job, prepared, error));
    TRY(make_model(self, prepared->outputs, fit, error));
    prepared->data.inputs = fit->inputs;
    TRY(run_trainer(self, &prepared->data, fit, error));
    TRY(restore_rating_scale(fit->network, prepared, error));
    *out = TAKE(fit);
    return EMO_OK;
}

emo_status classifier_fit(const classifier *self, const fit_job *job, fitted **out,
                          emo_error *error) {
    if (!job->fix.train)
        return classifier_train(self, job, out, error);
    TRY(job->fix.train(self, job, out, error));
    /* What the fix put in the job is gone by now. */
    (*out)->job.inputs = job->inputs;
    (*out)->job.data = job->data;
    return EMO_OK;
}

void fitted_free(fitted *self) {
    if (!self)
        return;
    predictor_free(self->runner);
    model_free(self->network);
    weight_reader_free(self->weights);
    stream_free(self->own_queue);
    free(self->idf);
    free(self->word_weights);
    free(self->history);
    free(self->thresholds);
    free(self);
}

emo_status fitted_logits(fitted *self, const int32_t *rows, size_t count, float **logits,
                         emo_error *error) {
    const fit_job *job = &self->job;
    AUTO_FREE int32_t *items = NULL;
    AUTO_FREE float *values = NULL;
    TRY_ALLOC(items, count, error);
    TRY_ALLOC(values, count * output_count(&job->data), error);
    for (size_t i = 0; i < count; i++)
        items[i] = input_of_row(&job->data, rows[i]);
    if (!self->runner)
        TRY(predictor_new(self->network, false, &self->runner, error));
    TRY(predictor_run(self->runner, self->inputs, items, count, values, job->listener, "Scoring",
                      error));
    *logits = TAKE(values);
    return EMO_OK;
}

emo_status fitted_calibrate(fitted *self, classifier_info *info, float **logits, emo_error *error) {
    const train_data *data = &self->job.data;
    const size_t rows = data->validation_count;
    TRY(fitted_logits(self, data->validation_rows, rows, logits, error));
    if (!self->thresholds)
        TRY_ALLOC(self->thresholds, output_count(data), error);
    for (int t = 0, first = 0; t < info->target_count; first += info->targets[t++].count) {
        AUTO_FREE float *truth = NULL;
        TRY(rows_gather(data->targets[t].values, data->targets[t].labels, data->validation_rows,
                        rows, &truth, error));
        TRY(calibrate_target(&info->targets[t], target_logits(info, t, *logits, rows), truth,
                             self->thresholds + first, error));
    }
    return EMO_OK;
}

emo_status fitted_save(const classifier *self, const fitted *fit, classifier_info info,
                       const folder *place, emo_error *error) {
    const classifier_ops *kind = classifier_ops_of(self->kind);
    info.max_length = self->max_length;
    return kind->save ? kind->save(self, fit, info, place, error)
                      : model_folder_save(place, self->base, fit->network, &info, error);
}
