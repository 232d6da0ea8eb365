#include "reading.h"

static void spellings_of_a_label_are_one_label(void **state) {
    (void)state;
    assert_reads_as("a.csv",
                    "text,label\na,Joy\nb, joy \nc,JOY\nd,Ärger\ne,Ärger\nf,a\xCC\x88rger\n",
                    NO_OPTIONS, "single <a=joy> <b=joy> <c=joy> <d=Ärger> <e=Ärger> <f=Ärger>");
    AUTO(corpus) data = read_ok("a.csv", "text,label\na,10\nb,2.0\nc,2\nd,-1\n", NO_OPTIONS);
    g_autofree char *names = g_strjoinv(" ", data->labels.names);
    assert_string_equal(names, "-1 2 10");
    assert_int_equal(label_find(data->labels.names, 3, " 2.0"), 1);
    assert_int_equal(label_find(data->labels.names, 3, "3"), -1);
}

static void all_forms_of_label_sets_agree(void **state) {
    (void)state;
    static const char *const files[][2] = {
        {"a.csv", "id,text,fear,joy\n1,a,1,1\n2,b,0,1\n3,c,0,0\n"},
        {"a.csv", "text,fear,joy\na,TRUE,1.0\nb,false,yes\nc,0.0,no\n"},
        {"a.csv", "text,fear,joy\na,x,x\nb,,x\nc,,\n"},
        {"a.csv", "text,labels\na,\"joy, fear\"\nb,joy\nc,\n"},
        {"a.csv", "text,labels\na,fear|Joy\nb,joy;joy\nc,\n"},

        {"a.tsv", "text\tlabels\na\t['joy', 'fear']\nb\t[\"joy\"]\nc\t[]\n"},
        {"a.jsonl", "{\"text\":\"a\",\"y\":[\"joy\",\"fear\"]}\n{\"text\":\"b\",\"y\":\"joy\"}\n"
                    "{\"text\":\"c\",\"y\":[]}\n"},
        {"a.jsonl", "{\"text\":\"a\",\"fear\":true,\"joy\":1}\n{\"text\":\"b\",\"fear\":0,"
                    "\"joy\":1}\n{\"text\":\"c\",\"fear\":false,\"joy\":0}\n"},
    };
    for (size_t i = 0; i < COUNT_OF(files); i++)
        assert_reads_as(files[i][0], files[i][1], NO_OPTIONS, "multi <a=fear+joy> <b=joy> <c=>");
}

static void a_comma_alone_does_not_make_a_list(void **state) {
    (void)state;
    const char file[] = "text\tlabel\na\tbad, sad\nb\tgood\n";
    assert_reads_as("a.tsv", file, NO_OPTIONS, "single <a=bad, sad> <b=good>");
    assert_reads_as("a.tsv", file, OPTIONS(.label_type = "multi"), "multi <a=bad+sad> <b=good>");
}

static void spaces_make_a_list_only_of_whole_labels(void **state) {
    (void)state;
    assert_reads_as("a.csv", "text,label\na,joy fear\nb,joy\nc,fear\n", NO_OPTIONS,
                    "multi <a=fear+joy> <b=joy> <c=fear>");
    assert_reads_as("a.csv", "text,label\na,no joy\nb,joy\n", NO_OPTIONS,
                    "single <a=no joy> <b=joy>");
}

static void ratings_take_points_and_commas(void **state) {
    (void)state;
    const char expected[] = "rating <a=v:2.5+w:1> <b=v:-3+w:4.25>";
    assert_reads_as("a.csv", "text,v,w\na,2.5,1\nb,-3,4.25\n", OPTIONS(.label = "v,w"), expected);
    assert_reads_as("a.csv", "text;v;w\na;2,5;1\nb;−3;4,25\n", OPTIONS(.label = "2, 3"), expected);
    assert_reads_as("a.csv", "text;v\na;2,5\nb;3\nTotal;5,5\n", NO_OPTIONS,
                    "rating <a=v:2.5> <b=v:3> (4: a row of totals)");
    AUTO(corpus) data = read_ok("a.csv", "text,v\na,5\nb,2\n", OPTIONS(.label_type = "rating"));
    assert_true(data->labels.low == 2 && data->labels.high == 5);
}

