#include "api/run_manifest.h"

#include <string.h>

#include "api/options.h"
#include "study/manifest.h"

static bool names_a_file(const option *row) {
    return row->value && g_regex_match_simple("FILE|DIR|MODEL", row->value, 0, 0);
}

/* NULL for an option that is not set and has no default. */
static json_t *value_of(const option *row, const settings *options) {
    const void *field = (const char *)options + row->field;
    const char *text = row->type == OPTION_TEXT ? *(const char *const *)field : NULL;
    if (text && names_a_file(row))
        return manifest_name(text);
    if (text) {
        g_autofree char *valid = g_utf8_make_valid(text, -1);
        return json_string(valid);
    }
    if (row->type == OPTION_WHOLE && (row->default_value || *(const int *)field))
        return json_integer(*(const int *)field);
    if (row->type == OPTION_REAL && (row->default_value || *(const double *)field))
        return json_real(*(const double *)field);
    return row->type == OPTION_SWITCH && *(const bool *)field ? json_true() : NULL;
}

emo_status run_manifest_new(const command *chosen, const settings *options, json_t **out,
                            emo_error *error) {
    /* The data and the seed have members of their own, and the rest changes no result. */
    static const char *const LEFT_OUT[] = {"data", "seed", "output", "threads", NULL};
    *out = NULL;
    if (!(chosen->bit & KEEPS_RESULT) || !options->output)
        return EMO_OK;
    *out = json_pack("{si ss ss si s{} s[] s[] s{}}", "format", RUN_MANIFEST_FORMAT, "version",
                     EMO_VERSION, "command", chosen->about.name, "seed", options->seed, "options",
                     "data", "models", "files");
    const char *section = "";
    for (const option *row = option_table; row->name; row++) {
        section = row->type == OPTION_HEADING ? row->name : section;
        /* A scheduler's options may hold accounts and addresses. */
        if (!(row->commands & chosen->bit) || g_strv_contains(LEFT_OUT, row->name) ||
            g_str_equal(section, "Clusters"))
            continue;
        json_t *value = value_of(row, options);
        json_object_set_new(json_object_get(*out, "options"), row->name, value);
        const char *path = json_is_string(value) && names_a_file(row)
                               ? *(const char *const *)((const char *)options + row->field)
                               : "";
        if (!g_file_test(path, G_FILE_TEST_IS_REGULAR))
            continue;
        json_t *entry = json_object();
        json_object_set_new(json_object_get(*out, "files"), row->name, entry);
        TRY(manifest_hash_file(entry, path, error));
    }
    return EMO_OK;
}
