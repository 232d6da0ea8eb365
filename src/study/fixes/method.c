#include "study/fixes/method.h"

#include "corpus/suggest.h"
#include "store/json_value.h"

const method METHOD_BASELINE = {.name = "baseline",
                                .title = "no fix",
                                .description = "The classifier trained on the corpus as it is."};

static const method *const METHODS[METHOD_COUNT] = {&METHOD_BASELINE,    &METHOD_MASK,
                                                    &METHOD_MASK_RANDOM, &METHOD_MASK_SPECIFIC,
                                                    &METHOD_GRL,         &METHOD_CONDITIONAL_GRL,
                                                    &METHOD_REWEIGHT,    &METHOD_POE,
                                                    &METHOD_LAST_LAYER,  &METHOD_LEACE};

static emo_status find_hidden(const method_request *request, method_setup *setup, partition **out,
                              emo_error *error) {
    const size_t rows = setup->material.rows;
    TRY_ALLOC(setup->own_topics, rows, error);
    for (size_t row = 0; row < rows; row++) {
        const int32_t id = request->row_topics[row];
        const bool hides = id >= 0 && (follows_thesis(request->options) ||
                                       !request->topics->topics[id].names_feelings);
        setup->own_topics[row] = hides ? id : OUTLIER;
    }
    return partition_new(setup->own_topics, rows, request->topics->count, out, error);
}

emo_status method_prepare(const method *chosen, const method_request *request,
                          const progress *listener, method_setup *setup, emo_error *error) {
    AUTO(partition) hidden = NULL;
    setup->facts = json_object();
    if (!request->topics)
        return EMO_OK;
    TRY(find_hidden(request, setup, &hidden, error));
    size_t used = 0;
    for (size_t id = 0; id < hidden->classes; id++)
        used += partition_class(hidden, id).count > 0;
    const float strength = chosen->has_strength ? (float)request->options->strength : 0;
    if (used >= 2)
        setup->material.fix = (fit_fix){chosen->train ? chosen->name : NULL, chosen->train,
                                        setup->own_topics, (int)hidden->classes, strength};
    if (chosen->has_strength)
        set_number(setup->facts, "strength", strength);
    return chosen->prepare ? chosen->prepare(request, hidden, listener, setup, error) : EMO_OK;
}

void method_setup_clear(method_setup *setup) {
    classifier_inputs_free(setup->own_inputs);
    free(setup->own_topics);
    json_decref(setup->facts);
}

bool method_setup_acts(const method_setup *setup) {
    return setup->material.topics || setup->material.fix.train ||
           json_array_size(json_object_get(setup->facts, "masked_words"));
}

/* A linear model's only vector is its logits, which leave no room to hide a topic in. */
static bool suits(const settings *options, const method *candidate) {
    return !candidate->needs_hidden_layer || g_strcmp0(options->classifier, "linear") != 0;
}

emo_status method_find(const settings *options, const char *option, const char *name,
                       const method **out, emo_error *error) {
    const char *names[METHOD_COUNT];
    *out = NULL;
    for (size_t i = 0; i < METHOD_COUNT; i++) {
        names[i] = METHODS[i]->name;
        if (g_str_equal(name, names[i]))
            *out = METHODS[i];
    }
    if (!*out) {
        g_autofree char *advice = suggest(name, names, METHOD_COUNT);
        return FAIL(error, EMO_BAD_INPUT, "%s: there is no method \"%s\"; %s", option, name,
                    advice);
    }
    if (!suits(options, *out))
        return FAIL(error, EMO_BAD_INPUT,
                    "%s: %s works on a hidden layer, and --classifier linear has none; take "
                    "reweight or poe",
                    option, name);
    return EMO_OK;
}

emo_status methods_choose(const settings *options, method_list *out, emo_error *error) {
    bool wanted[METHOD_COUNT] = {true};
    /* The thesis's recipe keeps to the thesis's fixes, unless others are named. */
    const bool as_thesis = follows_thesis(options) && g_str_equal(options->methods, USUAL_METHODS);
    g_auto(GStrv) parts = g_strsplit(as_thesis ? "mask,grl" : options->methods, ",", -1);
    for (char **name = parts; *name; name++) {
        const method *named = NULL;
        if (!g_str_equal(g_strstrip(*name), "all"))
            TRY(method_find(options, "--methods", *name, &named, error));
        for (size_t i = 0; i < METHOD_COUNT; i++)
            wanted[i] |= named ? METHODS[i] == named : suits(options, METHODS[i]);
    }
    out->count = 0;
    for (size_t i = 0; i < METHOD_COUNT; i++)
        if (wanted[i])
            out->methods[out->count++] = METHODS[i];
    return EMO_OK;
}

bool methods_include(const method_list *list, const method *wanted) {
    for (size_t i = 0; i < list->count; i++)
        if (list->methods[i] == wanted)
            return true;
    return false;
}
