#include "corpus/columns.h"

#include <string.h>

#include "corpus/candidates.h"
#include "corpus/cell.h"
#include "corpus/suggest.h"

static const char *const flags[ROLES] = {"--text",  "--label", "--appraisal",  "--topic",
                                         "--group", "--gold",  "--predictions"};

static void list_clear(column_list *list) {
    g_free(list->indices);
    g_strfreev(list->names);
    *list = (column_list){0};
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(column_list, list_clear)

void column_plan_clear(column_plan *plan) {
    for (int role = 0; role < ROLES; role++)
        list_clear(&plan->of[role]);
}

static void list_add(column_list *list, const table *source, size_t column) {
    const char *name = source->names->pdata[column];
    list->indices = g_renew(size_t, list->indices, list->count + 1);
    list->names = g_renew(char *, list->names, list->count + 2);
    list->indices[list->count] = column;
    list->names[list->count++] = *name ? g_strdup(name) : g_strdup_printf("%zu", column + 1);
    list->names[list->count] = NULL;
}

/* How many columns have this name: exactly, or failing that in any case. */
static size_t match_name(const table *source, const char *name, size_t *column) {
    g_autofree char *key = cell_key(name);
    size_t matches = 0;
    for (int exact = 1; exact >= 0 && matches == 0 && *key; exact--) {
        for (size_t c = 0; c < source->names->len; c++) {
            const char *header = source->names->pdata[c];
            g_autofree char *header_key = exact ? NULL : cell_key(header);
            if (exact ? strcmp(header, name) == 0 : strcmp(header_key, key) == 0) {
                *column = c;
                matches++;
            }
        }
    }
    return matches;
}

static emo_status no_such_column(const table *source, const char *name, emo_error *error) {
    g_auto(column_list) all = {0};
    for (size_t c = 0; c < source->names->len; c++)
        list_add(&all, source, c);
    g_autofree char *advice = suggest(name, (const char *const *)all.names, all.count);
    return FAIL(error, EMO_BAD_INPUT, "there is no column \"%s\"; %s", name, advice);
}

static emo_status add_by_name(column_list *list, const table *source, const char *name,
                              emo_error *error) {
    size_t column = 0, matches = match_name(source, name, &column);
    const bool suffixed = matches == 0 && source->known && source->known->gold_suffix;
    if (suffixed) {
        g_autofree char *gold = g_strconcat(name, source->known->gold_suffix, NULL);
        matches = match_name(source, gold, &column);
    }
    if (matches > 1)
        return FAIL(error, EMO_BAD_INPUT,
                    "%zu columns are called \"%s\"; give a number, such as %zu", matches, name,
                    column + 1);
    guint64 number = column + 1;
    if (matches == 0 && !g_ascii_string_to_unsigned(name, 10, 1, source->names->len, &number, NULL))
        return no_such_column(source, name, error);
    list_add(list, source, number - 1);
    if (suffixed && matches == 1) {
        char *added = list->names[list->count - 1];
        added[strlen(added) - strlen(source->known->gold_suffix)] = '\0';
    }
    return EMO_OK;
}

static emo_status resolve(column_list *list, const table *source, const char *names, bool several,
                          emo_error *error) {
    size_t column;
    if (!several || match_name(source, names, &column) > 0)
        return add_by_name(list, source, names, error);
    g_auto(GStrv) parts = g_strsplit(names, ",", -1);
    if (!parts[0] || g_strv_length(parts) > MAX_LABELS)
        return FAIL(error, EMO_BAD_INPUT, "give from 1 to %d columns", MAX_LABELS);
    for (char **part = parts; *part; part++) {
        TRY(add_by_name(list, source, g_strstrip(*part), error));
        for (size_t i = 0; i + 1 < list->count; i++)
            if (strcmp(list->names[i], list->names[list->count - 1]) == 0)
                return FAIL(error, EMO_BAD_INPUT, "two columns are called \"%s\"", list->names[i]);
    }
    return EMO_OK;
}

static bool are_appraisals(const column_list *list, const known_corpus *known) {
    g_auto(GStrv) appraisals = g_strsplit(known->appraisals ? known->appraisals : "", ",", -1);
    bool all = list->count > 0;
    for (size_t i = 0; i < list->count; i++)
        all = all && cell_among(list->names[i], (const char *const *)appraisals);
    return all;
}

static const char *if_present(const table *source, const char *name, const char *otherwise) {
    size_t column;
    return name && match_name(source, name, &column) == 1 ? name : otherwise;
}

/* A column of that name comes first. */
static bool names_file(const table *source, const char *name) {
    g_auto(column_list) list = {0};
    return name && (g_str_equal(name, "-") || g_file_test(name, G_FILE_TEST_EXISTS)) &&
           resolve(&list, source, name, true, NULL) != EMO_OK;
}

/* The flags, with a model's or a known corpus's columns where there are none. */
static void wanted_columns(const table *source, const data_options *options,
                           const char *wanted[ROLES]) {
    const known_corpus *known = source->known ? source->known : &(const known_corpus){0};
    wanted[ROLE_TEXT] =
        options->text ? options->text : if_present(source, options->trained_text, known->text);
    wanted[ROLE_LABEL] =
        options->label ? options->label : if_present(source, options->trained_label, known->label);
    wanted[ROLE_APPRAISAL] = options->appraisal;
    wanted[ROLE_GOLD] = options->gold;
    wanted[ROLE_PREDICTION] =
        names_file(source, options->predictions) ? NULL : options->predictions;
    wanted[ROLE_TOPIC] = options->topic;
    wanted[ROLE_GROUP] = options->group ? options->group : known->group;
    for (int role = ROLE_LABEL; role <= ROLE_APPRAISAL; role++)
        if (known->appraisals && g_strcmp0(wanted[role], "appraisals") == 0)
            wanted[role] = known->appraisals;
    size_t column;
    if (g_strcmp0(options->group, "none") == 0 && match_name(source, "none", &column) == 0)
        wanted[ROLE_GROUP] = NULL;
}

static emo_status resolve_all(const table *source, const data_options *options, column_plan *plan,
                              emo_error *error) {
    const char *wanted[ROLES];
    wanted_columns(source, options, wanted);
    for (int role = 0; role < ROLES; role++) {
        const bool several =
            role == ROLE_LABEL || role == ROLE_APPRAISAL || role == ROLE_PREDICTION;
        if (wanted[role] && resolve(&plan->of[role], source, wanted[role], several, error)) {
            error_prefix(error, "%s%s", flags[role],
                         role == ROLE_PREDICTION ? " names no file" : "");
            return EMO_BAD_INPUT;
        }
    }
    const known_corpus *known = source->known;
    if (!known || !known->appraisals)
        return EMO_OK;
    column_list *appraisals = &plan->of[ROLE_APPRAISAL];
    if (!options->appraisal && resolve(appraisals, source, known->appraisals, true, NULL))
        list_clear(appraisals);
    for (int role = ROLE_LABEL; role <= ROLE_APPRAISAL; role++)
        plan->of[role].majority = are_appraisals(&plan->of[role], known) ? known->majority : 0;
    return EMO_OK;
}

static emo_status choose(table *source, column_role role, column_plan *plan, emo_error *error) {
    g_autofree bool *open = g_new(bool, source->names->len);
    memset(open, true, source->names->len * sizeof *open);
    for (const column_list *list = plan->of; list < plan->of + ROLES; list++)
        for (size_t i = 0; i < list->count; i++)
            open[list->indices[i]] = false;
    bool settled;
    TRY((role == ROLE_TEXT ? candidates_for_text : candidates_for_labels)(source, open, &settled,
                                                                          error));
    column_list *list = &plan->of[role];
    for (size_t c = 0; c < source->names->len; c++)
        if (open[c])
            list_add(list, source, c);
    const char *what = role == ROLE_TEXT ? "text" : "labels";
    if (list->count == 0)
        return FAIL(error, EMO_BAD_INPUT,
                    "no column is left for the %s; this command needs a table with a column of "
                    "texts and one or more of labels",
                    what);
    if (settled)
        return EMO_OK;
    g_autofree char *names = suggest_list((const char *const *)list->names, list->count);
    return FAIL(error, EMO_BAD_INPUT, "cannot tell which column holds the %s; pass %s with %s: %s",
                what, flags[role], role == ROLE_TEXT ? "one of" : "one or more of", names);
}

static void note_choice(const table *source, const column_plan *plan, const bool chosen[2],
                        const progress *listener) {
    if (source->title_lines > 0)
        progress_note(listener, "Skipped %zu line%s of title above the header", source->title_lines,
                      source->title_lines == 1 ? "" : "s");
    if (source->guessed_header_line > 0)
        progress_note(listener, "Line %zu is taken as the header; if it is data, pass --header no",
                      source->guessed_header_line);
    g_autoptr(GString) note = g_string_new("");
    for (int role = ROLE_TEXT; role <= ROLE_LABEL; role++) {
        g_autofree char *names = chosen[role] ? g_strjoinv(",", plan->of[role].names) : NULL;
        if (names)
            g_string_append_printf(note, " %s %s", flags[role], names);
    }
    if (note->len > 0 && source->names->len > 1)
        progress_note(listener, "Using%s", note->str);
}

emo_status columns_plan(table *source, const data_options *options, bool needed,
                        const progress *listener, column_plan *plan, emo_error *error) {
    TRY(resolve_all(source, options, plan, error));
    const bool chosen[2] = {plan->of[ROLE_TEXT].count == 0,
                            needed && plan->of[ROLE_LABEL].count == 0};
    for (int role = ROLE_TEXT; role <= ROLE_LABEL; role++)
        if (chosen[role])
            TRY(choose(source, role, plan, error));
    const column_list *labels = &plan->of[ROLE_LABEL];
    for (size_t i = 0; i < labels->count; i++)
        if (labels->indices[i] == plan->of[ROLE_TEXT].indices[0])
            return FAIL(error, EMO_BAD_INPUT, "--text and --label both name the column \"%s\"",
                        labels->names[i]);
    if (labels->count > MAX_LABELS)
        return FAIL(error, EMO_BAD_INPUT, "it has %zu label columns; the limit is %d",
                    labels->count, MAX_LABELS);
    note_choice(source, plan, chosen, listener);
    return table_rewind(source, true, error);
}

emo_status columns_text(const column_plan *plan, const table *source, GString *scratch,
                        const char **text, size_t *size, emo_error *error) {
    const size_t column = plan->of[ROLE_TEXT].indices[0];
    const char *cell = record_cell(source->row, column);
    *text = cell ? cell : "";
    *size = cell ? source->row->cells[column].size : 0;
    if (*size > MAX_TEXT_BYTES)
        return FAIL(error, EMO_BAD_INPUT,
                    "the text on line %zu has %zu bytes; the limit is %d MiB, so cut it shorter",
                    source->row->line, *size, MAX_TEXT_BYTES >> 20);
    if (source->known && source->known->repairs && !source->unrepaired) {
        known_corpus_repair(source->known, *text, scratch);
        *text = scratch->str;
        *size = scratch->len;
    }
    return EMO_OK;
}
