/* One table as CSV, LaTeX and text, and the sources of the methods paragraph. */
#include <string.h>

#include "base/random.h"
#include "report/latex.h"
#include "report/references.h"
#include "support/check.h"

extern const char report_methods[];

static void a_table_shows_the_columns_that_its_rows_have(void **state G_GNUC_UNUSED) {
    json_t *rows = json_loads("[{\"name\": \"=a\", \"n\": 1200, \"gap\": {\"value\": -1.26, "
                              "\"low\": -2.0, \"high\": 0.5}, \"none\": {\"value\": null}},"
                              " {\"name\": \"b_c\", \"n\": 3}]",
                              0, NULL);
    g_autoptr(tabular) table =
        tabular_new(rows, COLUMNS({"name", "Name", 0, NULL}, {"n", "Texts", 0, NULL},
                                  {"none", "None", 1, NULL}, {"gap", "Gap", 1, NULL}));
    g_autoptr(GString) sheet = g_string_new(NULL), tex = g_string_new(NULL);
    g_autoptr(GString) screen = g_string_new(NULL);
    tabular_sheet(table, sheet);
    assert_string_equal(sheet->str,
                        "name,n,gap,gap_low,gap_high\n'=a,1200,-1.26,-2.00,0.50\nb_c,3,,,\n");
    latex_table(tex, table, "gaps", "In %");
    assert_non_null(strstr(tex->str, "=a & 1,200 & $-$1.3 & {\\scriptsize[$-$2.0, 0.5]} \\\\\n"
                                     "b\\_c & 3 &  & \\\\\n\\bottomrule"));
    assert_non_null(strstr(tex->str, "\\caption{In \\%}\n\\label{tab:gaps}"));
    tabular_print(table, screen);
    assert_non_null(strstr(screen->str, "-1.3 (-2.0 to 0.5)"));
}

static void letters_are_spelt_for_pdflatex_or_kept_in_runs(void **state G_GNUC_UNUSED) {
    static const char *const CASES[][2] = {
        {"Ärger, naïve", "\\\"{A}rger, na\\\"{\\i}ve"},
        {"e\u0301--", "\\'{e}-{}-"},
        {"λ = 1", "$\\lambda$ = 1"},
        {"λα 喜", "\\unicodetext{λα}{U+03BB 03B1} \\unicodetext{喜}{U+559C}"},
        {"a\033\nb", "a  b"}};
    for (size_t i = 0; i < G_N_ELEMENTS(CASES); i++) {
        g_autoptr(GString) tex = g_string_new(NULL);
        latex_text(tex, CASES[i][0]);
        assert_string_equal(tex->str, CASES[i][1]);
    }
}

static void no_text_leaves_a_command_or_an_open_group(void **state G_GNUC_UNUSED) {
    static const char *const PIECES[] = {"\\", "{", "}", "^",     "%",   "$", "&",
                                         "#",  "_", "~", "input", "5c",  " ", "\n",
                                         "[",  "é", "я", "\xff",  "\033"};
    rng draws = rng_derive(1, "latex", 0);
    g_autoptr(GRegex) ours = g_regex_new(
        "\\\\([{}$&#%_^~']|textbackslash(?={)|allowbreak(?={)|unicodetext(?={))", 0, 0, NULL);
    for (int round = 0; round < 2000; round++) {
        g_autoptr(GString) text = g_string_new(NULL), tex = g_string_new(NULL);
        for (int i = 0; i < 12; i++)
            g_string_append(text, PIECES[rng_below(&draws, G_N_ELEMENTS(PIECES))]);
        latex_text(tex, text->str);
        g_autofree char *rest = g_regex_replace_literal(ours, tex->str, -1, 0, "", 0, NULL);
        assert_null(strpbrk(rest, "\\^%$&#_~\n\033"));
        int depth = 0;
        for (const char *at = rest; *at && depth >= 0; at++)
            depth += (*at == '{') - (*at == '}');
        assert_int_equal(depth, 0);
    }
}

static void every_citation_has_its_entry_and_every_entry_a_use(void **state G_GNUC_UNUSED) {
    g_autoptr(GPtrArray) works = references_load();
    g_autoptr(GString) sentences = g_string_new(strstr(report_methods, "\n== "));
    for (guint i = 0; i < works->len; i++) {
        const reference *work = works->pdata[i];
        assert_true(g_string_replace(sentences, work->key, "", 0) > 0 || work->aliases[0]);
        assert_null(strpbrk(work->line, "\\{}"));
    }
    assert_false(g_regex_match_simple("\\[,*[^],]", sentences->str, 0, 0));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_table_shows_the_columns_that_its_rows_have),
        cmocka_unit_test(letters_are_spelt_for_pdflatex_or_kept_in_runs),
        cmocka_unit_test(no_text_leaves_a_command_or_an_open_group),
        cmocka_unit_test(every_citation_has_its_entry_and_every_entry_a_use),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
