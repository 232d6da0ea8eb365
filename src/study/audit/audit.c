#include "study/audit/audit.h"

#include "study/audit/audit_conflicts.h"
#include "study/audit/audit_gate.h"
#include "study/audit/audit_given.h"
#include "study/audit/audit_label_words.h"
#include "study/audit/audit_result.h"
#include "study/audit/audit_rows.h"

static void audit_state_free(audit_state *state) {
    if (!state)
        return;
    for (size_t i = 0; i < METHOD_COUNT; i++) {
        method_scores_free(state->scores[i]);
        method_setup_clear(&state->setups[i]);
    }
    audit_sweep_free(state->sweep);
    constant_scores_free(state->constant);
    free(state->fits);
    classifier_inputs_free(state->inputs);
    audit_plan_free(state->plan);
    audit_sample_free(state->sampled);
    audit_subject_free(state->whole);
    free(state);
}
DEFINE_AUTO(audit_state)

emo_status audit_check_options(const settings *options, emo_error *error) {
    method_list methods;
    lambda_list lambdas;
    AUTO(audit_gate) gate = NULL;
    TRY(given_answers_check_options(options, error));
    TRY(audit_gate_open(options, &gate, error));
    TRY(methods_choose(options, &methods, error));
    TRY(lambdas_parse(options->lambda_sweep, &lambdas, error));
    if (lambdas.count && !methods_include(&methods, &METHOD_GRL))
        return FAIL(error, EMO_BAD_INPUT,
                    "--lambda-sweep is for gradient reversal: add grl to --methods");
    if (options->validation_share <= 0)
        return FAIL(error, EMO_BAD_INPUT,
                    "an audit chooses epochs and fixes on validation rows: pass a "
                    "--validation-share above 0");
    return topics_check_options(options, error);
}

static emo_status choose_rows(audit_state *state, const progress *listener, emo_error *error) {
    TRY(audit_sample_new(state->whole, listener, &state->sampled, error));
    state->subject = state->sampled ? state->sampled->subject : state->whole;
    return EMO_OK;
}

static emo_status read_texts(const audit_request *request, const progress *listener,
                             audit_state *state, emo_error *error) {
    const corpus *data = state->subject->source;
    const point_set *all = &request->texts.embeddings;
    const bool shared = all->values && request->model->kind == CLASSIFIER_FROZEN &&
                        request->model->embedder == request->texts.embedder;
    AUTO_FREE float *sampled = NULL;
    if (shared && state->sampled)
        TRY(audit_sample_texts(state->sampled, all->values, all->width, &sampled, error));
    const float *embeddings = sampled ? sampled : all->values;
    TRY(classifier_read(request->model, data->texts, data->text_count, shared ? embeddings : NULL,
                        listener, &state->inputs, error));
    state->cut = shared ? request->cut : state->inputs->cut;
    return EMO_OK;
}

static emo_status plan_fits(audit_state *state, const progress *listener, emo_error *error) {
    const audit_subject *subject = state->subject;
    const settings *options = subject->options;
    const sample *data = &subject->data;
    const method_request request = {options, subject->source->texts, subject->topics.set,
                                    subject->topics.all->row_topics, NULL};
    TRY(audit_plan_new(subject, state->model->kind == CLASSIFIER_FINETUNE, &state->plan, error));
    TRY_ALLOC(state->fits, state->methods.count * state->plan->fits, error);
    for (size_t i = 0; i < state->methods.count; i++) {
        method_setup *setup = &state->setups[i];
        setup->material = (fit_material){
            .model = state->model,
            .inputs = state->inputs,
            .rows = data->rows,
            .input_of = subject->text_of,
            .goal = {
                .kind = data->task, .labels = data->labels, .values = data->truth, .weight = 1}};
        TRY(method_prepare(state->methods.methods[i], &request, listener, setup, error));
        audit_plan_fits(state->plan, &setup->material, (uint64_t)options->seed,
                        state->fits + i * state->plan->fits);
    }
    return EMO_OK;
}

static emo_status choose_lambdas(audit_state *state, const folder *place, const progress *listener,
                                 emo_error *error) {
    const sweep_request request = {state->subject, state->plan, state->constant, place};
    for (size_t i = 0; i < state->methods.count; i++)
        if (state->subject->options->lambda_sweep && state->setups[i].material.topics)
            return audit_sweep_run(&request, state->fits + i * state->plan->fits, listener,
                                   &state->sweep, error);
    return EMO_OK;
}

