#include <string.h>

#include "base/random.h"
#include "study/topics/topics.h"
#include "study/transfer/transfer_state.h"

enum { USUAL_SEEDS = 3 };

static void transfer_state_free(transfer_state *state) {
    if (!state)
        return;
    finished_fits_free(state->finished);
    free(state->fits);
    free(state->materials);
    for (size_t i = 0; i < MOST_CORPORA; i++) {
        topic_set_free(state->topics[i]);
        for (size_t way = 0; way < METHOD_COUNT; way++)
            method_setup_clear(&state->setups[i][way]);
    }
    classifier_inputs_free(state->inputs);
    free(state->embeddings);
    classifier_free(state->model);
    transfer_plan_free(state->plan);
    free(state);
}
DEFINE_AUTO(transfer_state)

/* Corpus by corpus, so that the cache serves what other commands have embedded. */
static emo_status embed_corpora(transfer_state *state, const progress *listener, emo_error *error) {
    const transfer_plan *plan = state->plan;
    const size_t width = (size_t)embedder_about(state->model->embedder)->width;
    TRY_ALLOC(state->embeddings, plan->starts[plan->count].text * width, error);
    for (size_t i = 0; i < plan->count; i++) {
        const corpus *data = plan->corpora[i].data;
        const embed_request texts = {data->texts, data->text_count, .stage = "Embedding texts"};
        AUTO_FREE float *vectors = NULL;
        size_t cut;
        TRY(embedder_run(state->model->embedder, texts, listener, &vectors, &cut, error));
        memcpy(state->embeddings + plan->starts[i].text * width, vectors,
               data->text_count * width * sizeof *vectors);
        state->cut += cut;
    }
    return EMO_OK;
}

static emo_status read_texts(transfer_state *state, const progress *listener, emo_error *error) {
    const transfer_plan *plan = state->plan;
    if (state->model->kind == CLASSIFIER_FROZEN)
        TRY(embed_corpora(state, listener, error));
    TRY(classifier_read(state->model, plan->texts, plan->starts[plan->count].text,
                        state->embeddings, listener, &state->inputs, error));
    state->cut += state->inputs->cut;
    return EMO_OK;
}

/* In the source alone: no fix learns anything from the corpora that it is tested on. */
static emo_status find_topics(transfer_state *state, size_t source, const progress *listener,
                              emo_error *error) {
    const transfer_corpus *own = &state->plan->corpora[source];
    settings options = own->options;
    options.encoder = options.topic_encoder;
    topic_request request = {.options = &options, .data = own->data};
    if (state->embeddings && !options.topic_encoder) {
        const int width = embedder_about(state->model->embedder)->width;
        request.embedder = state->model->embedder;
        request.embeddings =
            (point_set){own->data->text_count, width,
                        state->embeddings + state->plan->starts[source].text * (size_t)width};
    }
    return topics_of_corpus(&request, listener, &state->topics[source], error);
}

/* Corpora that share few labels have many rows that no fit reads. */
static void mark_needed_texts(const transfer_plan *plan, size_t source, bool *needed) {
    for (const transfer_pair *pair = plan->pairs; pair < plan->pairs + plan->pair_count; pair++) {
        if (pair->source != source || pair->skipped)
            continue;
        const row_list lists[] = {pair->rows.train, pair->rows.validation, pair->rows.test};
        for (const row_list *list = lists; list < lists + COUNT_OF(lists); list++)
            for (size_t i = 0; i < list->count; i++)
                needed[plan->text_of[list->rows[i]]] = true;
    }
}

static emo_status prepare_methods(transfer_state *state, size_t source, const progress *listener,
                                  emo_error *error) {
    const transfer_plan *plan = state->plan;
    const corpus *data = plan->corpora[source].data;
    AUTO_FREE int32_t *row_topics = NULL;
    TRY_ALLOC(row_topics, plan->rows, error);
    for (size_t row = 0; row < plan->rows; row++)
        row_topics[row] = OUTLIER;
    if (state->methods.count > 1)
        TRY(find_topics(state, source, listener, error));
    for (size_t i = 0; state->topics[source] && i < data->rows; i++)
        row_topics[plan->starts[source].row + i] =
            state->topics[source]->row_topics[data->order[i]];

    AUTO_FREE bool *needed = NULL;
    TRY_ALLOC(needed, plan->starts[plan->count].text, error);
    mark_needed_texts(plan, source, needed);
    const method_request request = {state->options, plan->texts, state->topics[source], row_topics,
                                    needed};
    for (size_t way = 0; way < state->methods.count; way++) {
        method_setup *setup = &state->setups[source][way];
        setup->material = (fit_material){.model = state->model,
                                         .inputs = state->inputs,
                                         .rows = plan->rows,
                                         .input_of = plan->text_of,
                                         .calibrate = true};
        TRY(method_prepare(state->methods.methods[way], &request, listener, setup, error));
    }
    return EMO_OK;
}

/* All methods start from the same weights, which takes that noise out of their differences. */
static emo_status plan_fits(transfer_state *state, emo_error *error) {
    const transfer_plan *plan = state->plan;
    TRY_ALLOC(state->materials, plan->pair_count * state->methods.count, error);
    TRY_ALLOC(state->fits, plan->pair_count * state->methods.count * state->seeds, error);
    fit_material *material = state->materials;
    for (const transfer_pair *pair = plan->pairs; pair < plan->pairs + plan->pair_count; pair++)
        for (size_t way = 0; !pair->skipped && way < state->methods.count; way++, material++) {
            *material = state->setups[pair->source][way].material;
            material->goal = (target){
                .kind = pair->learnt, .labels = pair->labels, .values = pair->truth, .weight = 1};
            const content_key key = fit_material_key(material);
            for (size_t seed = 0; seed < state->seeds; seed++) {
                rng random = rng_derive((uint64_t)state->options->seed, "fit", seed);
                state->fits[state->fit_count++] =
                    fit_plan(material, &key, pair->rows, rng_next(&random));
            }
        }
    return EMO_OK;
}

static emo_status check_options(const transfer_request *request, emo_error *error) {
    if (request->options->validation_share <= 0)
        return FAIL(error, EMO_BAD_INPUT,
                    "transfer chooses epochs and thresholds on validation rows: pass a "
                    "--validation-share above 0");
    for (size_t i = 0; i < request->count; i++)
        TRY(topics_check_options(&request->corpora[i].options, error));
    return EMO_OK;
}

emo_status transfer_run(const transfer_request *request, const progress *listener, json_t *result,
                        emo_error *error) {
    const settings *options = request->options;
    AUTO(transfer_state) state = NULL;
    TRY_ALLOC(state, 1, error);
    state->options = options;
    TRY(check_options(request, error));
    TRY(methods_choose(options, &state->methods, error));
    TRY(transfer_plan_new(request, &state->plan, error));
    TRY(classifier_open(options, CLASSIFIER_FROZEN, NULL, listener, &state->model, error));
    const bool costly = state->model->kind == CLASSIFIER_FINETUNE && !follows_thesis(options);
    state->seeds = options->repeats ? (size_t)options->repeats : costly ? 1 : USUAL_SEEDS;

    TRY(read_texts(state, listener, error));
    for (size_t source = 0; source < request->count; source++)
        TRY(prepare_methods(state, source, listener, error));
    if (state->model->embedder)
        embedder_unload(state->model->embedder);
    TRY(plan_fits(state, error));
    TRY(runner_run(state->fits, state->fit_count, request->place, listener, &state->finished,
                   error));
    return transfer_result_write(state, result, error);
}
