#include "study/method.h"

const method METHOD_BASELINE = {"baseline", "no fix",
                                "The classifier trained on the corpus as it is.", NULL};

static const method *const METHODS[METHOD_COUNT] = {&METHOD_BASELINE, &METHOD_MASK, &METHOD_GRL};

const topic_table *topics_to_hide(const audit_subject *subject) {
    return g_strcmp0(subject->options->recipe, "thesis") == 0 ? subject->topics.all
                                                              : subject->topics.headline;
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
