#include "api/transfer_command.h"

#include "api/options.h"
#include "api/run_folder.h"
#include "corpus/suggest.h"
#include "report/transfer_report.h"
#include "study/manifest.h"
#include "study/transfer/transfer.h"

typedef struct corpus_list {
    size_t count;
    transfer_corpus corpora[MOST_CORPORA];
    GStringChunk *strings; /* what the names and the settings point to */
} corpus_list;

static void corpus_list_clear(corpus_list *list) {
    for (size_t i = 0; i < list->count; i++)
        corpus_free(list->corpora[i].data);
    g_string_chunk_free(list->strings);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(corpus_list, corpus_list_clear)

/* One corpus may have its own options of reading and of finding topics, and its own name. */
static emo_status set_own_option(transfer_corpus *own, const char *name, const char *value,
                                 emo_error *error) {
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    g_ptr_array_add(names, "name");
    if (g_str_equal(name, "name")) {
        own->name = *value ? value : NULL;
        return EMO_OK;
    }
    bool for_each_corpus = false;
    for (const option *row = option_table; row->name; row++) {
        if (row->type == OPTION_HEADING)
            for_each_corpus = row->for_each_corpus;
        if (!for_each_corpus || !(row->commands & TRANSFER))
            continue;
        if (g_str_equal(row->name, name))
            return option_parse(row, value, &own->options, error);
        g_ptr_array_add(names, (gpointer)row->name);
    }
    g_autofree char *advice = suggest(name, (const char *const *)names->pdata, names->len);
    return FAIL(error, EMO_BAD_INPUT, "a corpus has no option \"%s\" of its own; %s", name, advice);
}

/* The options start at the first ":name=". A path that exists is taken whole. */
static emo_status parse_argument(const char *argument, GStringChunk *strings, transfer_corpus *own,
                                 emo_error *error) {
    own->options.data = g_string_chunk_insert(strings, argument);
    if (g_file_test(argument, G_FILE_TEST_EXISTS))
        return EMO_OK;
    g_auto(GStrv) parts = g_regex_split_simple(":([a-z-]+)=", argument, G_REGEX_RAW, 0);
    if (!parts[0])
        return FAIL(error, EMO_BAD_INPUT, "a DATA is empty");
    own->options.data = g_string_chunk_insert(strings, parts[0]);
    for (char **part = parts + 1; *part; part += part[1] ? 2 : 1)
        TRY(set_own_option(own, *part, g_string_chunk_insert(strings, part[1] ? part[1] : ""),
                           error));
    return EMO_OK;
}

static bool name_is_taken(const corpus_list *list, const char *name) {
    for (size_t i = 0; i + 1 < list->count; i++)
        if (g_str_equal(list->corpora[i].name, name))
            return true;
    return false;
}

static emo_status add_corpus(corpus_list *list, const char *argument, const settings *options,
                             const progress *listener, emo_error *error) {
    transfer_corpus *own = &list->corpora[list->count++];
    own->options = *options;
    const emo_status status = parse_argument(argument, list->strings, own, error);
    if (status != EMO_OK) {
        error_prefix(error, "%s", argument);
        return status;
    }
    g_autofree char *name = own->name ? g_utf8_make_valid(own->name, -1)
                                      : g_filename_display_basename(own->options.data);
    g_autofree char *unique = g_strdup(name);
    for (size_t number = 2; name_is_taken(list, unique); number++) {
        g_free(unique);
        unique = g_strdup_printf("%s (%zu)", name, number);
    }
    own->name = g_string_chunk_insert(list->strings, unique);
    progress_note(listener, "Reading %s", own->name);
    TRY(corpus_read(own->options.data, &own->options.reading, CORPUS_LABELS, listener, &own->data,
                    error));
    return manifest_add_corpus(&own->options, own->data, own->name, error);
}

emo_status transfer_command(const settings *options, const progress *listener, study_output *output,
                            emo_error *error) {
    g_auto(corpus_list) list = {.strings = g_string_chunk_new(256)};
    g_auto(run_folder) run = {0};
    g_auto(GStrv) arguments = g_strsplit(options->data, "\n", -1);
    const guint count = g_strv_length(arguments);
    if (count < 2 || count > MOST_CORPORA)
        return FAIL(error, EMO_BAD_INPUT,
                    "transfer takes 2 to %d corpora, not %u; crossval scores one on its own",
                    MOST_CORPORA, count);
    for (char **argument = arguments; *argument; argument++)
        TRY(add_corpus(&list, *argument, options, listener, error));
    TRY(run_folder_claim(options, "transfer", &run, error));
    for (size_t i = 0; i < list.count; i++)
        TRY(run_folder_spare(&run, list.corpora[i].options.data, error));

    const transfer_request request = {options, list.corpora, list.count, run.place};
    TRY(transfer_run(&request, listener, output->result, error));
    TRY(run_folder_stage(&run, options, output->result, error));
    transfer_print(output->result, output->summary);
    g_string_append_printf(output->summary, "\nReport: %s\n", run.report_path);
    TRY(transfer_report_write(output->result, run.staged_report_path, error));
    return staging_commit(run.draft, error);
}
