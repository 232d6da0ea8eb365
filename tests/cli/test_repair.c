/* split and rebalance as a user meets them. */
#include "base/random.h"
#include "cli/events.h"

#define COLUMNS " -q --threads 1 --text text --topic place "
#define SPLIT "emotopic split" COLUMNS "--label label "
#define REBALANCE "emotopic rebalance" COLUMNS

enum { ROWS = 600, PLACES = 9 };

/* Every tenth text is a copy of the one before, in a place of its own choosing. */
static void write_corpus(const char *path, bool reversed) {
    g_autoptr(GString) file = g_string_new("id,text,label,place,author,a,b,level\n");
    for (int i = 0; i < ROWS; i++) {
        const int row = reversed ? ROWS - 1 - i : i;
        rng draws = rng_derive(1, "corpus", (uint64_t)row);
        const size_t place = rng_below(&draws, PLACES);
        const size_t label = rng_uniform(&draws) < 0.3 ? place % 3 : rng_below(&draws, 3);
        g_string_append_printf(file, "%03d,some text %d,class%zu,p%zu,who%d,%d,%d,%zu.5\n", row,
                               row - (row % 10 == 1), label, place, row / 3, label == 0,
                               label == 1 || rng_uniform(&draws) < 0.2,
                               10 * label + rng_below(&draws, 9));
    }
    workspace_write(path, file->str);
}

/* Values of the column that stand in more than one of a split's parts. */
#define SHARED(column)                                                                             \
    "for f in s/train.csv s/validation.csv s/test.csv; do tail -n +2 $f | cut -d, -f" column       \
    " | sort -u; done | sort | uniq -d; "
#define ALL_ROWS_KEPT "tail -q -n +2 s/[ltv]*.csv | sort > all; tail -n +2 c.csv | sort | cmp - all"

static void topics_groups_and_copies_stay_in_one_part(void **state) {
    (void)state;
    write_corpus("c.csv", false);
    json_auto_t *result = shell_json(SPLIT "c.csv -o s --group author --shares 56,22,22 --json");
    assert_prints(SHARED("2") SHARED("4") SHARED("5") ALL_ROWS_KEPT, "");
    assert_int_equal(json_array_size(member(result, "parts.test.topics")), 2);
    assert_near(number(result, "parts.test.share"), 22, 4);
    assert_in_range(number(result, "left_out.straddling"), 1, ROWS / 2);
    assert_prints(SPLIT "c.csv -o s --test-topics p7,P2 > /dev/null; " SHARED(
                      "4") "cut -d, -f4 s/test.csv | sort -u",
                  "p2\np7\nplace\n");
}

static void a_stratified_split_keeps_every_mix_and_row(void **state) {
    (void)state;
    write_corpus("c.csv", false);
    json_decref(shell_json(SPLIT "c.csv -o s --json"));
    json_auto_t *result =
        shell_json(SPLIT "c.csv -o s --group author --kind stratified --shares .5,.25,.25 --json");
    assert_prints(SHARED("2") SHARED("5") ALL_ROWS_KEPT " && test ! -e s/left-out.csv", "");
    assert_prints("tail -n +2 s/test.csv | cut -d, -f4 | sort -u | wc -l", "9\n");
    assert_near(number(result, "parts.test.share"), 25, 1.5);
    assert_near(number(result, "parts.train.labels.class1"),
                2 * number(result, "parts.test.labels.class1"), 10);
    assert_prints("emotopic split -q c.csv -o s --text text --label a,b --kind by-label --shares "
                  "3,1 > /dev/null && ls s",
                  "assignments.csv\nresult.json\ntest.csv\ntrain.csv\n");
}

static void weights_even_out_every_kind_of_label(void **state) {
    (void)state;
    write_corpus("c.csv", false);
    static const char *const cases[][2] = {
        {"label", "($3 == \"class0\")"}, {"a,b", "$7"}, {"level --label-type rating", "$8 / 28"}};
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autofree char *run =
            g_strconcat(REBALANCE "c.csv -o w.csv --json --label ", cases[i][0], NULL);
        json_auto_t *result = shell_json(run);
        assert_true(number(result, "imbalance.before") > 5 &&
                    number(result, "imbalance.after") < 0.1);
        g_autofree char *spread = g_strdup_printf(
            "cut -d, -f1-8 w.csv | cmp - c.csv && LC_ALL=C awk -F, 'NR > 1 {s[$4] += $9 * %s; "
            "w[$4] += $9} END "
            "{for (t in s) if ((s[t] / w[t] - s[\"p0\"] / w[\"p0\"]) ^ 2 > 1e-6) print t}' w.csv",
            cases[i][1]);
        assert_prints(spread, "");
    }
}