static void doubtful_values_are_refused(void **state) {
    (void)state;
    assert_refused("a.tsv", "text\tlabel\na\t2,5\nb\t3\n", NO_OPTIONS, "\"2,5\" on line 2 may be");
    assert_refused("a.csv", "text,label\na,2.5\nb,1\nc,high\n", NO_OPTIONS,
                   "line 4, column \"label\": \"high\" is not a number");
    assert_refused("a.csv", "text,v,w\na,1e99,2\n", OPTIONS(.label = "v,w"), "not a number");
    assert_refused("a.tsv", "text\tlabels\na\t[0, 1, 0]\n", NO_OPTIONS, "is a 0/1 vector");
    assert_refused("a.jsonl", "{\"text\":\"a\",\"label\":{\"joy\":1}}", NO_OPTIONS,
                   "is a JSON object");

    g_autoptr(GString) file = g_string_new("text,joy,fear\na,2,0\n");
    for (int r = 0; r < 30; r++)
        g_string_append_printf(file, "b,%d,%d\n", r % 2, r % 3 == 0);
    assert_refused("a.csv", file->str, NO_OPTIONS, "line 2, column \"joy\": \"2\" is neither");
}

static void dropped_rows_are_listed_by_line(void **state) {
    (void)state;
    const char file[] = "text,label\nNone,none\n\"a\nb\",\n,x\nNA,x\nc\ntext,label\nd,NA\n42,x\n";
    assert_reads_as("a.csv", file, NO_OPTIONS,
                    "single <None=none> <NA=x> <42=x> (3: no label) (5: no text) (7: no label) "
                    "(8: repeats the header) (9: no label)");
    AUTO(corpus) data = read_ok("a.csv", file, NO_OPTIONS);
    assert_memory_equal(data->row_numbers, ((int32_t[]){1, 4, 8}), 3 * sizeof(int32_t));
    assert_reads_as("a.csv", "text,y\na,x\nb\nc\n", NO_OPTIONS,
                    "single <a=x> (3: no label) (4: no label)");
    assert_reads_as("a.csv", "text,a,b\nx,1,0\ny,,1\n", NO_OPTIONS, "multi <x=a> (3: no label)");
    assert_reads_as("a.jsonl",
                    "{\"text\":42,\"label\":[1]}\n{\"text\":null,\"label\":[1]}\n{\"text\":\"a\"}",
                    NO_OPTIONS, "multi <42=1> (2: no text) (3: no label)");
}

static void columns_are_chosen_only_without_rivals(void **state) {
    (void)state;
    const char texts[] = "asked,answered,y\nHow was it,It was bad,x\nAnd the rest,All was well,x\n";
    assert_refused("a.csv", texts, NO_OPTIONS, "pass --text with one of: asked, answered");
    assert_refused("a.csv", texts, OPTIONS(.text = "anwsered"), "did you mean \"answered\"?");
    assert_refused("a.csv", texts, OPTIONS(.text = "4"), "no column \"4\"");
    assert_refused("a.csv", texts, OPTIONS(.text = "y", .label = "3"), "both name");
    assert_reads_as("a.csv", texts, OPTIONS(.text = "Answered"),
                    "single <It was bad=x> <All was well=x>");
    assert_refused("a.csv", "text,mood,city\na,up,Ulm\nb,up,Ulm\nc,down,Rom\n", NO_OPTIONS,
                   "one or more of: mood, city");
    assert_refused("a.csv", "text,label,emotion\na,b,c\n", NO_OPTIONS, "of: label, emotion");
    assert_reads_as("a.tsv", "0:0\tA:B\tS:N\tIt was late\n1:1\tN:N\tN:N\tHe went home\n",
                    OPTIONS(.label = "2"), "single <It was late=A:B> <He went home=N:N>");
    assert_refused("a.csv", "text,y,y\na,b,c\n", OPTIONS(.label = "y"), "2 columns are called");
    assert_refused("a.csv", "text\na\n", NO_OPTIONS, "no column is left for the labels");
    assert_reads_as("a.csv", "编号,内容,情绪\n1,我今天赢了比赛,喜\n2,一只狗咬了我的手,惧\n",
                    NO_OPTIONS, "single <我今天赢了比赛=喜> <一只狗咬了我的手=惧>");
}

