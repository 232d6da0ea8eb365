#include "support/check.h"

#include <glib/gstdio.h>
#include <math.h>
#include <string.h>

#include "invented.h"
#include "report/page_data.h"
#include "report/report.h"

enum { NUMBER, TOPIC, AGAINST, X, Y, TEXT, TRUTH, ANSWERS };

static const audit_shape SMALL = {TASK_SINGLE, .rows = 30, .labels = 7, .topics = 2};
static const page_budget PLENTY = {1e9, 1e9, 1e9};
static const char HOSTILE[] = "</script><!--<img src=x onerror=alert(1)>\"'& @@script@@ \x1b[2J";

static char *page_of(const invented_audit *audit) {
    g_autofree char *folder = g_dir_make_tmp("emotopic-XXXXXX", NULL);
    g_autofree char *path = g_build_filename(folder, "report.html", NULL);
    char *page = NULL;
    assert_ok(report_write(audit->result, audit->details, path, &error));
    assert_true(g_file_get_contents(path, &page, NULL, NULL));
    assert_int_equal(g_remove(path), 0);
    assert_int_equal(g_rmdir(folder), 0);
    return page;
}

static json_t *rows_of(const invented_audit *audit, page_budget budget) {
    g_autoptr(GString) text = g_string_new(NULL);
    assert_ok(page_data_append(text, audit->result, audit->details, budget, &error));
    assert_null(strchr(text->str, '<'));
    json_auto_t *data = json_loads(text->str, 0, NULL);
    assert_true(json_equal(json_object_get(data, "result"), audit->result));
    return json_incref(json_object_get(data, "rows"));
}

static json_t *field(const json_t *rows, size_t row, size_t place) {
    return json_array_get(json_array_get(rows, row), place);
}

static void assert_json(const json_t *value, const char *expected) {
    AUTO_FREE char *text = json_dumps(value, JSON_COMPACT | JSON_ENCODE_ANY);
    assert_non_null(text);
    assert_string_equal(text, expected);
}

static size_t occurrences(const char *text, const char *part) {
    size_t count = 0;
    for (; (text = strstr(text, part)); text++)
        count++;
    return count;
}

static void the_verdict_needs_no_script(void **state) {
    (void)state;
    g_auto(invented_audit) audit = invent_audit(SMALL);
    g_autofree char *page = page_of(&audit);
    assert_null(strstr(page, "@@"));
    /* The only address is the name of SVG's namespace, which is never fetched. */
    assert_int_equal(occurrences(page, "://"), occurrences(page, "createElementNS(\"http://"));
    *strstr(page, "<script") = '\0';
    assert_non_null(strstr(page, "<h1>The classifier uses the topic as a shortcut"));
    assert_non_null(strstr(page, "<b>17.2</b> points"));
    assert_non_null(strstr(page, "95% interval 14.1 to 20.4"));
    assert_non_null(strstr(page, "<p>The interval is too wide.</p>"));
    assert_non_null(strstr(page, "an invented classifier"));
    assert_non_null(strstr(page, "<li>These numbers are invented.</li>"));
}

static void users_text_adds_no_markup(void **state) {
    (void)state;
    g_auto(invented_audit) audit = invent_audit(SMALL);
    g_autofree char *clean = page_of(&audit);
    json_auto_t *hostile = json_string(HOSTILE);
    json_object_set(audit.result, "data", hostile);
    json_object_set(audit.result, "recommendation", hostile);
    json_array_set(json_object_get(audit.result, "caveats"), 0, hostile);
    json_object_set(json_object_get(audit.result, "classifier"), "description", hostile);
    json_object_set(json_array_get(json_object_get(audit.result, "topics"), 0), "name", hostile);
    audit.details->rows[0].text = HOSTILE;

    g_autofree char *page = page_of(&audit);
    assert_int_equal(occurrences(page, "<"), occurrences(clean, "<"));
    assert_non_null(strstr(page, "<li>&lt;/script&gt;&lt;!--"));
    assert_null(strchr(page, '\x1b'));
    json_auto_t *rows = rows_of(&audit, PLENTY);
    assert_string_equal(json_string_value(field(rows, 0, TEXT)), HOSTILE);
}

static void rows_carry_each_models_answer(void **state) {
    (void)state;
    g_auto(invented_audit) audit = invent_audit(SMALL);
    audit.details->rows[1].tested = false;
    audit.details->rows[1].x = NAN;
    json_auto_t *rows = rows_of(&audit, PLENTY);
    assert_int_equal(json_array_size(rows), SMALL.rows);
    assert_json(field(rows, 0, ANSWERS), "[[[0]],[[1]],[[2]]]");
    assert_json(field(rows, 1, ANSWERS), "[]");
    assert_json(field(rows, 1, X), "null");
    assert_json(field(rows, 2, NUMBER), "3");
    assert_json(field(rows, 2, TOPIC), "1");
    assert_json(field(rows, 2, TRUTH), "[2]");
    assert_json(field(rows, 2, ANSWERS), "[[[2],[4],[3],[4]],[[3],[5],[4],[5]],[[4],[6],[5],[6]]]");
}

