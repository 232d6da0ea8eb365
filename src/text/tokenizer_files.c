#include "text/tokenizer_files.h"

#include <glib/gstdio.h>
#include <string.h>

#include "store/json_scan.h"
#include "text/tokenizer_class.h"

/* The memory that a file's text and the tables made from it take, for each of its bytes. */
enum { TABLES_PER_BYTE = 8 };

static bool has_file(const char *folder, const char *name) {
    g_autofree char *path = g_build_filename(folder, name, NULL);
    return g_file_test(path, G_FILE_TEST_EXISTS);
}

/* Makes `name` the file that messages speak of, and reads it. */
static emo_status read_text(tokenizer_files *files, const char *folder, const char *name,
                            char **contents, emo_error *error) {
    g_free(files->path);
    files->path = g_build_filename(folder, name, NULL);
    GStatBuf status;
    if (g_stat(files->path, &status) != 0 || !S_ISREG(status.st_mode))
        return FAIL(error, EMO_BAD_INPUT, "there is no such file");
    if (status.st_size > TOKENIZER_MAX_BYTES)
        return FAIL(error, EMO_BAD_INPUT, "it is over the limit of %d MB",
                    TOKENIZER_MAX_BYTES >> 20);
    if (!memory_has_room(status.st_size, TABLES_PER_BYTE))
        return FAIL_MEMORY(error, files->path);
    g_autoptr(GError) failure = NULL;
    gsize length = 0;
    if (!g_file_get_contents(files->path, contents, &length, &failure))
        return FAIL(error, EMO_BAD_INPUT, "%s", failure->message);
    if (!g_utf8_validate_len(*contents, length, NULL))
        return FAIL(error, EMO_BAD_INPUT, "it is not UTF-8 text");
    return EMO_OK;
}

static emo_status parse_object(const char *text, json_t **object, emo_error *error) {
    json_error_t failure;
    *object = json_loads(text, JSON_DECODE_INT_AS_REAL, &failure);
    if (!json_is_object(*object))
        return FAIL(error, EMO_BAD_INPUT, "it is not a valid JSON object (%s)",
                    *object ? "an array" : failure.text);
    return EMO_OK;
}

/* Adds the members of an optional JSON file to `settings`. */
static emo_status read_settings(tokenizer_files *files, const char *folder, const char *name,
                                json_t *settings, emo_error *error) {
    if (!has_file(folder, name))
        return EMO_OK;
    g_autofree char *contents = NULL;
    json_auto_t *object = NULL;
    TRY(read_text(files, folder, name, &contents, error));
    TRY(parse_object(contents, &object, error));
    json_object_update(settings, object);
    return EMO_OK;
}

static emo_status scan_outcome(const json_scan *scan, const char *contents, emo_error *error) {
    if (scan->failed)
        return FAIL(error, EMO_BAD_INPUT, "its JSON %s at byte %td",
                    *scan->at ? "is malformed" : "ends too early", scan->at - contents);
    return EMO_OK;
}

static json_scan scan_of(const char *contents) {
    return (json_scan){.at = contents, .end = contents + strlen(contents)};
}

static span scan_string(json_scan *scan, GString *room) {
    size_t size;
    const char *text = scan_text(scan, room, &size);
    return (span){text, text + size};
}

/* Takes the colon too. */
static span scan_key(json_scan *scan, GString *room) {
    const span key = scan_string(scan, room);
    scan_expect(scan, ':');
    return key;
}

static bool span_is(span text, const char *word) {
    return span_length(text) == strlen(word) && memcmp(text.start, word, strlen(word)) == 0;
}

static emo_status add_piece(tokenizer_files *files, span piece, double id, emo_error *error) {
    if (id < 0 || id >= TOKENIZER_MAX_ID || id != (int32_t)id)
        return FAIL(error, EMO_BAD_INPUT, "a token's id is not a whole number from 0 to %d",
                    TOKENIZER_MAX_ID - 1);
    if (span_length(piece) > TOKEN_MAX_BYTES)
        return FAIL(error, EMO_BAD_INPUT, "token %d is over the limit of %d bytes", (int32_t)id,
                    TOKEN_MAX_BYTES);
    vocabulary_add(files->pieces, piece, (int32_t)id);
    files->id_count = MAX(files->id_count, (size_t)id + 1);
    return EMO_OK;
}

/* {"piece": id, ...} */
static emo_status scan_ids(tokenizer_files *files, json_scan *scan, emo_error *error) {
    g_autoptr(GString) room = g_string_new(NULL);
    for (bool more = scan_open(scan, '{'); more; more = scan_more(scan, '}')) {
        const span piece = scan_key(scan, room);
        const double id = scan_number(scan);
        TRY(add_piece(files, piece, id, error));
    }
    return EMO_OK;
}

