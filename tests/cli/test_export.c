/* The files for a paper, and the manifest. */
#include <string.h>

#include "cli/events.h"
#include "study/map_file.h"

#define AUDIT "emotopic audit --label label --topic place --folds 2 --epochs 3 --json" FROZEN " "

static char *contents(const char *path) {
    char *text = NULL;
    assert_true(g_file_get_contents(path, &text, NULL, NULL));
    return text;
}

static void the_manifest_names_the_run_and_no_folder(void **state G_GNUC_UNUSED) {
    write_events("events.csv", 90, 1);
    workspace_write("stop.txt", "the\n");
    G_GNUC_UNUSED json_auto_t *result =
        shell_json("HF_TOKEN=secret " AUDIT "\"$PWD/events.csv\" --seed 7 -o out "
                   "--methods mask --stop-words \"$PWD/stop.txt\"");
    json_auto_t *manifest = shell_json("cat out/manifest.json");
    assert_int_equal(number(manifest, "format"), 1);
    assert_int_equal(number(manifest, "seed"), 7);
    assert_int_equal(number(manifest, "options.folds"), 2);
    assert_int_equal(number(manifest, "options.margin"), 2);
    assert_string_equal(json_string_value(member(manifest, "models.0.name")), "tiny-encoder");
    static const char *const HASHED[][2] = {{"data.0.sha256", "events.csv"},
                                            {"files.stop-words.sha256", "stop.txt"},
                                            {"result.sha256", "out/result.json"}};
    for (size_t i = 0; i < G_N_ELEMENTS(HASHED); i++) {
        g_autofree char *script = g_strconcat("sha256sum ", HASHED[i][1], NULL);
        g_auto(printed) sum = shell(0, script);
        assert_memory_equal(sum.out, json_string_value(member(manifest, HASHED[i][0])), 64);
    }
    g_autofree char *text = contents("out/manifest.json");
    assert_null(strchr(text, '/'));
    assert_null(strstr(text, "secret"));
}

static void the_fingerprint_follows_the_rows_and_not_their_order(void **state G_GNUC_UNUSED) {
    json_auto_t *manifest =
        shell_json("(head -1 events.csv; tail -n +2 events.csv | sort) >sorted.csv && "
                   "sed '2s/joy/fear/' events.csv >changed.csv && emotopic agreement events.csv "
                   "sorted.csv changed.csv --label label -q -o votes >/dev/null && "
                   "cat votes/manifest.json");
    const json_t *first = member(manifest, "data.0.fingerprint");
    assert_true(json_equal(first, member(manifest, "data.1.fingerprint")));
    assert_false(json_equal(first, member(manifest, "data.2.fingerprint")));
}

static void tables_and_prose_hold_the_runs_numbers(void **state G_GNUC_UNUSED) {
    json_auto_t *result = shell_json("cat out/result.json");
    json_auto_t *exported = shell_json("emotopic export out --json");
    assert_string_equal(json_string_value(member(exported, "folder")), "out/paper");
    g_autofree char *sheet = contents("out/paper/table-findings.csv");
    g_auto(GStrv) cells = g_strsplit_set(sheet, ",\n", -1);
    assert_string_equal(cells[2], "points_low");
    assert_string_equal(cells[10], "Unseen-topic gap");
    assert_near(g_ascii_strtod(cells[12], NULL), number(result, "methods.baseline.excess_gap.low"),
                0.0051);

    g_autofree char *plain = contents("out/paper/methods.txt");
    assert_contains(plain, "events.csv for topic bias (Wegge and Klinger, 2024). It has 90 texts");
    assert_contains(plain, "The 2 topics were given");
    assert_contains(plain, "with seed 7.");
    g_autofree char *bibtex = contents("out/paper/references.bib");
    assert_contains(bibtex, "{wegge2024topic,");
    assert_null(strstr(bibtex, "ganin")); /* neither reversal nor clustering was used */
    assert_null(strstr(bibtex, "UMAP"));
}

