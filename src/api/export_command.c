#include "api/export_command.h"

#include "report/export.h"
#include "store/json_file.h"
#include "study/manifest.h"
#include "study/map_file.h"

static size_t count_suffix(const json_t *files, const char *suffix) {
    size_t count = 0;
    for (size_t i = 0; i < json_array_size(files); i++)
        count += g_str_has_suffix(json_string_value(json_array_get(files, i)), suffix);
    return count;
}

emo_status export_command(const settings *options, const progress *listener, study_output *output,
                          emo_error *error) {
    json_auto_t *manifest = NULL, *result = NULL, *map = NULL, *files = json_array();
    AUTO(folder) place = NULL;
    TRY(manifest_load(options->data, &manifest, &result, error));
    TRY(map_file_read(options->data, &map, error));
    g_autofree char *path = options->output ? g_strdup(options->output)
                                            : g_build_filename(options->data, "paper", NULL);
    TRY(folder_claim(path, "export", &place, error));
    TRY(export_write(&(finished_run){manifest, result, map}, place, listener, files, error));

    g_autofree char *shown = g_utf8_make_valid(path, -1);
    json_object_update_new(output->result, json_pack("{ss sO}", "folder", shown, "files", files));
    g_string_printf(output->summary,
                    "Wrote to %s:\n"
                    "  figure-*.pdf, .svg, .png, .tex  figures: %zu\n"
                    "  table-*.csv, .tex               tables: %zu\n"
                    "  methods.txt, methods.tex        the methods paragraph, which cites "
                    "references.bib\n"
                    "  paper.tex                       all of them in one document\n"
                    "  manifest.json                   the run's options and hashes\n",
                    shown, count_suffix(files, ".pdf"), count_suffix(files, ".csv"));
    return EMO_OK;
}
