#include "report/export.h"

#include <dlfcn.h>
#include <string.h>

#include "base/module.h"
#include "report/exhibits.h"
#include "report/figures/module.h"
#include "report/latex.h"
#include "report/prose.h"
#include "store/json_file.h"
#include "store/staging.h"
#include "study/manifest.h"

static const struct {
    const char *command;
    exhibits_fn *gather;
} KINDS[] = {{"audit", exhibits_of_audit},        {"topics", exhibits_of_topics},
             {"crossval", exhibits_of_crossval},  {"evaluate", exhibits_of_evaluate},
             {"transfer", exhibits_of_transfer},  {"table", exhibits_of_table},
             {"agreement", exhibits_of_agreement}};

typedef struct exporter {
    const staging *draft;
    const progress *listener;
    const exhibits *shown;
    json_t *files;
    GString *document; /* paper.tex, which takes in all else */
    bool needs_unicode;
} exporter;

static emo_status put(exporter *self, const char *prefix, const char *name, const char *suffix,
                      const GString *content, emo_error *error) {
    g_autofree char *file = g_strconcat(prefix, name, suffix, NULL);
    g_autofree char *path = folder_file(staging_folder(self->draft), file);
    json_array_append_new(self->files, json_string(file));
    return file_write(path, FILE_QUICK, content->str, content->len, error);
}

/* `tex` gets the macros that it uses, and paper.tex takes it in. */
static emo_status put_latex(exporter *self, const char *prefix, const char *name, GString *tex,
                            emo_error *error) {
    self->needs_unicode |= latex_define_macros(tex);
    g_string_append_printf(self->document, "\\input{%s%s}\n", prefix, name);
    return put(self, prefix, name, ".tex", tex, error);
}

static emo_status put_figure(void *context, size_t index, int format, const GString *file,
                             double width, emo_error *error) {
    static const char *const SUFFIXES[] = {
        [FIGURE_PDF] = ".pdf", [FIGURE_SVG] = ".svg", [FIGURE_PNG] = ".png"};
    exporter *self = context;
    const json_t *figure = json_array_get(self->shown->figures, index);
    const char *name = json_text_or(figure, "name", "");
    TRY(put(self, "figure-", name, SUFFIXES[format], file, error));
    if (format != FIGURE_PDF)
        return EMO_OK;
    g_autoptr(GString) tex = g_string_new(NULL);
    latex_figure(tex, name, json_text_or(figure, "caption", ""), width > COLUMN_WIDTH);
    TRY(put_latex(self, "figure-", name, tex, error));
    g_string_append(self->document, index % 8 == 7 ? "\\clearpage\n" : "");
    return progress_report(self->listener, "Drawing figures", (double)index + 1,
                           (double)json_array_size(self->shown->figures), error);
}

/* The module is never unloaded, since Pango leaves types and threads behind. */
static emo_status put_figures(exporter *self, emo_error *error) {
    /* Pango aborts unless it can start its threads, each with a stack and a heap. */
    enum { DRAWING_BYTES = 160 << 20 };
    if (!json_array_size(self->shown->figures))
        return EMO_OK;
    if (!memory_has_room(DRAWING_BYTES, 1))
        return FAIL_MEMORY(error, "drawing figures");
    void *library = module_load(FIGURES_MODULE_FILE);
    figures_draw_fn *draw =
        library ? (figures_draw_fn *)dlsym(library, FIGURES_MODULE_ENTRY) : NULL;
    if (!draw)
        return FAIL(error, EMO_FAILED,
                    "the module that draws figures cannot be loaded (%s); install cairo and Pango, "
                    "or emotopic again",
                    dlerror());
    bool lacks_glyphs = false;
    TRY(draw(self->shown->figures, put_figure, self, &lacks_glyphs, error));
    if (lacks_glyphs)
        progress_note(self->listener,
                      "No installed font has some characters of the names, so figures show boxes "
                      "for them. On Debian, install fonts-noto-core and fonts-noto-cjk");
    return EMO_OK;
}

