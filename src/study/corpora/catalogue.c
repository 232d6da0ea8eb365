#include "study/corpora/catalogue.h"

#include <string.h>

#include "corpus/known.h"
#include "store/download.h"
#include "store/folder.h"

static json_t *describe(const known_corpus *known, GString *summary) {
    g_string_append_printf(summary, "%s: %s\n  credit  %s\n  terms   %s\n  source  %s\n",
                           known->name, known->contents, known->credit, known->terms,
                           known->source);
    return json_pack("{ss ss ss ss sb}", "contents", known->contents, "credit", known->credit,
                     "terms", known->terms, "source", known->source, "downloadable",
                     known->downloads != NULL);
}

static void list(const known_corpus *only, study_output *output) {
    json_t *corpora = json_object();
    json_object_set_new(output->result, "corpora", corpora);
    for (const known_corpus *known = known_corpora; known->name; known++) {
        if (only && known != only)
            continue;
        g_string_append(output->summary, output->summary->len > 0 ? "\n" : "");
        json_object_set_new(corpora, known->name, describe(known, output->summary));
        if (known->downloads)
            g_string_append_printf(output->summary, "  get it  emotopic corpus get %s\n",
                                   known->name);
    }
}

/* A copy that differs may hold the user's own work, so it is never replaced. */
static emo_status check_copy(const char *path, const published_file *file, emo_error *error) {
    g_autoptr(GMappedFile) map = NULL;
    TRY(file_map(path, &map, error));
    g_autoptr(GBytes) bytes = g_mapped_file_get_bytes(map);
    g_autofree char *sum = g_compute_checksum_for_bytes(G_CHECKSUM_SHA256, bytes);
    if (strcmp(sum, file->sha256) != 0)
        return FAIL(error, EMO_BAD_INPUT,
                    "%s is not the published file; move it away, or choose another folder", path);
    return EMO_OK;
}

static emo_status fetch(downloader *network, const char *address, const published_file *file,
                        const folder *into, emo_error *error) {
    g_autofree char *path = folder_file(into, file->name);
    if (file_exists(path))
        return check_copy(path, file, error);
    g_autofree char *url = g_build_path("/", address, file->name, NULL);
    remote_file expected = {.size = file->size};
    g_strlcpy(expected.etag, file->sha256, sizeof expected.etag);
    return download_file(network, url, &expected, path, "Downloading", error);
}

static emo_status get(const known_corpus *known, const settings *options, const progress *listener,
                      study_output *output, emo_error *error) {
    if (!known->downloads)
        return FAIL(error, EMO_BAD_INPUT,
                    "%s has no fixed address with a known checksum; get it from %s", known->name,
                    known->source);
    const char *path = options->output ? options->output : known->name;
    const char *address = options->mirror ? options->mirror : known->download_folder;
    AUTO(folder) into = NULL;
    AUTO(downloader) network = NULL;
    TRY(folder_claim(path, "corpus", &into, error));
    TRY(downloader_new(NULL, listener, &network, error));
    json_auto_t *files = json_object();
    for (const published_file *file = known->downloads; file->name; file++) {
        TRY(fetch(network, address, file, into, error));
        json_object_set_new(files, file->name, json_string(file->sha256));
    }
    json_object_update_new(output->result, describe(known, output->summary));
    json_object_set(output->result, "files", files);
    g_autofree char *shown = g_utf8_make_valid(path, -1);
    g_autofree char *quoted = g_shell_quote(shown);
    json_object_set_new(output->result, "folder", json_string(shown));
    g_string_append_printf(
        output->summary,
        "\nIts files match their checksums. Next: emotopic inspect %s --corpus %s\n", quoted,
        known->name);
    return EMO_OK;
}

emo_status study_catalogue(const settings *options, const progress *listener, study_output *output,
                           emo_error *error) {
    const known_corpus *known = NULL;
    if (options->reading.corpus)
        TRY(known_corpus_find(options->reading.corpus, &known, error));
    if (strcmp(options->action, "list") == 0) {
        list(known, output);
        return EMO_OK;
    }
    if (!known)
        return FAIL(error, EMO_BAD_INPUT,
                    "corpus get needs a NAME; `emotopic corpus list` has them");
    return get(known, options, listener, output, error);
}