static emo_status score_fits(audit_state *state, finished_fits *finished, audit_details *details,
                             const progress *listener, emo_error *error) {
    const size_t methods = state->methods.count;
    const audit_scorer scorer = {.subject = state->subject,
                                 .plan = state->plan,
                                 .constant = state->constant,
                                 .fits = state->fits,
                                 .finished = finished,
                                 .details = details};
    for (size_t i = 0; i < methods; i++) {
        TRY(method_scores_new(&scorer, i, state->scores[0], &state->scores[i], error));
        TRY(progress_report(listener, "Scoring", (double)i + 1, (double)methods, error));
    }
    return EMO_OK;
}

static emo_status train_and_score(const audit_request *request, const progress *listener,
                                  audit_state *state, audit_details **details, emo_error *error) {
    AUTO(finished_fits) finished = NULL;
    TRY(methods_choose(request->texts.options, &state->methods, error));
    TRY(choose_rows(state, listener, error));
    TRY(read_texts(request, listener, state, error));
    TRY(plan_fits(state, listener, error));
    embedder_unload(request->texts.embedder);

    TRY(constant_scores_new(state->subject, state->plan, &state->constant, error));
    TRY(choose_lambdas(state, request->place, listener, error));
    TRY(runner_run(state->fits, state->methods.count * state->plan->fits, request->place, listener,
                   &finished, error));
    TRY(audit_rows_new(state->subject, state->plan, state->methods.count, details, error));
    return score_fits(state, finished, *details, listener, error);
}

emo_status audit_embedded(const audit_request *request, const progress *listener, json_t *result,
                          audit_details **details, emo_error *error) {
    AUTO(audit_state) state = NULL;
    AUTO(audit_gate) gate = NULL;
    AUTO(audit_details) rows = NULL;
    TRY_ALLOC(state, 1, error);
    state->model = request->model;
    state->given = request->given;
    TRY(audit_gate_open(request->texts.options, &gate, error));
    TRY(audit_subject_new(&request->texts, listener, &state->whole, error));
    audit_result_start(state->whole, result);
    TRY(audit_gate_check_comparable(gate, result, error));
    TRY(state->given ? audit_given_score(state, &rows, error)
                     : train_and_score(request, listener, state, &rows, error));

    TRY(label_words_add(state->whole, json_object_get(result, "labels"), error));
    TRY(conflicts_find(state->whole, result, &rows->conflicts, error));
    audit_result_finish(state, result);
    json_object_set_new(result, "gate", audit_gate_json(gate, result));
    audit_sample_detach(state->sampled, rows);
    *details = TAKE(rows);
    return EMO_OK;
}

/* A frozen classifier reads the embeddings that the topics are found in, unless told otherwise. An
 * encoder to fine-tune seldom makes good sentence embeddings, so it is not asked for any. */
static emo_status open_models(const settings *options, const progress *listener,
                              classifier **audited, embedder **own_embedder, emo_error *error) {
    if (answers_are_given(options) && options->embeddings)
        return EMO_OK;
    if (answers_are_given(options))
        return embedder_open(options->topic_encoder ? options->topic_encoder : options->encoder,
                             options, listener, own_embedder, error);
    TRY(classifier_open(options, CLASSIFIER_FROZEN, NULL, listener, audited, error));
    if ((*audited)->embedder && !options->topic_encoder)
        return EMO_OK;
    return embedder_open(options->topic_encoder, options, listener, own_embedder, error);
}

emo_status audit_corpus(const settings *options, const corpus *data, const folder *place,
                        const progress *listener, json_t *result, audit_details **details,
                        emo_error *error) {
    AUTO(classifier) audited = NULL;
    AUTO(embedder) own_embedder = NULL;
    AUTO_FREE float *vectors = NULL;
    AUTO(given_answers) given = NULL;
    corpus ordered = *data;
    TRY(audit_check_corpus(data, error));
    if (answers_are_given(options)) {
        TRY(given_answers_new(options, data, listener, &given, error));
        ordered.order = given->order;
    }
    TRY(open_models(options, listener, &audited, &own_embedder, error));

    embedder *encoder = audited && !own_embedder ? audited->embedder : own_embedder;
    audit_request request = {.model = audited, .given = given, .place = place};
    const embed_request texts = {data->texts, data->text_count, .stage = "Embedding texts"};
    /* With the user's own embeddings for the topics, only the classifier's texts need ours. */
    if (!options->embeddings)
        TRY(embedder_run(encoder, texts, listener, &vectors, &request.cut, error));
    request.texts = (topic_request){
        .options = options,
        .data = &ordered,
        .embedder = encoder,
        .embeddings = {data->text_count, encoder ? embedder_about(encoder)->width : 0, vectors}};
    return audit_embedded(&request, listener, result, details, error);
}
