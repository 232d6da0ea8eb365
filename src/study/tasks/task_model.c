#include "study/tasks/task_model.h"

#include <math.h>
#include <string.h>

#include "model/scores.h"
#include "study/classifiers/answers.h"
#include "study/classifiers/targets.h"

json_t *task_model_json(task_id id, const corpus *data) {
    json_t *about = json_pack("{s:s}", "task", task_at(id)->name);
    if (id != TEXT_TO_EMOTION)
        json_object_set_new(
            about, "appraisals",
            json_pack("{s:o, s:s, s:f, s:f}", "names", label_names_json(&data->appraisals), "type",
                      task_name(data->appraisals.task), "low", (double)data->appraisals.low, "high",
                      (double)data->appraisals.high));
    return about;
}

static emo_status refuse_damaged(const settings *options, emo_error *error) {
    return FAIL(error, EMO_BAD_INPUT,
                "the parts of %s are damaged or do not belong together; copy the whole folder, or "
                "train it again",
                options->model);
}

static emo_status read_appraisals(task_model *self, const settings *options, emo_error *error) {
    json_t *about = json_object_get(self->info.training, "appraisals"), *names;
    const char *type;
    double low, high;
    if (!about)
        return EMO_OK;
    if (json_unpack(about, "{s:o, s:s, s:F, s:F}", "names", &names, "type", &type, "low", &low,
                    "high", &high) != 0 ||
        !isfinite((float)high - (float)low) || (float)low >= (float)high)
        return refuse_damaged(options, error);
    const size_t count = json_array_size(names);
    TRY_ALLOC(self->appraisal_names, count, error);
    for (size_t a = 0; a < count; a++)
        if (!(self->appraisal_names[a] = (char *)json_string_value(json_array_get(names, a))))
            return refuse_damaged(options, error);
    const bool rated = g_str_equal(type, task_name(TASK_RATING));
    self->appraisals = (target_info){
        "appraisal", rated ? TASK_RATING : TASK_MULTI, (int)count, self->appraisal_names, NULL, 1};
    self->scale = (appraisal_scale){(float)low, (float)high};
    return EMO_OK;
}

static emo_status open_second_step(task_model *self, const settings *options,
                                   const progress *listener, emo_error *error) {
    g_autofree char *path = g_build_filename(options->model, SECOND_STEP_FOLDER, NULL);
    if (!file_exists(path))
        return refuse_damaged(options, error);
    TRY(saved_classifier_open(&(settings){.model = path, .device = options->device}, listener,
                              &self->step, error));
    const classifier_info first = self->info, *second = saved_classifier_info(self->step);
    const target_info *appraisals = &first.targets[first.target_count - 1];
    const bool joint = self->task == JOINT;
    if (!json_equal(json_object_get(first.training, "second_step_key"),
                    json_object_get(second->training, "key")) ||
        first.target_count != 1 + joint || second->target_count != 1 ||
        appraisals->count != self->appraisals.count ||
        (joint && first.targets[0].count != second->targets[0].count))
        return refuse_damaged(options, error);
    self->info.target_count = 2;
    self->info.targets[0] = second->targets[0];
    self->info.targets[1] = *appraisals;
    if (joint)
        self->info.targets[0].temperature = 1; /* each part has had its own */
    return EMO_OK;
}

emo_status task_model_open(const settings *options, const progress *listener, task_model **out,
                           emo_error *error) {
    AUTO(task_model) self = NULL;
    TRY_ALLOC(self, 1, error);
    TRY(saved_classifier_open(options, listener, &self->text, error));
    self->info = *saved_classifier_info(self->text);
    self->task = task_find(json_text_or(self->info.training, "task", NULL));
    TRY(read_appraisals(self, options, error));
    if (saved_classifier_features(self->text))
        self->step = TAKE(self->text);
    else if (task_at(self->task)->reads == READS_APPRAISALS)
        TRY(open_second_step(self, options, listener, error));
    if (self->step && (saved_classifier_features(self->step) != self->appraisals.count ||
                       (!self->text && (self->task == JOINT || self->info.target_count != 1))))
        return refuse_damaged(options, error);
    for (int t = 0; t < self->info.target_count; t++)
        self->outputs += self->info.targets[t].count;
    *out = TAKE(self);
    return EMO_OK;
}

void task_model_free(task_model *self) {
    if (!self)
        return;
    saved_classifier_free(self->text);
    saved_classifier_free(self->step);
    free(self->appraisal_names);
    free(self);
}