static void resampling_draws_whole_rows_whatever_their_order(void **state) {
    (void)state;
    write_corpus("c.csv", false);
    write_corpus("reversed.csv", true);
    json_auto_t *both = shell_json(REBALANCE "c.csv -o r.csv --label label --mode resample --json");
    assert_near(number(both, "written"), ROWS, 1);
    assert_true(number(both, "imbalance.after") < 1.5);
    json_auto_t *fewer =
        shell_json(REBALANCE "c.csv -o u.csv --label label --mode undersample --json");
    assert_true(number(fewer, "written") < ROWS && number(fewer, "imbalance.after") < 2);
    assert_prints("grep -vxFf c.csv r.csv; sort u.csv | uniq -d; " REBALANCE
                  "reversed.csv -o again.csv --label label --mode resample > /dev/null; "
                  "sort r.csv > sorted; sort again.csv | cmp - sorted; " SPLIT
                  "c.csv -o s > /dev/null; " SPLIT "reversed.csv -o t > /dev/null; "
                  "sort s/test.csv > sorted; sort t/test.csv | cmp - sorted",
                  "");
}

/* Topic and label are independent in these, so every row weighs 1. */
static void rows_keep_their_bytes(void **state) {
    (void)state;
    static const char *const cases[][3] = {
        {"in.csv",
         "\xEF\xBB\xBFMy title\r\ntext;label;place;weight\r\n;;;\r\n\"=1+1\r\nand \"\"so\"\"\"; a "
         ";p;007\r\n\r\n two ;b;p\r\nthree;a;q;1,50;;\r\n;a;q;x\r\nfour;b;q;\"\"",
         "\xEF\xBB\xBFMy title\r\ntext;label;place;weight;weight_2\r\n\"=1+1\r\nand \"\"so\"\"\"; "
         "a ;p;007;1\r\n two ;b;p;;1\r\nthree;a;q;1,50;1\r\n;a;q;x;0\r\nfour;b;q;\"\";1\r\n"},
        {"in.tsv", "text\tlabel\tplace\n\"one\ta\tp\n\"two\"\tb\tp\nthree\ta\tq\nfour\tb\tq\n",
         "text\tlabel\tplace\tweight\n\"one\ta\tp\t1\n\"two\"\tb\tp\t1\nthree\ta\tq\t1\nfour\tb\tq"
         "\t1\n"},
        {"in.jsonl",
         "{\"text\": \"\\u00e9\", \"label\": \"a\", \"place\": \"p\", \"x\": [1.50, {\"y\": "
         "null}]}\n\n{\"place\":\"q\",\"text\":\"2\",\"label\":\"a\"}\n"
         "{\"text\":\"3\",\"label\":\"b\",\"place\":\"p\"}\n{\"text\":\"4\",\"label\":\"b\","
         "\"place\":\"q\"}",
         "{\"text\": \"\\u00e9\", \"label\": \"a\", \"place\": \"p\", \"x\": [1.50, {\"y\": "
         "null}],\"weight\":1}\n{\"place\":\"q\",\"text\":\"2\",\"label\":\"a\",\"weight\":1}\n"
         "{\"text\":\"3\",\"label\":\"b\",\"place\":\"p\",\"weight\":1}\n{\"text\":\"4\",\"label\":"
         "\"b\",\"place\":\"q\",\"weight\":1}\n"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        workspace_write(cases[i][0], cases[i][1]);
        g_autofree char *script = g_strdup_printf(
            REBALANCE "--label label %s -o out > /dev/null && cat out", cases[i][0]);
        assert_prints(script, cases[i][2]);
    }
    /* Alone, "two" would pass for a quoted cell. */
    assert_prints("rm -rf s; " SPLIT
                  "in.tsv -o s --shares 1,1 > /dev/null && cat s/t*.tsv | grep -c '^\"[ot]'",
                  "2\n");
    assert_prints("sed 's/^\"one/one/; s/^four/fo\"ur/' in.tsv | " SPLIT
                  "- -o s --shares 1,1 > /dev/null && grep -h two s/t*.tsv",
                  "\"\"\"two\"\"\"\tb\tp\n");
    assert_prints(
        "printf 'text,label,place\\n\\351,a,p\\nx,b,p\\ny,a,q\\nz,b,q\\n' > latin.csv && " REBALANCE
        "--label label latin.csv --encoding latin1 --mode resample -o out.csv > /dev/null && cmp "
        "latin.csv out.csv",
        "");
}

static void cells_survive_every_other_format(void **state) {
    (void)state;
    workspace_write("0.csv", "text,label,place,more\n\"=cmd|' /C calc'!A0\",a,p,007\n\"<b> & "
                             "\"\"q\"\"\n\t_x0041_ \x01\",b,p,1.50\n@all 😀,a,q,-2.5\n42,b,q,\n");
#define CONVERT(from, to)                                                                          \
    REBALANCE "--label label --mode resample " from " -o " to " > /dev/null && "
    assert_prints(CONVERT("0.csv", "1.xlsx") CONVERT("1.xlsx", "2.xlsx") CONVERT("2.xlsx", "3.json")
                      CONVERT("3.json", "4.jsonl") CONVERT("4.jsonl", "5.tsv")
                          CONVERT("5.tsv", "6.csv") "cmp 0.csv 6.csv",
                  "");
    json_auto_t *risky = shell_json(REBALANCE "--label label 1.xlsx -o w.csv --json");
    json_auto_t *inert = shell_json(REBALANCE "--label label 1.xlsx -o w.xlsx --json");
    assert_int_equal(number(risky, "formula_cells"), 2);
    assert_int_equal(number(inert, "formula_cells"), 0);
}

static void the_input_is_never_touched(void **state) {
    (void)state;
    write_corpus("c.csv", false);
    assert_prints("rm -rf s; cp c.csv before; ln -sf c.csv soft.csv; ln -f c.csv hard.csv; " SPLIT
                  "c.csv -o s > /dev/null",
                  "");
    static const char *const scripts[] = {
        REBALANCE "--label label c.csv -o ./c.csv",
        REBALANCE "--label label c.csv -o soft.csv",
        REBALANCE "--label label soft.csv -o hard.csv",
        REBALANCE "--label label - -o c.csv < c.csv",
        SPLIT "s/train.csv -o s",
        SPLIT "s/validation.csv -o s --shares 1,1 --output-format jsonl",
        "ln -sf ../c.csv s/test.csv && " SPLIT "c.csv -o s",
    };
    for (size_t i = 0; i < G_N_ELEMENTS(scripts); i++)
        assert_refused(2, scripts[i], "which is read: choose another -o");
    assert_refused(2, SPLIT "c.csv -o c.csv", "is a file");
    assert_refused(2, SPLIT "c.csv -o .", "did not write");
    assert_prints("cmp c.csv before && test -s s/validation.csv", "");
}

static void what_cannot_be_repaired_is_refused(void **state) {
    (void)state;
    write_corpus("c.csv", false);
    assert_refused(2, SPLIT "c.csv -o no --shares 80", "two or three numbers");
    assert_refused(2, SPLIT "c.csv -o no --shares 80,0,20", "two or three numbers");
    assert_refused(2, "grep -v ',p[2-9],' c.csv | " SPLIT "- -o no",
                   "at least 3 topics, and it has 2");
    assert_refused(2, "grep -v ',p[1-9],' c.csv | " REBALANCE "--label label - -o no",
                   "at least two topics");
    assert_refused(2, SPLIT "c.csv -o no --test-topics 3", "no topic \"3\"");
    assert_prints("test ! -e no", "");
}

static void topics_may_be_found_or_saved(void **state) {
    (void)state;
    write_events("events.csv", 120, 1);
    workspace_write("calm.txt", "calm");
#define EVENTS " events.csv --text text --label label --json --emotion-words calm.txt" ENCODER
    json_auto_t *found = shell_json("emotopic split" EVENTS " -o found --shares 2,1 --topics 3");
    assert_string_equal(json_string_value(member(found, "topic_source")), "discovered");
    assert_prints("tail -n +2 found/assignments.csv | grep -v left-out | cut -d, -f2,3 | sort -u | "
                  "cut -d, -f2 | sort | uniq -d",
                  "");
    json_auto_t *saved = shell_json("emotopic topics events.csv --text "
                                    "text -o saved --topic-model lda --topics 3 -q > /dev/null && "
                                    "emotopic rebalance" EVENTS " -o w.csv --topic-model saved");
    assert_true(json_is_string(member(saved, "saved_topics")));
    assert_true(number(saved, "imbalance.after") <= number(saved, "imbalance.before"));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(topics_groups_and_copies_stay_in_one_part),
        cmocka_unit_test(a_stratified_split_keeps_every_mix_and_row),
        cmocka_unit_test(weights_even_out_every_kind_of_label),
        cmocka_unit_test(resampling_draws_whole_rows_whatever_their_order),
        cmocka_unit_test(rows_keep_their_bytes),
        cmocka_unit_test(cells_survive_every_other_format),
        cmocka_unit_test(the_input_is_never_touched),
        cmocka_unit_test(what_cannot_be_repaired_is_refused),
        cmocka_unit_test(topics_may_be_found_or_saved),
    };
    return cmocka_run_group_tests(tests, workspace_enter, workspace_leave);
}
