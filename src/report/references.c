#include "report/references.h"

#include <string.h>

extern const char report_references[];

/* Without BibTeX's braces, and "" if there is none. Each field of the file has a line of its own.
 */
static char *field(const char *entry, const char *name) {
    static const char *const SPELLINGS[][2] = {{"{\\\"a}", "ä"}, {"{\\\"o}", "ö"}, {"{\\'o}", "ó"},
                                               {"--", "–"},      {"{", ""},        {"}", ""}};
    g_autofree char *lead = g_strdup_printf("\n  %s = {", name);
    const char *found = strstr(entry, lead), *start = found ? found + strlen(lead) : "},\n";
    GString *value = g_string_new_len(start, strstr(start, "},\n") - start);
    for (size_t i = 0; i < G_N_ELEMENTS(SPELLINGS); i++)
        g_string_replace(value, SPELLINGS[i][0], SPELLINGS[i][1], 0);
    return g_string_free(value, FALSE);
}

static char *mention_of(char **authors, const char *year) {
    const guint count = g_strv_length(authors);
    const char *second = count == 2 ? authors[1] : "";
    return g_strdup_printf("%.*s%s%.*s, %s", (int)strcspn(authors[0], ","), authors[0],
                           count > 2    ? " et al."
                           : count == 2 ? " and "
                                        : "",
                           (int)strcspn(second, ","), second, year);
}

static char *line_of(const char *entry, char **authors, const char *year) {
    static const char *const PARTS[][3] = {{"title", " ", "."},  {"booktitle", " In ", ""},
                                           {"journal", " ", ""}, {"volume", ", ", ""},
                                           {"number", "(", ")"}, {"pages", ", ", ""}};
    g_autofree char *names = g_strjoinv("; ", authors);
    GString *line = g_string_new(NULL);
    g_string_printf(line, "%s (%s).", names, year);
    for (size_t i = 0; i < G_N_ELEMENTS(PARTS); i++) {
        g_autofree char *value = field(entry, PARTS[i][0]);
        if (*value)
            g_string_append_printf(line, "%s%s%s", PARTS[i][1], value, PARTS[i][2]);
    }
    return g_string_free(g_string_append_c(line, '.'), FALSE);
}

static void reference_free(gpointer pointer) {
    reference *work = pointer;
    g_free(work->key);
    g_free(work->entry);
    g_free(work->mention);
    g_free(work->line);
    g_strfreev(work->aliases);
    g_free(work);
}

GPtrArray *references_load(void) {
    GPtrArray *works = g_ptr_array_new_with_free_func(reference_free);
    g_auto(GStrv) entries = g_strsplit(report_references, "\n\n", -1);
    for (char **entry = entries; *entry; entry++) {
        const char *key = strchr(*entry, '{') + 1;
        g_autofree char *names = field(*entry, "author"), *year = field(*entry, "year");
        g_autofree char *aliases = field(*entry, "keywords");
        g_auto(GStrv) authors = g_strsplit(names, " and ", -1);
        reference *work = g_new(reference, 1);
        *work = (reference){g_strndup(key, strcspn(key, ",")), g_strchomp(g_strdup(*entry)),
                            mention_of(authors, year), line_of(*entry, authors, year),
                            g_strsplit(aliases, ", ", -1)};
        g_ptr_array_add(works, work);
    }
    return works;
}
