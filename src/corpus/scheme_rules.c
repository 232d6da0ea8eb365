#include "corpus/scheme_rules.h"

#include "corpus/cell.h"
#include "corpus/json_cell.h"
#include "corpus/table.h"

// clang-format off
const text_swap unified_emotions[] = {
    {"anger", "anger"}, {"angry", "anger"},
    {"disgust", "disgust"}, {"disgusted", "disgust"},
    {"fear", "fear"}, {"fearful", "fear"}, {"afraid", "fear"},
    {"joy", "joy"}, {"happiness", "joy"}, {"happy", "joy"},
    {"sadness", "sadness"}, {"sad", "sadness"},
    {"shame", "shame"}, {"ashamed", "shame"}, {"guilt", "shame"}, {"guilty", "shame"},
    {"surprise", "surprise"}, {"surprised", "surprise"},
    {"no emotion", "no emotion"}, {"no-emotion", "no emotion"}, {"no_emotion", "no emotion"},
    {"noemo", "no emotion"}, {"neutral", "no emotion"}, {"none", "no emotion"},
    {ROWS_WITHOUT_LABEL, "no emotion"},
    {ALL_OTHER_LABELS, "other"},
    {NULL, NULL},
};

/* Each has its own name, then those of crowd-enVENT, enISEAR and APPReddit (Table 6). */
const text_swap unified_appraisals[] = {
    {"attention", "attention"},
    {"pleasantness", "pleasantness"}, {"pleasant", "pleasantness"},
    {"suddenness", "suddenness"}, {"unexpectedness", "suddenness"},
    {"self control", "self control"}, {"self_control", "self control"}, {"control", "self control"},
    {"chance control", "chance control"}, {"chance_control", "chance control"},
    {"circumstance", "chance control"},
    {"self responsibility", "self responsibility"}, {"self_responsblt", "self responsibility"},
    {"responsibility", "self responsibility"},
    {"other responsibility", "other responsibility"}, {"other_responsblt", "other responsibility"},
    {"predict consequences", "predict consequences"}, {"predict_conseq", "predict consequences"},
    {"certainty", "predict consequences"},
    {"goal support", "goal support"}, {"goal_support", "goal support"},
    {"consistency", "goal support"},
    {"effort", "effort"},
    {ALL_OTHER_LABELS, "other"},
    {NULL, NULL},
};
// clang-format on

GHashTable *scheme_rules_new(void) {
    return g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
}

void scheme_rules_add(GHashTable *rules, const text_swap *swaps) {
    for (; swaps && swaps->from; swaps++)
        g_hash_table_insert(rules, cell_key(swaps->from), g_strdup(swaps->to));
}

static emo_status add_once(GHashTable *rules, const char *from, const char *to, emo_error *error) {
    g_autofree char *key = cell_key(from);
    const char *earlier = g_hash_table_lookup(rules, key);
    if (earlier && strcmp(earlier, to) != 0)
        return FAIL(error, EMO_BAD_INPUT, "\"%s\" becomes both \"%s\" and \"%s\"; keep one", from,
                    earlier, to);
    if (g_hash_table_size(rules) > 10 * MAX_LABELS)
        return FAIL(error, EMO_BAD_INPUT, "it has more rules than the limit of %d",
                    10 * MAX_LABELS);
    g_hash_table_insert(rules, g_steal_pointer(&key), g_strdup(to));
    return EMO_OK;
}

static emo_status read_json(GHashTable *rules, const char *path, emo_error *error) {
    json_error_t fault;
    json_auto_t *groups = json_load_file(path, JSON_REJECT_DUPLICATES, &fault);
    if (!groups)
        return FAIL(error, EMO_BAD_INPUT, "%s", fault.text);
    bool shaped = json_is_object(groups);
    const char *name;
    json_t *members;
    json_object_foreach(groups, name, members) {
        shaped = shaped && (json_is_array(members) || json_is_string(members));
        if (json_is_string(members))
            TRY(add_once(rules, name, json_string_value(members), error));
        for (size_t i = 0; i < json_array_size(members); i++) {
            AUTO_FREE char *member = json_cell(json_array_get(members, i));
            TRY(member ? add_once(rules, member, name, error) : FAIL_MEMORY(error, "a scheme"));
        }
    }
    return shaped ? EMO_OK
                  : FAIL(error, EMO_BAD_INPUT,
                         "write it as {\"new\": [\"old\", ...], ...} or {\"old\": \"new\", ...}");
}

/* A header is one more rule, for a label that no row has. */
static emo_status read_table(GHashTable *rules, const char *path, emo_error *error) {
    AUTO(table) source = NULL;
    TRY(table_open(path, &(data_options){.header = "no"}, true, NULL, &source, error));
    if (source->names->len != 2)
        return FAIL(error, EMO_BAD_INPUT, "it needs two columns: a label, and what it becomes");
    TRY(table_rewind(source, true, error));
    for (;;) {
        TRY(table_next(source, error));
        if (!source->row->line)
            return EMO_OK;
        const char *from = record_cell(source->row, 0), *to = record_cell(source->row, 1);
        if (!from || !to)
            return FAIL(error, EMO_BAD_INPUT, "line %zu needs a label, and what it becomes",
                        source->row->line);
        TRY(add_once(rules, from, to, error));
    }
}

emo_status scheme_rules_read(GHashTable *rules, const char *path, emo_error *error) {
    if (!g_file_test(path, G_FILE_TEST_EXISTS))
        return FAIL(error, EMO_BAD_INPUT, "--scheme \"%s\" is neither unified nor a file", path);
    const emo_status status =
        (g_str_has_suffix(path, ".json") ? read_json : read_table)(rules, path, error);
    if (status != EMO_OK)
        error_prefix(error, "--scheme %s", path);
    return status;
}