static emo_status put_tables(exporter *self, emo_error *error) {
    for (guint i = 0; i < self->shown->tables->len; i++) {
        const captioned_table *entry = &g_array_index(self->shown->tables, captioned_table, i);
        g_autoptr(GString) sheet = g_string_new(NULL), tex = g_string_new(NULL);
        tabular_sheet(entry->table, sheet);
        latex_table(tex, entry->table, entry->name, entry->caption);
        g_string_append(self->document, i % 4 == 0 ? "\\clearpage\n" : "");
        TRY(put(self, "table-", entry->name, ".csv", sheet, error));
        TRY(put_latex(self, "table-", entry->name, tex, error));
    }
    return EMO_OK;
}

static emo_status put_methods(exporter *self, const finished_run *run, emo_error *error) {
    g_auto(prose) methods = prose_of_run(run->result, run->manifest);
    g_string_prepend(methods.tex, "% Needs \\usepackage{natbib} and references.bib\n");
    TRY(put_latex(self, "", "methods", methods.tex, error));
    if (methods.bibtex->len)
        g_string_append(self->document,
                        "\\bibliographystyle{plainnat}\n\\bibliography{references}\n");
    TRY(put(self, "", "methods", ".txt", methods.plain, error));
    return put(self, "", "references", ".bib", methods.bibtex, error);
}

/* An export's manifest lists its files, so that the next can remove them and none of the user's. */
static emo_status put_manifest(exporter *self, const json_t *manifest, const folder *place,
                               emo_error *error) {
    json_auto_t *own = json_copy((json_t *)manifest), *earlier = NULL;
    g_autofree char *path = folder_file(staging_folder(self->draft), RUN_MANIFEST_FILE);
    json_array_append_new(self->files, json_string(RUN_MANIFEST_FILE));
    json_object_set(own, "exported", self->files);
    TRY(json_file_save(path, FILE_QUICK, own, error));
    if (json_file_load_optional(folder_path(place), RUN_MANIFEST_FILE, &earlier, NULL) != EMO_OK)
        return EMO_OK;
    const json_t *names = json_object_get(earlier, "exported");
    for (size_t i = 0; i < json_array_size(names); i++) {
        const char *name = json_string_value(json_array_get(names, i));
        if (name && g_regex_match_simple("^(figure|table)-[a-z0-9-]*\\.[a-z]{3}\\z", name, 0, 0))
            TRY(staging_retire(self->draft, name, error));
    }
    return EMO_OK;
}

static emo_status put_all(exporter *self, const finished_run *run, const folder *place,
                          emo_error *error) {
    TRY(put_methods(self, run, error));
    TRY(put_figures(self, error));
    TRY(put_tables(self, error));
    TRY(put(self, "", "paper", ".tex", g_string_append(self->document, "\\end{document}\n"),
            error));
    if (self->needs_unicode)
        progress_note(self->listener,
                      "pdfLaTeX will show some characters of the names as code points. XeLaTeX and "
                      "LuaLaTeX print them, given a font that has them");
    TRY(put_manifest(self, run->manifest, place, error));
    return staging_commit(self->draft, error);
}

emo_status export_write(const finished_run *run, const folder *place, const progress *listener,
                        json_t *files, emo_error *error) {
    const char *command = json_text_or(run->manifest, "command", "");
    size_t kind = 0;
    while (kind < COUNT_OF(KINDS) && strcmp(KINDS[kind].command, command) != 0)
        kind++;
    if (kind == COUNT_OF(KINDS))
        return FAIL(error, EMO_BAD_INPUT,
                    "this version cannot export a run of \"%s\"; use the emotopic that made it",
                    command);
    g_auto(exhibits) shown = exhibits_new();
    KINDS[kind].gather(&shown, run->result, run->map);

    AUTO(staging) draft = NULL;
    g_autoptr(GString) document =
        g_string_new("\\documentclass[twocolumn]{article}\n"
                     "\\usepackage[a4paper,margin=2.4cm,columnsep=0.6cm]{geometry}\n"
                     "\\usepackage{booktabs,graphicx}\n\\usepackage[round]{natbib}\n"
                     "\\sloppy\n\\begin{document}\n\\section*{Method}\n");
    TRY(staging_begin(place, &draft, error));
    exporter self = {draft, listener, &shown, files, document, false};
    return put_all(&self, run, place, error);
}