static void appraisals_topics_and_groups_come_along(void **state) {
    (void)state;
    AUTO(corpus)
    data = read_ok("a.csv",
                   "text,mood,sure,theme,who\na,x,1,Work,7\nb,y,0,-1,7\nc,z,,pets,8\n"
                   "d,x,1,work,\na,y,1,,9\n",
                   OPTIONS(.appraisal = "sure", .topic = "theme", .group = "who"));
    assert_string_equal(data->dropped[0].reason, "no appraisal");
    assert_true(data->labels.count == 2 && data->appraisals.task == TASK_MULTI);
    assert_memory_equal(data->appraisals.values, ((float[]){1, 0, 1, 1}), 4 * sizeof(float));
    assert_int_equal(data->topics.count, 1);
    assert_memory_equal(data->topics.ids, ((int32_t[]){0, -1, 0, -1}), 4 * sizeof(int32_t));
    /* The group joins the first two rows, and the text "a" joins the last to them. */
    assert_int_equal(data->unit_count, 2);
    assert_true(data->units[0] == data->units[1] && data->units[0] == data->units[3]);
}

static void isear_is_repaired(void **state) {
    (void)state;
    const char file[] = "ID|Field1|SIT|STATE|\n1|joy|We met á again.|1|\n"
                        "1|fear|He said \\run á|now\\\".\"|1\"|\n2|joy|\"Hi|1|";
    assert_reads_as("a.csv", file, OPTIONS(.corpus = "isear"),
                    "single <We met again.=joy> <He said \"run now\".=fear> <Hi=joy>");
    assert_refused("a.csv", file, NO_OPTIONS, "--corpus isear");
    AUTO(corpus) grouped = read_ok("a.csv", file, OPTIONS(.corpus = "isear"));
    AUTO(corpus) loose = read_ok("a.csv", file, OPTIONS(.corpus = "isear", .group = "none"));
    assert_true(grouped->unit_count == 2 && loose->unit_count == 3);
}

static void enisear_gives_gold_from_every_layout(void **state) {
    (void)state;
    static const char *const files[] = {
        "Prior_Emotion\tSentence\tEffort\tControl\nJoy\ta\t1\t0\nFear\tb\t0\t1\n",
        "Prior_Emotion\tSentence\tEffort\tControl\nJoy\ta\t2\t1\nFear\tb\t0\t3\n",
        ("Prior_Emotion\tSentence\tEffort_a1\tEffort_majority\tControl_majority\n"
         "Joy\ta\t0\t1\t0\nFear\tb\t1\t0\t1\n"),
    };
    for (size_t i = 0; i < COUNT_OF(files); i++) {
        assert_reads_as("a.tsv", files[i], OPTIONS(.corpus = "enisear"), "single <a=Joy> <b=Fear>");
        assert_reads_as("a.tsv", files[i], OPTIONS(.corpus = "enisear", .label = "Effort,Control"),
                        "multi <a=Effort> <b=Control>");
    }
}

static void enisear_has_one_mask_for_all_emotions(void **state G_GNUC_UNUSED) {
    assert_reads_as("a.tsv", "Prior_Emotion\tSentence\nJoy\ta ... b\nFear\tc … d\n",
                    OPTIONS(.corpus = "enisear"), "single <a ... b=Joy> <c ... d=Fear>");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(spellings_of_a_label_are_one_label),
        cmocka_unit_test(all_forms_of_label_sets_agree),
        cmocka_unit_test(a_comma_alone_does_not_make_a_list),
        cmocka_unit_test(spaces_make_a_list_only_of_whole_labels),
        cmocka_unit_test(ratings_take_points_and_commas),
        cmocka_unit_test(doubtful_values_are_refused),
        cmocka_unit_test(dropped_rows_are_listed_by_line),
        cmocka_unit_test(columns_are_chosen_only_without_rivals),
        cmocka_unit_test(appraisals_topics_and_groups_come_along),
        cmocka_unit_test(isear_is_repaired),
        cmocka_unit_test(enisear_gives_gold_from_every_layout),
        cmocka_unit_test(enisear_has_one_mask_for_all_emotions),
    };
    return cmocka_run_group_tests(tests, workspace_enter, workspace_leave);
}
