/* Known corpora, in files made up to have their layouts, and label schemes. */
#include "reading.h"

static void assert_folder_reads_as(const char *folder, const data_options *options,
                                   const char *expected) {
    AUTO(corpus) data = NULL;
    assert_ok(corpus_read(folder, options, CORPUS_LABELS, NULL, &data, &error));
    g_autofree char *actual = spell_out(data);
    assert_string_equal(actual, expected);
}

static void a_folder_of_tales_is_one_table(void **state) {
    (void)state;
    g_mkdir_with_parents("tales/one/emmood", 0700);
    workspace_write("tales/one/emmood/b.emmood",
                    "0:0\tA:D\tN:N\tHe left.\n1:1\tSu+:Su+\t+:+\tOh!\n");
    workspace_write("tales/one/emmood/a.emmood",
                    "0:0\tN:N\tS:S\t\"Come in.\n1:1\tH:H\tN:N\tYes.\n");
    workspace_write("tales/one/emmood/._a.emmood", "what macOS leaves");
    AUTO(corpus) data = NULL;
    assert_ok(corpus_read("tales", OPTIONS(.corpus = "tales", .topic = "story"), CORPUS_LABELS,
                          NULL, &data, &error));
    assert_true(data->rows == 3 && data->dropped_count == 1);
    assert_string_equal(corpus_text(data, 0), "\"Come in.");
    assert_string_equal(data->labels.names[data->labels.classes[2]], "positively surprised");
    assert_string_equal(data->topics.names[data->topics.ids[2]], "b");
    g_autofree char *place = dropped_row_place(data->dropped);
    assert_string_equal(place, "one/emmood/b.emmood, line 1");
    assert_string_equal(data->dropped->reason, "the annotators differ");

    workspace_write("tales/c.emmood", "0:0\tN:N\tN:N\tFine.\n1:1\tQ:Q\tN:N\tOdd.\n");
    AUTO(corpus) none = NULL;
    assert_fails(
        corpus_read("tales", OPTIONS(.corpus = "tales"), CORPUS_LABELS, NULL, &none, &error),
        EMO_BAD_INPUT, "c.emmood: line 2, column 2");
    assert_fails(
        corpus_read("tales", OPTIONS(.corpus = "ssec"), CORPUS_LABELS, NULL, &none, &error),
        EMO_BAD_INPUT, "holds no file of ssec");
}

static void codes_become_names(void **state) {
    (void)state;
    g_mkdir_with_parents("go", 0700);
    workspace_write("go/train.tsv", "Thanks\t15\ta\n\"Oh \"\"no\"\"\"\t2,19\tb\n");
    workspace_write("go/dev.tsv", "It is\t27\tc\n");
    assert_folder_reads_as(
        "go", OPTIONS(.corpus = "goemotions"),
        "multi <It is=neutral> <Thanks=gratitude> <Oh \"no\"=anger+nervousness>");
    assert_folder_reads_as("go", OPTIONS(.corpus = "goemotions", .scheme = "unified"),
                           "multi <It is=no emotion> <Thanks=joy> <Oh \"no\"=anger+fear>");
    assert_reads_as("s.csv",
                    "Anger\t---\t---\t---\t---\t---\t---\tTrust\tOne\n"
                    "---\t---\t---\t---\t---\t---\t---\t---\tTwo\n",
                    OPTIONS(.corpus = "ssec", .scheme = "unified"),
                    "multi <One=anger+other> <Two=no emotion>");
    assert_refused("s.csv", "a\tb\n", OPTIONS(.corpus = "ssec"), "has 2 cells, but ssec has 9");
}

static void appreddit_maps_by_its_column_names(void **state) {
    (void)state;
    assert_reads_as("a.csv",
                    "text,Certainty,Consistency,Control,Unexpectedness,Responsibility\n"
                    "One,1,0,0,1,0\nTwo,0,1,1,0,1\n",
                    OPTIONS(.corpus = "appreddit", .scheme = "unified"),
                    "multi <One=predict consequences+suddenness> <Two=goal support+self "
                    "control+self responsibility>");
}

static const char SINGLE[] = "text,label\nOne,Guilt\nTwo,pride\nThree,happy\n";

static void a_users_scheme_renames_merges_and_leaves_out(void **state) {
    (void)state;
    assert_reads_as("a.csv", SINGLE, OPTIONS(.scheme = "unified"),
                    "single <One=shame> <Two=other> <Three=joy>");
    const char *const expected = "single <One=Guilt> <Two=good> <Three=good>";
    assert_reads_as(
        "a.csv", SINGLE,
        OPTIONS(.scheme = workspace_write("s.csv", "from,to\nPride,good\nhappy,good\n")), expected);
    assert_reads_as(
        "a.csv", SINGLE,
        OPTIONS(.scheme = workspace_write("s.json", "{\"good\": [\"pride\", \"happy\"]}")),
        expected);
    AUTO(corpus)
    data = read_ok("a.csv", SINGLE, OPTIONS(.scheme = workspace_write("s.csv", "pride,\n")));
    assert_true(data->rows == 2 && data->labels.count == 2 && data->dropped->line == 3);
    assert_reads_as("a.csv", "text,a,b,c\nOne,1,1,0\nTwo,0,0,1\nThree,0,0,0\n",
                    OPTIONS(.scheme = workspace_write("s.csv", "a,x\n*,\n(none),calm\n")),
                    "multi <One=x> <Two=> <Three=calm>");
}

static void a_scheme_that_cannot_apply_is_refused(void **state) {
    (void)state;
    static const char *const cases[][2] = {
        {"guilt,a\nGuilt,b\n", "becomes both"},
        {"guilt\npride\n", "two columns"},
        {"elation,joy\n*,rest\n", "no rule for any of its labels (Guilt, happy, pride)"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        assert_refused("a.csv", SINGLE, OPTIONS(.scheme = workspace_write("s.csv", cases[i][0])),
                       cases[i][1]);
    assert_refused("a.csv", SINGLE, OPTIONS(.scheme = "unifed"), "neither unified nor a file");
}

static void ratings_become_labels_at_a_threshold(void **state) {
    (void)state;
    const char *rated = "text,effort,urgency\nOne,4,3\nTwo,3.9,5\n";
    const char *columns = "effort,urgency";
    assert_reads_as("a.csv", rated, OPTIONS(.label = columns, .scheme = "unified"),
                    "multi <One=effort> <Two=other>");
    assert_reads_as("a.csv", rated, OPTIONS(.label = columns, .threshold = "3.9"),
                    "multi <One=effort> <Two=effort+urgency>");
    assert_reads_as("a.csv", rated, OPTIONS(.label = "urgency", .threshold = "4"),
                    "multi <One=> <Two=urgency>");
    assert_refused("a.csv", rated, OPTIONS(.label = columns, .threshold = "6"), "no rating is 6");
    assert_refused("a.csv", rated, OPTIONS(.label = columns, .threshold = "high"),
                   "takes a number");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_folder_of_tales_is_one_table),
        cmocka_unit_test(codes_become_names),
        cmocka_unit_test(appreddit_maps_by_its_column_names),
        cmocka_unit_test(a_users_scheme_renames_merges_and_leaves_out),
        cmocka_unit_test(a_scheme_that_cannot_apply_is_refused),
        cmocka_unit_test(ratings_become_labels_at_a_threshold),
    };
    return cmocka_run_group_tests(tests, workspace_enter, workspace_leave);
}
