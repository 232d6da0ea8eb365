/* The head of assets/methods.txt explains its notation. Only that file is searched for slots and
 * citations, never a value from the run. */
#include "report/prose.h"

#include <string.h>

#include "report/format.h"
#include "report/latex.h"
#include "report/references.h"
#include "store/json_file.h"

extern const char report_methods[];

typedef struct writer {
    prose out;
    const json_t *run;
    GPtrArray *works;
    GHashTable *cited;
} writer;

static bool holds(const json_t *run, const char *condition) {
    if (*condition == '!')
        return !holds(run, condition + 1);
    g_auto(GStrv) words = g_strsplit_set(condition, "=|", -1);
    const json_t *value = json_at(run, words[0]);
    if (words[1])
        return json_is_string(value) &&
               g_strv_contains((const char *const *)words + 1, json_string_value(value));
    return json_is_true(value) || json_number_value(value) != 0 || json_string_length(value) ||
           json_array_size(value) || json_object_size(value);
}

/* Whether its conditions hold, and the run has a value for each slot. */
static bool applies(const json_t *run, const char *conditions, const char *sentence) {
    g_auto(GStrv) each = g_strsplit(conditions, " ", -1);
    for (char **condition = each; *condition; condition++)
        if (**condition && !holds(run, *condition))
            return false;
    for (const char *slot = sentence; (slot = strchr(slot, '{'));) {
        slot++;
        g_autofree char *path = g_strndup(slot, strcspn(slot, ":}"));
        if (!json_at(run, path) || json_is_null(json_at(run, path)))
            return false;
    }
    return true;
}

static void say(writer *self, const char *text) {
    g_autofree char *plain = format_plain(text);
    g_string_append(self->out.plain, plain);
    latex_text(self->out.tex, plain);
}

static const char *alias_among(const reference *work, char **names) {
    for (char **alias = work->aliases; *alias; alias++)
        for (char **name = names; *name; name++)
            if (g_ascii_strcasecmp(*alias, *name) == 0)
                return *alias;
    return NULL;
}

/* Cites the works with these keys or aliases. */
static void cite(writer *self, char **names) {
    size_t count = 0;
    for (guint i = 0; i < self->works->len; i++) {
        reference *work = self->works->pdata[i];
        if (!g_strv_contains((const char *const *)names, work->key) && !alias_among(work, names))
            continue;
        g_string_append_printf(self->out.plain, "%s%s", count ? "; " : " (", work->mention);
        g_string_append_printf(self->out.tex, "%s%s", count++ ? "," : "~\\citep{", work->key);
        g_hash_table_add(self->cited, work);
    }
    g_string_append(self->out.plain, count ? ")" : "");
    g_string_append(self->out.tex, count ? "}" : "");
}

/* A published corpus goes by its authors' spelling. */
static void say_corpus(writer *self, const json_t *corpus) {
    const char *known = json_text_or(corpus, "corpus", NULL);
    const char *name = json_text_or(corpus, "name", "");
    char *names[] = {(char *)known, NULL};
    for (guint i = 0; i < self->works->len; i++)
        if (alias_among(self->works->pdata[i], names))
            name = alias_among(self->works->pdata[i], names);
    say(self, name);
    cite(self, names);
}

static void say_slot(writer *self, const char *slot) {
    g_auto(GStrv) parts = g_strsplit(slot, ":", 2);
    const json_t *value = json_at(self->run, parts[0]);
    const char *form = parts[1] ? parts[1] : "";
    const size_t items = json_array_size(value) + json_object_size(value);
    g_autofree char *text = cell_typeset(value, *form ? g_ascii_digit_value(*form) : AS_GIVEN);
    if (g_str_equal(form, "corpora")) {
        for (size_t i = 0; i < items; i++) {
            say(self, i == 0 ? "" : i + 1 < items ? ", " : " and ");
            say_corpus(self, json_array_get(value, i));
        }
    } else if (g_str_equal(form, "model")) {
        g_auto(GStrv) names = g_strsplit_set(text, "/@", -1);
        say(self, text);
        cite(self, names);
    } else if (g_ascii_isalpha(*form)) {
        const size_t count = items + (size_t)json_integer_value(value);
        g_autofree char *counted = format_counted(count, form);
        say(self, counted);
    } else {
        say(self, text);
    }
}