/* [["piece", score], ...] */
static emo_status scan_scores(tokenizer_files *files, json_scan *scan, emo_error *error) {
    g_autoptr(GString) room = g_string_new(NULL);
    for (bool more = scan_open(scan, '['); more; more = scan_more(scan, ']')) {
        scan_expect(scan, '[');
        const span piece = scan_string(scan, room);
        scan_expect(scan, ',');
        const double score = scan_number(scan);
        scan_expect(scan, ']');
        TRY(add_piece(files, piece, files->scores->len, error));
        g_array_append_val(files->scores, score);
    }
    return EMO_OK;
}

/* `joined` is the merged piece, and the left one has its first `split` bytes. */
static emo_status add_merge(tokenizer_files *files, const GString *joined, size_t split,
                            emo_error *error) {
    const span all = span_of(joined);
    const merge_rule rule = {vocabulary_find(files->pieces, (span){all.start, all.start + split}),
                             vocabulary_find(files->pieces, (span){all.start + split, all.end}),
                             vocabulary_find(files->pieces, all)};
    if (rule.left == NO_TOKEN || rule.right == NO_TOKEN || rule.merged == NO_TOKEN)
        return FAIL(error, EMO_BAD_INPUT, "merge %u is not of two tokens in the vocabulary",
                    files->merges->len + 1);
    g_array_append_val(files->merges, rule);
    return EMO_OK;
}

/* "left right" */
static emo_status add_spaced_merge(tokenizer_files *files, GString *text, emo_error *error) {
    const size_t split = strcspn(text->str, " ");
    return add_merge(files, g_string_erase(text, (gssize)split, split < text->len), split, error);
}

/* ["left right", ...] or [["left", "right"], ...] */
static emo_status scan_merges(tokenizer_files *files, json_scan *scan, emo_error *error) {
    g_autoptr(GString) text = g_string_new(NULL), room = g_string_new(NULL);
    for (bool more = scan_open(scan, '['); more; more = scan_more(scan, ']')) {
        const bool paired = scan_peek(scan) == '[' && scan_open(scan, '[');
        span_append(g_string_truncate(text, 0), scan_string(scan, room));
        const size_t split = text->len;
        if (paired) {
            scan_expect(scan, ',');
            span_append(text, scan_string(scan, room));
            scan_expect(scan, ']');
        }
        if (!scan->failed)
            TRY(paired ? add_merge(files, text, split, error)
                       : add_spaced_merge(files, text, error));
    }
    return EMO_OK;
}

/* tokenizer.json, parted into its two long lists and the rest. */
typedef struct parted_json {
    GString *rest;
    const char *copied; /* `rest` has all that comes before this */
    json_scan vocab;
    json_scan merges;
} parted_json;

static void part_model(json_scan *scan, parted_json *parts) {
    g_autoptr(GString) room = g_string_new(NULL);
    for (bool more = scan_open(scan, '{'); more; more = scan_more(scan, '}')) {
        const span key = scan_key(scan, room);
        const char *value = scan_skip(scan);
        const bool is_vocab = span_is(key, "vocab");
        if (!is_vocab && !span_is(key, "merges"))
            continue;
        *(is_vocab ? &parts->vocab : &parts->merges) = (json_scan){.at = value, .end = scan->end};
        span_append(parts->rest, (span){parts->copied, value});
        g_string_append(parts->rest, "null");
        parts->copied = scan->at;
    }
}

static emo_status part_json(const char *contents, parted_json *parts, emo_error *error) {
    g_autoptr(GString) room = g_string_new(NULL);
    json_scan scan = scan_of(contents);
    for (bool more = scan_open(&scan, '{'); more; more = scan_more(&scan, '}')) {
        if (span_is(scan_key(&scan, room), "model"))
            part_model(&scan, parts);
        else
            scan_skip(&scan);
    }
    TRY(scan_outcome(&scan, contents, error));
    g_string_append(parts->rest, parts->copied);
    return parts->vocab.at ? EMO_OK : FAIL(error, EMO_BAD_INPUT, "it has no model.vocab");
}

static emo_status read_tokenizer_json(tokenizer_files *files, const char *folder,
                                      emo_error *error) {
    g_autofree char *contents = NULL;
    TRY(read_text(files, folder, "tokenizer.json", &contents, error));
    g_autoptr(GString) rest = g_string_new(NULL);
    parted_json parts = {.rest = rest, .copied = contents};
    TRY(part_json(contents, &parts, error));
    TRY(parse_object(rest->str, &files->steps, error));

    const bool scored = scan_peek(&parts.vocab) == '[';
    TRY((scored ? scan_scores : scan_ids)(files, &parts.vocab, error));
    TRY(scan_outcome(&parts.vocab, contents, error));

    /* Older files leave the model's type to be seen from its members. */
    json_t *model = json_object_get(files->steps, "model");
    if (!json_object_get(model, "type"))
        json_object_set_new(model, "type",
                            json_string(scored            ? "Unigram"
                                        : parts.merges.at ? "BPE"
                                                          : "WordPiece"));
    if (!parts.merges.at || *json_text_or(model, "continuing_subword_prefix", ""))
        return EMO_OK; /* merges with a prefix are refused later, by name */
    TRY(scan_merges(files, &parts.merges, error));
    return scan_outcome(&parts.merges, contents, error);
}

