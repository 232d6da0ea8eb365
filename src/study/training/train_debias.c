#include "study/training/train_debias.h"

#include "study/fits/runner.h"

static const char AUTOMATIC[] = "auto";

/* The audit's default, for a training run that does without validation rows. */
static const double VALIDATION_SHARE = 0.1;

/* Those of an audit that only compares fixes. */
static settings audit_settings(const settings *options) {
    settings audited = *options;
    audited.held_out = audited.controls = 0;
    if (audited.validation_share == 0)
        audited.validation_share = VALIDATION_SHARE;
    return audited;
}

static bool names_topic_search(const settings *options) {
    return options->topics || options->min_topic_size || options->topic_model ||
           options->topic_edits || options->topic_encoder || options->embeddings ||
           options->assign_outliers || options->stop_words || options->emotion_words;
}

emo_status debias_check_options(const settings *options, emo_error *error) {
    if (!options->debias && names_topic_search(options))
        return FAIL(error, EMO_BAD_INPUT,
                    "train finds topics only to fix their bias: add --debias auto or --debias "
                    "METHOD, or leave out the options of topics");
    if (!options->debias)
        return EMO_OK;
    const settings audited = audit_settings(options);
    if (g_str_equal(options->debias, AUTOMATIC))
        return audit_check_options(&audited, error);
    const method *named;
    TRY(method_find(options, "--debias (which also takes auto)", options->debias, &named, error));
    if (named->is_control)
        return FAIL(error, EMO_BAD_INPUT, "--debias %s is a control and no fix; ask audit for it",
                    named->name);
    return topics_check_options(options, error);
}

static void list_fits(const debias_request *request) {
    char *directory = folder_file(request->place, FITS_FOLDER);
    g_autoptr(GDir) listing = g_dir_open(directory, 0, NULL);
    for (const char *name; listing && (name = g_dir_read_name(listing));)
        if (g_str_has_suffix(name, ".fit"))
            g_ptr_array_add(request->leftovers, g_build_filename(directory, name, NULL));
    g_ptr_array_add(request->leftovers, directory);
}

static json_t *comparison_json(const json_t *result) {
    static const char *const KEPT[] = {"plain", "balanced", "balanced_gain", "against_topic",
                                       "reliance"};
    json_t *methods = json_object(), *part;
    const char *name;
    json_object_foreach(json_object_get(result, "methods"), name, part) {
        json_t *brief = json_object();
        for (size_t i = 0; i < COUNT_OF(KEPT); i++)
            json_object_set(brief, KEPT[i], json_object_get(part, KEPT[i]));
        json_object_set_new(methods, name, brief);
    }
    return json_pack("{sO so}", "recommendation", json_object_get(result, "recommendation"),
                     "methods", methods);
}

/* Takes what an audit of the same data and classifier recommends. */
static emo_status choose_by_audit(const debias_request *request, const progress *listener,
                                  json_t *record, const method **chosen, emo_error *error) {
    const corpus *data = request->rows->data;
    if (!data->labels.count)
        return FAIL(error, EMO_BAD_INPUT,
                    "--debias auto judges fixes by labels, and %s has only appraisals; name a "
                    "method, such as --debias poe",
                    data->path);
    settings audited = audit_settings(request->options);
    audited.classifier = request->chosen->name;
    json_auto_t *result = json_object();
    AUTO(audit_details) details = NULL;
    progress_note(listener, "Comparing fixes, to choose one");
    TRY(audit_corpus(&audited, data, request->place, listener, result, &details, error));
    list_fits(request);
    json_object_set_new(record, "audit", comparison_json(result));
    return method_find(&audited, "--debias",
                       json_string_value(json_object_get(result, "recommended")), chosen, error);
}

/* With the encoder that an audit would take. Rows of a validation file get no topic. */
static emo_status find_topics(const debias_request *request, const progress *listener,
                              debiasing *self, int32_t *row_topics, emo_error *error) {
    const corpus *data = request->rows->data;
    settings options = *request->options;
    if (options.topic_encoder || !request->chosen->embedder)
        options.encoder = options.topic_encoder;
    TRY(topics_of_corpus(&(topic_request){.options = &options, .data = data}, listener,
                         &self->topics, error));
    for (size_t row = 0; row < request->rows->job.rows; row++)
        row_topics[row] = row < data->rows ? self->topics->row_topics[row] : OUTLIER;
    json_object_update_new(self->record, topic_set_origin_json(self->topics));
    json_object_set_new(self->record, "topics", topic_set_json(self->topics));
    return EMO_OK;
}

static emo_status prepare_fix(const debias_request *request, const method *chosen,
                              const progress *listener, debiasing *self, emo_error *error) {
    const train_rows *rows = request->rows;
    AUTO_FREE int32_t *row_topics = NULL;
    TRY_ALLOC(row_topics, rows->job.rows, error);
    TRY(find_topics(request, listener, self, row_topics, error));
    const method_request asked = {request->options, rows->texts, self->topics, row_topics, NULL};
    TRY(method_prepare(chosen, &asked, listener, &self->setup, error));
    if (!method_setup_acts(&self->setup))
        return FAIL(error, EMO_BAD_INPUT, "%s: %s has nothing to work on: %s", rows->data->path,
                    chosen->name,
                    self->setup.material.fix.topics
                        ? "the topics have no such words. Take another method, or --debias auto"
                        : "fewer than two topics do not name feelings. Pass your own with --topic "
                          "COL, or lower --min-topic-size");
    json_object_update(self->record, self->setup.facts);
    json_object_del(self->record, "adversary_accuracy"); /* the history has it */
    return EMO_OK;
}

emo_status debiasing_new(const debias_request *request, const progress *listener, debiasing **out,
                         emo_error *error) {
    const settings *options = request->options;
    fit_job *job = &request->rows->job;
    if (!request->inputs)
        return FAIL(error, EMO_BAD_INPUT,
                    "--debias is for a model that reads texts, and this --task has none");
    AUTO(debiasing) self = NULL;
    TRY_ALLOC(self, 1, error);
    self->record = json_object();
    self->setup.material = (fit_material){.model = request->chosen,
                                          .inputs = request->inputs,
                                          .rows = job->rows,
                                          .input_of = job->data.input_of};
    const method *chosen = NULL;
    TRY(g_str_equal(options->debias, AUTOMATIC)
            ? choose_by_audit(request, listener, self->record, &chosen, error)
            : method_find(options, "--debias", options->debias, &chosen, error));
    json_object_update_new(self->record,
                           json_pack("{ss ss}", "method", chosen->name, "title", chosen->title));
    if (chosen != &METHOD_BASELINE)
        TRY(prepare_fix(request, chosen, listener, self, error));
    job->data.topics = self->setup.material.topics;
    job->topics = self->setup.material.topic_count;
    job->fix = self->setup.material.fix;
    *out = TAKE(self);
    return EMO_OK;
}

void debiasing_free(debiasing *self) {
    if (!self)
        return;
    method_setup_clear(&self->setup);
    topic_set_free(self->topics);
    json_decref(self->record);
    free(self);
}

void debiasing_summarise(const debiasing *self, GString *summary) {
    const json_t *audit = json_object_get(self->record, "audit");
    if (audit)
        g_string_append_printf(summary, "%s\n", json_text_or(audit, "recommendation", ""));
    if (self->topics)
        g_string_append_printf(summary,
                               "The fix is %s, against %zu topics. That often lowers the plain "
                               "scores below, which reward the shortcut.\n",
                               json_text_or(self->record, "title", ""), self->topics->count);
}