static void ratings_keep_their_values(void **state) {
    (void)state;
    g_auto(invented_audit) audit = invent_audit((audit_shape){TASK_RATING, 4, 2, 0});
    audit.truth[1] = -2.5F;
    json_auto_t *rows = rows_of(&audit, PLENTY);
    assert_json(field(rows, 0, TRUTH), "[1,-2.5]");
    assert_json(field(rows, 0, ANSWERS), "[[[255,0]],[[0,255]],[[255,0]]]");
}

static void long_texts_are_cut_between_characters(void **state) {
    (void)state;
    g_auto(invented_audit) audit = invent_audit(SMALL);
    g_autoptr(GString) text = g_string_new(NULL);
    for (int i = 0; i <= PAGE_TEXT_CHARACTERS; i++)
        g_string_append(text, "字");
    audit.details->rows[0].text = text->str;
    audit.details->rows[1].text = g_utf8_next_char(text->str);
    json_auto_t *rows = rows_of(&audit, PLENTY);
    g_autofree char *cut = g_strconcat(audit.details->rows[1].text, " […]", NULL);
    assert_string_equal(json_string_value(field(rows, 0, TEXT)), cut);
    assert_string_equal(json_string_value(field(rows, 1, TEXT)), audit.details->rows[1].text);
}

static void a_large_audit_is_sampled_to_its_budget(void **state) {
    (void)state;
    enum { TOPICS = 5 };
    g_auto(invented_audit) audit = invent_audit((audit_shape){TASK_MULTI, 6000, 4, TOPICS});
    json_auto_t *rows =
        rows_of(&audit, (page_budget){.rows = 200e3, .other_topics = 30e3, .limit = 1e9});
    assert_in_range(json_dumpb(rows, NULL, 0, JSON_COMPACT | JSON_REAL_PRECISION(5)), 200e3, 260e3);

    size_t with_every_answer[TOPICS] = {0};
    for (size_t row = 0; row < json_array_size(rows); row++)
        if (json_array_size(json_array_get(field(rows, row, ANSWERS), 0)) == 2 + TOPICS)
            with_every_answer[json_integer_value(field(rows, row, TOPIC))]++;
    for (int topic = 0; topic < TOPICS; topic++)
        assert_in_range(with_every_answer[topic], 30, 200);
}

/* The fewest rows of each topic alone would take more. */
static void the_limit_holds_and_the_order_of_rows_chooses_nothing(void **state) {
    (void)state;
    g_auto(invented_audit) audit = invent_audit((audit_shape){TASK_SINGLE, 1500, 4, 12});
    const page_budget budget = {1e3, 1e3, 60e3};
    g_autoptr(GString) page = g_string_new(NULL);
    assert_ok(page_data_append(page, audit.result, audit.details, budget, &error));
    assert_in_range(page->len, 40e3, 60e3 + 2);

    json_auto_t *rows = rows_of(&audit, (page_budget){0, 0, 1e9});
    for (audit_row *a = audit.details->rows, *b = a + 1499; a < b; a++, b--) {
        const audit_row first = *a;
        *a = *b;
        *b = first;
    }
    json_auto_t *reversed = rows_of(&audit, (page_budget){0, 0, 1e9});
    const size_t count = json_array_size(rows);
    assert_in_range(count, 300, 500);
    assert_int_equal(json_array_size(reversed), count);
    for (size_t row = 0; row < count; row++)
        assert_true(json_equal(field(rows, row, TEXT), field(reversed, count - 1 - row, TEXT)));
}

static void a_page_that_cannot_be_written_is_an_error(void **state) {
    (void)state;
    g_auto(invented_audit) audit = invent_audit(SMALL);
    assert_fails(report_write(audit.result, audit.details, SOURCE_DIR "/none/report.html", &error),
                 EMO_BAD_INPUT, "none/report.html");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_verdict_needs_no_script),
        cmocka_unit_test(users_text_adds_no_markup),
        cmocka_unit_test(rows_carry_each_models_answer),
        cmocka_unit_test(ratings_keep_their_values),
        cmocka_unit_test(long_texts_are_cut_between_characters),
        cmocka_unit_test(a_large_audit_is_sampled_to_its_budget),
        cmocka_unit_test(the_limit_holds_and_the_order_of_rows_chooses_nothing),
        cmocka_unit_test(a_page_that_cannot_be_written_is_an_error),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
