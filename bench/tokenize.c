/* bench_tokenize FOLDER MAX_LENGTH TEXTS IDS: tokenizes the NUL-terminated texts in the file TEXTS,
 * writes each one's length and then all ids to IDS as 32-bit integers, and prints the times. That
 * of encoding is a second call's, as the peer's is. */
#include <glib.h>
#include <stdio.h>
#include <string.h>

#include "base/progress.h"
#include "text/tokenizer.h"

static bool write_ids(const token_list *tokens, const char *path) {
    g_autoptr(GArray) out = g_array_new(FALSE, FALSE, sizeof(int32_t));
    for (size_t t = 0; t < tokens->texts; t++) {
        const int32_t length = token_list_length(tokens, t);
        g_array_append_val(out, length);
    }
    g_array_append_vals(out, tokens->ids, (guint)tokens->starts[tokens->texts]);
    return g_file_set_contents(path, out->data, (gssize)(out->len * sizeof(int32_t)), NULL);
}

static emo_status run(char **arguments, emo_error *error) {
    g_autofree char *contents = NULL;
    gsize size = 0;
    if (!g_file_get_contents(arguments[3], &contents, &size, NULL))
        return FAIL(error, EMO_BAD_INPUT, "cannot read %s", arguments[3]);
    g_autoptr(GPtrArray) texts = g_ptr_array_new();
    for (char *at = contents; at < contents + size; at += strlen(at) + 1)
        g_ptr_array_add(texts, at);

    AUTO(tokenizer) loaded = NULL;
    AUTO(token_list) tokens = NULL;
    size_t cut = 0;
    const double start = clock_seconds();
    TRY(tokenizer_load(arguments[1], &loaded, error));
    const double ready = clock_seconds();
    double begun = 0;
    for (int call = 0; call < 2; call++) {
        token_list_free(TAKE(tokens));
        cut = 0;
        begun = clock_seconds();
        TRY(tokenizer_encode(loaded, (const char *const *)texts->pdata, texts->len,
                             (int)strtol(arguments[2], NULL, 10), &tokens, &cut, error));
    }
    printf("{\"load_seconds\": %f, \"encode_seconds\": %f, \"cut\": %zu}\n", ready - start,
           clock_seconds() - begun, cut);
    return write_ids(tokens, arguments[4]) ? EMO_OK
                                           : FAIL(error, EMO_FAILED, "cannot write the ids");
}

int main(int count, char **arguments) {
    emo_error error = {.message = "usage: bench_tokenize FOLDER MAX_LENGTH TEXTS IDS"};
    if (count == 5 && run(arguments, &error) == EMO_OK)
        return 0;
    fprintf(stderr, "%s\n", error.message);
    return 1;
}