static void say_sentence(writer *self, const char *sentence) {
    if (self->out.plain->len && !strchr(",.;", *sentence)) {
        g_string_append_c(self->out.plain, ' ');
        g_string_append_c(self->out.tex, '\n');
    }
    g_auto(GStrv) pieces = g_regex_split_simple("(\\{.*?\\}| \\[.*?\\])", sentence, 0, 0);
    for (size_t i = 0; pieces[i]; i++) {
        char *piece = pieces[i];
        if (i % 2 == 0) {
            say(self, piece);
            continue;
        }
        piece[strlen(piece) - 1] = '\0';
        if (*piece == '{') {
            say_slot(self, piece + 1);
        } else {
            g_auto(GStrv) keys = g_strsplit(piece + strlen(" ["), ",", -1);
            cite(self, keys);
        }
    }
}

static void list_references(writer *self) {
    g_string_append(self->out.tex, "\n");
    g_string_append(self->out.plain, g_hash_table_size(self->cited) ? "\n\nReferences\n" : "\n");
    for (guint i = 0; i < self->works->len; i++) {
        const reference *work = self->works->pdata[i];
        if (!g_hash_table_contains(self->cited, work))
            continue;
        g_string_append_printf(self->out.plain, "\n%s\n", work->line);
        g_string_append_printf(self->out.bibtex, "%s%s\n", self->out.bibtex->len ? "\n" : "",
                               work->entry);
    }
}

/* A frozen classifier's encoder is opened first, and any other that finds the topics after it. */
static json_t *last_embedder(const json_t *manifest) {
    const json_t *models = json_object_get(manifest, "models");
    json_t *found = NULL;
    for (size_t i = 0; i < json_array_size(models); i++)
        if (member_is(json_array_get(models, i), "use", "embeddings"))
            found = json_array_get(models, i);
    return found;
}

prose prose_of_run(const json_t *result, const json_t *manifest) {
    json_auto_t *run = json_copy((json_t *)result);
    json_object_update_new(run, json_pack("{sO sO? sO? sO?}", "manifest", manifest, "command",
                                          json_object_get(manifest, "command"), "options",
                                          json_object_get(manifest, "options"), "embedder",
                                          last_embedder(manifest)));
    g_autoptr(GPtrArray) works = references_load();
    g_autoptr(GHashTable) cited = g_hash_table_new(NULL, NULL);
    writer self = {{g_string_new(NULL), g_string_new(NULL), g_string_new(NULL)}, run, works, cited};
    g_auto(GStrv) entries = g_regex_split_simple("\n(?! )", report_methods, 0, 0);
    const char *section = "";
    for (char **entry = entries; *entry; entry++) {
        if (g_str_has_prefix(*entry, "=="))
            section = *entry + strlen("==");
        if (!g_str_has_prefix(*entry, "- "))
            continue;
        g_auto(GStrv) lines = g_regex_split_simple("\n +", *entry + strlen("- "), 0, 0);
        g_autofree char *whole = g_strjoinv(" ", lines);
        g_auto(GStrv) halves = g_strsplit(whole, "? ", 2);
        const char *sentence = halves[1] ? halves[1] : halves[0];
        if (applies(run, section, "") && applies(run, halves[1] ? halves[0] : "", sentence))
            say_sentence(&self, sentence);
    }
    list_references(&self);
    return self.out;
}

void prose_clear(prose *text) {
    g_string_free(text->tex, TRUE);
    g_string_free(text->plain, TRUE);
    g_string_free(text->bibtex, TRUE);
}