static void the_paragraph_says_what_was_done_and_not_what_was_typed(void **state G_GNUC_UNUSED) {
    g_auto(printed) text =
        shell(0, AUDIT "events.csv --group none --methods poe,grl --strength 2 "
                       "--ramp-lambda --held-out 0 -o odd >/dev/null && emotopic "
                       "export odd >/dev/null && cat odd/paper/methods.txt");
    assert_contains(text.out, "Identical texts never fell");
    assert_contains(text.out, "the weight 2,");
    assert_contains(text.out, "λ rose from 0");
    assert_null(strstr(text.out, "left out of training"));
}

static void the_paragraph_says_that_topics_came_from_a_sample(void **state G_GNUC_UNUSED) {
    g_auto(printed) text =
        shell(0, "cp -r out few && sed -i 's/\"topic_sample\": null/\"topic_sample\": 10000/' "
                 "few/result.json && sed -i s/$(sha256sum <out/result.json | cut "
                 "-c-64)/$(sha256sum <few/result.json | cut -c-64)/ few/manifest.json && emotopic "
                 "export few >/dev/null && cat few/paper/methods.txt");
    g_autofree char *whole = contents("out/paper/methods.txt");
    assert_contains(text.out, "a random sample of 10,000 texts");
    assert_null(strstr(whole, "random sample"));
}

static void an_export_repeats_itself_and_spares_other_files(void **state G_GNUC_UNUSED) {
    g_auto(printed) same = shell(0, "emotopic export out -o again && diff -r out/paper again && "
                                    "! grep -a CreationDate again/*.pdf");
    g_auto(printed) left = shell(0, "touch again/figure-mine.pdf && emotopic export votes -o again "
                                    ">/dev/null && LC_ALL=C ls again | tr '\\n' ' '");
    assert_string_equal(left.out, "figure-mine.pdf manifest.json methods.tex methods.txt paper.tex "
                                  "references.bib table-labels.csv table-labels.tex ");
}

static void a_large_map_is_sampled(void **state G_GNUC_UNUSED) {
    g_autoptr(GString) sheet = g_string_new(NULL);
    for (size_t row = 0; row < 50000; row++)
        map_file_add(sheet, row + 1, 0.5F, 0.25F, row < 25000 ? -1 : 1);
    g_string_replace(sheet, "topic\n", "topic\r\n", 1);
    workspace_write(MAP_FILE, sheet->str);
    json_auto_t *map = NULL;
    assert_ok(map_file_read(".", &map, &error));
    assert_int_equal(number(map, "rows"), 50000);
    assert_int_equal(json_array_size(member(map, "points")), 20000);
    assert_true(number(map, "points.9999.2") == -1 && number(map, "points.10000.2") == 1);
}

static void a_run_that_was_killed_while_saving_is_exported_whole(void **state G_GNUC_UNUSED) {
    g_auto(printed) text = shell(
        0, "cp -r out killed && mkdir killed/.emotopic-committed && "
           "mv killed/map.csv killed/.emotopic-committed && echo row,x,y,topic >killed/map.csv && "
           "emotopic export killed && cmp killed/paper/figure-map.png out/paper/figure-map.png");
}

static void what_is_no_finished_run_is_refused(void **state G_GNUC_UNUSED) {
    assert_refused(2, "emotopic export missing", "holds no finished run");
    assert_refused(2, "emotopic export out -o votes", "holds the output of `emotopic agreement`");
    assert_refused(2, "echo 1,2,x,3 >>out/map.csv; emotopic export out", "map.csv, line 92");
    assert_refused(2, "echo >>out/result.json; emotopic export out", "it was changed");
    assert_refused(2,
                   "sed -i 's/\"format\": 1/\"format\": 9/' out/manifest.json; emotopic export out",
                   "format");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_manifest_names_the_run_and_no_folder),
        cmocka_unit_test(the_fingerprint_follows_the_rows_and_not_their_order),
        cmocka_unit_test(tables_and_prose_hold_the_runs_numbers),
        cmocka_unit_test(the_paragraph_says_what_was_done_and_not_what_was_typed),
        cmocka_unit_test(the_paragraph_says_that_topics_came_from_a_sample),
        cmocka_unit_test(an_export_repeats_itself_and_spares_other_files),
        cmocka_unit_test(a_run_that_was_killed_while_saving_is_exported_whole),
        cmocka_unit_test(a_large_map_is_sampled),
        cmocka_unit_test(what_is_no_finished_run_is_refused),
    };
    return cmocka_run_group_tests(tests, workspace_enter, workspace_leave);
}