emo_status task_model_decide(task_model *self, const float *grounds, size_t count, float **logits,
                             emo_error *error) {
    const size_t width = (size_t)self->appraisals.count, stride = (size_t)task_model_grounds(self);
    const target_info *meaning = &saved_classifier_info(self->step)->targets[0];
    AUTO_FREE float *features = NULL;
    TRY_ALLOC(features, count * width, error);
    for (size_t i = 0; i < count; i++)
        for (size_t a = 0; a < width; a++)
            features[i * width + a] = appraisal_feature(self->scale, grounds[i * stride + a]);
    TRY(saved_classifier_run_features(self->step, features, count, logits, error));
    for (size_t i = 0; self->task == JOINT && i < count; i++) {
        float *own = *logits + i * meaning->count;
        logits_to_scores(meaning->task, own, meaning->count, meaning->temperature);
        joint_logits(grounds + i * stride + width, own, meaning->count, own);
    }
    return EMO_OK;
}

/* A pipeline passes on its answers, and a joint model its scores. */
static emo_status find_grounds(const task_model *self, const float *logits, size_t count,
                               float *grounds, emo_error *error) {
    const classifier_info *first = saved_classifier_info(self->text);
    const int last = first->target_count - 1, width = self->appraisals.count;
    const logit_rows appraised = target_logits(first, last, logits, count);
    AUTO_FREE float *unused = NULL;
    TRY_ALLOC(unused, self->outputs, error);
    for (size_t i = 0; i < count; i++, grounds += task_model_grounds(self)) {
        const float *own = appraised.first + i * appraised.stride;
        if (self->task != JOINT) {
            answer_row(&first->targets[last], own, unused, grounds);
            continue;
        }
        answer_row(&first->targets[last], own, grounds, unused);
        answer_row(&first->targets[0], logits + i * appraised.stride, grounds + width, unused);
    }
    return EMO_OK;
}

emo_status task_model_run(task_model *self, embed_request request, const progress *listener,
                          float **logits, float **grounds, size_t *cut, emo_error *error) {
    if (!self->step)
        return saved_classifier_run(self->text, request, listener, logits, cut, error);
    AUTO_FREE float *first = NULL, *found = NULL, *second = NULL;
    TRY(saved_classifier_run(self->text, request, listener, &first, cut, error));
    TRY_ALLOC(found, request.count * task_model_grounds(self), error);
    TRY(find_grounds(self, first, request.count, found, error));
    TRY(task_model_decide(self, found, request.count, &second, error));

    const classifier_info *info = saved_classifier_info(self->text);
    const logit_rows appraised = target_logits(info, info->target_count - 1, first, request.count);
    const size_t labels = (size_t)self->info.targets[0].count;
    TRY_ALLOC(*logits, request.count * self->outputs, error);
    for (size_t i = 0; i < request.count; i++) {
        float *row = *logits + i * self->outputs;
        memcpy(row, second + i * labels, labels * sizeof *row);
        memcpy(row + labels, appraised.first + i * appraised.stride,
               self->appraisals.count * sizeof *row);
    }
    if (grounds)
        *grounds = TAKE(found);
    return EMO_OK;
}

emo_status task_model_read_grounds(const task_model *self, const corpus *data, float **grounds,
                                   emo_error *error) {
    if (!data->appraisals.count)
        return FAIL(error, EMO_BAD_INPUT,
                    "the model reads appraisals and not texts, so %s needs these columns: %s",
                    data->path,
                    json_text_or(json_object_get(self->info.training, "columns"), "appraisal", ""));
    TRY_ALLOC(*grounds, data->rows * self->appraisals.count, error);
    return labels_align(data, &data->appraisals, &self->appraisals, "the model", *grounds, error);
}

emo_status task_model_parse_grounds(const task_model *self, const char *line, size_t number,
                                    float *grounds, emo_error *error) {
    static const char SEPARATORS[] = ", \t";
    const char *at = line;
    int found = 0;
    for (char *end; found < self->appraisals.count; found++, at = end + strspn(end, SEPARATORS)) {
        grounds[found] = (float)g_ascii_strtod(at, &end);
        if (end == at || !isfinite(grounds[found]))
            break;
        if (self->appraisals.task != TASK_RATING && (grounds[found] < 0 || grounds[found] > 1))
            return FAIL(error, EMO_BAD_INPUT,
                        "line %zu: %s is %.*s, but the model learnt it as no or yes; give a number "
                        "from 0 to 1",
                        number, self->appraisals.labels[found], (int)MIN(end - at, 40), at);
    }
    if (found == self->appraisals.count && !*at)
        return EMO_OK;
    return FAIL(error, EMO_BAD_INPUT,
                "line %zu: the model reads appraisals and not texts, so each line must be %d "
                "numbers: %s",
                number, self->appraisals.count,
                json_text_or(json_object_get(self->info.training, "columns"), "appraisal", ""));
}
