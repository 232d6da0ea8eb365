#include "study/method.h"

const method METHOD_BASELINE = {"baseline", "no fix",
                                "The classifier trained on the corpus as it is.", NULL};

static const method *const METHODS[METHOD_COUNT] = {&METHOD_BASELINE, &METHOD_MASK, &METHOD_GRL};

emo_status method_prepare(const method *chosen, const method_request *request,
                          const progress *listener, method_setup *setup, emo_error *error) {
    const size_t rows = setup->material.rows;
    AUTO(partition) hidden = NULL;
    setup->facts = json_object();
    if (!chosen->prepare)
        return EMO_OK;
    TRY_ALLOC(setup->own_topics, rows, error);
    for (size_t row = 0; row < rows; row++) {
        const int32_t id = request->row_topics[row];
        const bool hides = id >= 0 && (follows_thesis(request->options) ||
                                       !request->topics->topics[id].names_feelings);
        setup->own_topics[row] = hides ? id : OUTLIER;
    }
    TRY(partition_new(setup->own_topics, rows, request->topics->count, &hidden, error));
    return chosen->prepare(request, hidden, listener, setup, error);
}

void method_setup_clear(method_setup *setup) {
    classifier_inputs_free(setup->own_inputs);
    free(setup->own_topics);
    json_decref(setup->facts);
}

static emo_status want(const char *name, bool *wanted, emo_error *error) {
    g_autoptr(GString) known = g_string_new(NULL);
    for (size_t i = 0; i < METHOD_COUNT; i++) {
        if (g_str_equal(name, METHODS[i]->name)) {
            wanted[i] = true;
            return EMO_OK;
        }
        g_string_append_printf(known, "%s%s", i ? ", " : "", METHODS[i]->name);
    }
    return FAIL(error, EMO_BAD_INPUT, "--methods: there is no method \"%s\"; choose from %s", name,
                known->str);
}

emo_status methods_choose(const char *names, method_list *out, emo_error *error) {
    bool wanted[METHOD_COUNT] = {true};
    g_auto(GStrv) parts = g_strsplit(names, ",", -1);
    for (char **name = parts; *name; name++)
        TRY(want(g_strstrip(*name), wanted, error));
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