/* Takes a line off the front of `text`, and returns it without trailing white space. */
static span take_line(const char **text) {
    const span line = {*text, strchrnul(*text, '\n')};
    *text = *line.end ? line.end + 1 : line.end;
    return span_trim(line, false, true);
}

static emo_status read_vocab_txt(tokenizer_files *files, const char *folder, emo_error *error) {
    g_autofree char *contents = NULL;
    TRY(read_text(files, folder, "vocab.txt", &contents, error));
    for (const char *at = contents; *at;)
        TRY(add_piece(files, take_line(&at), (double)files->id_count, error));
    return EMO_OK;
}

static emo_status read_vocab_and_merges(tokenizer_files *files, const char *folder,
                                        emo_error *error) {
    g_autofree char *vocab = NULL;
    TRY(read_text(files, folder, "vocab.json", &vocab, error));
    json_scan scan = scan_of(vocab);
    TRY(scan_ids(files, &scan, error));
    TRY(scan_outcome(&scan, vocab, error));

    g_autofree char *merges = NULL;
    g_autoptr(GString) line = g_string_new(NULL);
    TRY(read_text(files, folder, "merges.txt", &merges, error));
    for (const char *at = merges; *at;) {
        span_append(g_string_truncate(line, 0), take_line(&at));
        if (line->len > 0 && !g_str_has_prefix(line->str, "#version"))
            TRY(add_spaced_merge(files, line, error));
    }
    return EMO_OK;
}

static emo_status read_folder(tokenizer_files *files, const char *folder, emo_error *error) {
    json_auto_t *settings = json_object();
    TRY(read_settings(files, folder, "tokenizer_config.json", settings, error));
    if (has_file(folder, "tokenizer.json")) {
        TRY(read_tokenizer_json(files, folder, error));
    } else {
        json_auto_t *added_ids = json_object();
        TRY(read_settings(files, folder, "special_tokens_map.json", settings, error));
        TRY(read_settings(files, folder, "added_tokens.json", added_ids, error));
        const bool is_bert = has_file(folder, "vocab.txt");
        TRY((is_bert ? read_vocab_txt : read_vocab_and_merges)(files, folder, error));
        TRY(tokenizer_class_describe(files, is_bert, settings, added_ids, error));
    }
    tokenizer_class_override(files->steps, settings);
    return EMO_OK;
}

emo_status tokenizer_files_read(const char *folder, tokenizer_files **files, emo_error *error) {
    if (!has_file(folder, "tokenizer.json") && !has_file(folder, "vocab.txt") &&
        !has_file(folder, "vocab.json"))
        return FAIL(error, EMO_BAD_INPUT,
                    "%s has no tokenizer: it needs tokenizer.json, vocab.txt, or vocab.json with "
                    "merges.txt",
                    folder);
    AUTO(tokenizer_files) read = g_new0(tokenizer_files, 1);
    read->pieces = vocabulary_new();
    read->scores = g_array_new(FALSE, FALSE, sizeof(double));
    read->merges = g_array_new(FALSE, FALSE, sizeof(merge_rule));
    const emo_status status = read_folder(read, folder, error);
    if (status == EMO_NO_MEMORY)
        return status;
    if (status != EMO_OK) {
        const emo_error cause = error ? *error : (emo_error){0};
        return FAIL(error, status, "cannot use %s: %s; if it is damaged, fetch the model again",
                    read->path, cause.message);
    }
    *files = TAKE(read);
    return EMO_OK;
}

void tokenizer_files_free(tokenizer_files *files) {
    if (!files)
        return;
    g_free(files->path);
    json_decref(files->steps);
    vocabulary_free(files->pieces);
    g_array_unref(files->scores);
    g_array_unref(files->merges);
    g_free(files);
}

static void add_steps(GPtrArray *steps, const json_t *step, const char *members) {
    if (!step_is(step, "Sequence")) {
        g_ptr_array_add(steps, (json_t *)step);
        return;
    }
    const json_t *list = json_object_get(step, members);
    for (size_t i = 0; i < json_array_size(list); i++)
        add_steps(steps, json_array_get(list, i), members);
}

GPtrArray *steps_flatten(const json_t *stage, const char *members) {
    GPtrArray *steps = g_ptr_array_new();
    if (stage && !json_is_null(stage))
        add_steps(steps, stage, members);
    return steps;
}
