#include <fcntl.h>
#include <omp.h>
#include <stdio.h>
#include <unistd.h>

#include "corpus/stream.h"
#include "reading.h"

static void assert_next(text_stream *stream, const char *text, size_t row, size_t line) {
    streamed_text next;
    assert_ok(text_stream_next(stream, &next, &error));
    assert_true(g_strcmp0(next.text, text) == 0 && next.row == row && next.line == line);
}

static void texts_need_no_labels(void **state) {
    (void)state;
    static const char *const files[][2] = {
        {"a.txt", "Yes, it did\n\"No\" said I\n"},
        {"a.txt", "id,text\n1,\"Yes, it did\"\n2,\"\"\"No\"\" said I\"\n"},
        {"a.csv", "text\n\"Yes, it did\"\n\"\"\"No\"\" said I\"\n"},
        {"a.csv", "text\nYes, it did\n\"No\" said I\n"},
        {"a.dat", "Yes, it did\tx\n\"No\" said I\t\n"},
    };
    for (size_t i = 0; i < COUNT_OF(files); i++) {
        AUTO(corpus) data = NULL;
        workspace_write(files[i][0], files[i][1]);
        assert_ok(corpus_read(files[i][0], NO_OPTIONS, CORPUS_TEXTS, NULL, &data, &error));
        g_autofree char *read = spell_out(data);
        assert_string_equal(read, "texts <Yes, it did=> <\"No\" said I=>");
    }
}

static void a_table_streams_with_its_row_numbers(void **state) {
    (void)state;
    AUTO(text_stream) stream = NULL;
    workspace_write("a.csv", "id,text\n1,\"a\nb\"\n\n2,\n3,c\n4,\xFF\n");
    assert_fails(text_stream_open("a.csv", NO_OPTIONS, NULL, &stream, &error), EMO_BAD_INPUT,
                 "a.csv: line 7 is not UTF-8");
    workspace_write("a.csv", "id,text\n1,\"a\nb\"\n\n2,\n3,c\n");
    assert_ok(text_stream_open("a.csv", NO_OPTIONS, NULL, &stream, &error));
    assert_next(stream, "a\nb", 1, 2);
    assert_next(stream, "", 2, 5);
    assert_next(stream, "c", 3, 6);
    assert_next(stream, NULL, 0, 0);
    assert_near(text_stream_share(stream), 1, 0);
}

static void a_pipe_is_answered_line_by_line(void **state) {
    (void)state;
    int ends[2];
    assert_true(pipe(ends) == 0 && dup2(ends[0], STDIN_FILENO) == STDIN_FILENO);
    AUTO(text_stream) stream = NULL;
    assert_ok(text_stream_open(NULL, NO_OPTIONS, NULL, &stream, &error));
    assert_false(text_stream_ready(stream));
    assert_int_equal(write(ends[1], "a,b\n\nha", 7), 7);
    assert_true(text_stream_ready(stream));
    assert_next(stream, "a,b", 1, 1);
    assert_next(stream, "", 2, 2);
    assert_false(text_stream_ready(stream));
    assert_true(write(ends[1], "lf", 2) == 2 && close(ends[1]) == 0);
    assert_next(stream, "half", 3, 3);
    assert_next(stream, NULL, 0, 0);
    assert_true(text_stream_share(stream) < 0);
}

/* This pipe fails where another would wait. */
static void a_lone_quote_ends_the_wait_for_a_piped_table(void **state) {
    (void)state;
    enum { ROWS = 1500 };
    int ends[2];
    assert_true(pipe2(ends, O_NONBLOCK) == 0 && dup2(ends[0], STDIN_FILENO) == STDIN_FILENO);
    dprintf(ends[1], "id\ttext\n");
    for (int row = 1; row < ROWS; row++)
        dprintf(ends[1], "%d\t5\" nails\n", row);
    omp_set_num_threads(2);
    AUTO(text_stream) stream = NULL;
    assert_ok(text_stream_open("-", OPTIONS(.text = "text"), NULL, &stream, &error));
    for (size_t row = 1; row < ROWS; row++)
        assert_next(stream, "5\" nails", row, row + 1);
    dprintf(ends[1], "0\tlate\n");
    assert_next(stream, "late", ROWS, ROWS + 1);
    close(ends[1]);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(texts_need_no_labels),
        cmocka_unit_test(a_table_streams_with_its_row_numbers),
        cmocka_unit_test(a_pipe_is_answered_line_by_line),
        cmocka_unit_test(a_lone_quote_ends_the_wait_for_a_piped_table),
    };
    return cmocka_run_group_tests(tests, workspace_enter, workspace_leave);
}
