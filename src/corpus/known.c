#include "corpus/known.h"

#include <string.h>

#include "base/memory.h"
#include "corpus/suggest.h"

emo_status known_corpus_find(const char *name, const known_corpus **out, emo_error *error) {
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    for (const known_corpus *known = known_corpora; known->name; known++) {
        g_ptr_array_add(names, (gpointer)known->name);
        *out = known;
        if (g_ascii_strcasecmp(name, known->name) == 0)
            return EMO_OK;
    }
    g_autofree char *advice = suggest(name, (const char *const *)names->pdata, names->len);
    return FAIL(error, EMO_BAD_INPUT, "the corpus \"%s\" is unknown; %s", name, advice);
}

static bool has_columns(GPtrArray *names, const char *wanted) {
    g_auto(GStrv) parts = g_strsplit(wanted ? wanted : "", ",", -1);
    for (char **part = parts; *part; part++)
        if (!g_ptr_array_find_with_equal_func(names, *part, g_str_equal, NULL))
            return false;
    return true;
}

const known_corpus *known_corpus_recognise(GPtrArray *names) {
    for (const known_corpus *known = known_corpora; known->name; known++)
        if ((known->repairs || known->appraisals) && has_columns(names, known->text) &&
            has_columns(names, known->label) && has_columns(names, known->appraisals))
            return known;
    return NULL;
}

static void find_files(const char *folder, const GRegex *pattern, int depth, GPtrArray *paths) {
    g_autoptr(GDir) entries = g_dir_open(folder, 0, NULL);
    for (const char *name; entries && (name = g_dir_read_name(entries));) {
        g_autofree char *path = g_build_filename(folder, name, NULL);
        if (*name == '.')
            continue;
        if (g_regex_match(pattern, name, 0, NULL))
            g_ptr_array_add(paths, g_steal_pointer(&path));
        else if (depth > 0 && !g_file_test(path, G_FILE_TEST_IS_SYMLINK))
            find_files(path, pattern, depth - 1, paths);
    }
}

static int compare_paths(gconstpointer left, gconstpointer right) {
    return strcmp(*(char *const *)left, *(char *const *)right);
}

emo_status known_corpus_files(const known_corpus *known, const char *folder, GPtrArray *paths,
                              emo_error *error) {
    enum { DEPTH = 3 };
    for (const char *const *name = known->files; name && *name && paths->len == 0; name++) {
        g_autofree char *whole = g_strdup_printf("^%s(\\.gz)?$", *name);
        g_autoptr(GRegex) pattern = g_regex_new(whole, G_REGEX_CASELESS | G_REGEX_RAW, 0, NULL);
        find_files(folder, pattern, DEPTH, paths);
    }
    g_ptr_array_sort(paths, compare_paths);
    if (paths->len == 0 || (paths->len > 1 && !known->bare))
        return FAIL(error, EMO_BAD_INPUT, "this folder holds %s file of %s; name the file to read",
                    paths->len == 0 ? "no" : "more than one", known->name);
    return EMO_OK;
}

const char *swap_find(const text_swap *swaps, const char *from) {
    for (; swaps && swaps->from; swaps++)
        if (strcmp(swaps->from, from) == 0)
            return swaps->to;
    return NULL;
}

static void append_spaced(GString *out, char byte) {
    if (byte != ' ' || (out->len > 0 && out->str[out->len - 1] != ' '))
        g_string_append_c(out, byte);
}

void known_corpus_repair(const known_corpus *known, const char *text, GString *out) {
    g_string_truncate(out, 0);
    while (*text) {
        const text_swap *repair = known->repairs;
        while (repair->from &&
               (*text != *repair->from || strncmp(text, repair->from, strlen(repair->from)) != 0))
            repair++;
        if (!repair->from) {
            append_spaced(out, *text++);
            continue;
        }
        for (const char *to = repair->to; *to; to++)
            append_spaced(out, *to);
        text += strlen(repair->from);
    }
    if (out->len > 0 && out->str[out->len - 1] == ' ')
        g_string_truncate(out, out->len - 1);
}
