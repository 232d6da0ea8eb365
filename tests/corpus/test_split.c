#include "corpus/split.h"
#include "reading.h"

enum { ROWS = 600, FOLDS = 5 };

static const char *const tasks[] = {"class", "common,rare", "rating"};

/* The same rows for every `shuffle`, in another order. Some texts repeat. */
static corpus *make_corpus(const char *labels, bool grouped, int shuffle) {
    int32_t order[ROWS];
    for (int r = 0; r < ROWS; r++)
        order[r] = r;
    rng mixer = rng_derive(1, "order", shuffle);
    rng_shuffle(&mixer, order, ROWS);
    g_autoptr(GString) file = g_string_new("text,class,common,rare,rating,topic,who\n");
    for (int i = 0; i < ROWS; i++) {
        const int r = order[i];
        rng row = rng_derive(1, "row", r);
        const double draw = rng_uniform(&row);
        const int common = rng_uniform(&row) < 0.5, rare = rng_uniform(&row) < 0.04;
        g_string_append_printf(file, "text %d,c%d,%d,%d,%.1f,t%d,%d\n", r % 570,
                               (draw < 0.3) + (draw < 0.05), common, rare, 5 * draw * draw,
                               (int)rng_below(&row, 6), r / 3);
    }
    return read_ok("a.csv", file->str,
                   OPTIONS(.label = labels, .topic = "topic", .group = grouped ? "who" : NULL));
}

static void split_all(const corpus *data, const int32_t *strata, int seed, int32_t *fold) {
    const split_rows all = {data, data->order, data->rows, strata};
    assert_ok(split_folds(&all, FOLDS, rng_derive(seed, "folds", 0), fold, &error));
}

static void assert_units_are_whole(const corpus *data, const int32_t *part) {
    for (size_t i = 0; i < ROWS; i++) {
        for (size_t j = 0; j < i; j++) {
            const int32_t a = data->order[i], b = data->order[j];
            if (data->text_ids[a] == data->text_ids[b] ||
                (data->groups.ids && data->groups.ids[a] == data->groups.ids[b]))
                assert_int_equal(part[i], part[j]);
        }
    }
}

static void assert_has_its_share(const corpus *data, const int32_t *part, int which, double share,
                                 double slack) {
    const label_set *labels = &data->labels;
    for (size_t label = 0; label < labels->count; label++) {
        double inside = 0, total = 0, rows = 0;
        for (size_t i = 0; i < ROWS; i++) {
            const double value = labels->values[data->order[i] * labels->count + label];
            total += value / labels->high;
            inside += part[i] == which ? value / labels->high : 0;
            rows += part[i] == which;
        }
        assert_near(inside, share * total, slack);
        assert_near(rows, share * ROWS, 2 * slack);
    }
}

static void splits_are_balanced_and_cut_no_unit(void **state) {
    (void)state;
    for (size_t round = 0; round < 2 * COUNT_OF(tasks); round++) {
        const bool grouped = round % 2;
        AUTO(corpus) data = make_corpus(tasks[round / 2], grouped, 0);
        int32_t part[ROWS];
        split_all(data, NULL, 1, part);
        assert_units_are_whole(data, part);
        for (int fold = 0; fold < FOLDS; fold++)
            assert_has_its_share(data, part, fold, 1.0 / FOLDS, grouped ? 3 : 2);
        const split_rows all = {data, data->order, ROWS, NULL};
        assert_ok(split_hold_out(&all, 0.1, rng_derive(1, "held", 0), part, &error));
        assert_units_are_whole(data, part);
        assert_has_its_share(data, part, 1, 0.1, grouped ? 3 : 2);
    }
}

static void strata_are_balanced_with_each_class(void **state) {
    (void)state;
    AUTO(corpus) data = make_corpus("class", false, 0);
    int32_t fold[ROWS];
    int counts[6 * 3][FOLDS + 1] = {0};
    split_all(data, data->topics.ids, 1, fold);
    for (size_t i = 0; i < ROWS; i++) {
        int *cell =
            counts[3 * data->topics.ids[data->order[i]] + data->labels.classes[data->order[i]]];
        cell[fold[i]]++;
        cell[FOLDS]++;
    }
    for (int cell = 0; cell < 6 * 3; cell++)
        for (int f = 0; f < FOLDS; f++)
            assert_near(counts[cell][f], counts[cell][FOLDS] / 5.0, 1.5);
}

static void nothing_depends_on_the_order_of_the_file(void **state) {
    (void)state;
    for (size_t task = 0; task < COUNT_OF(tasks); task++) {
        AUTO(corpus) a = make_corpus(tasks[task], true, 0);
        AUTO(corpus) b = make_corpus(tasks[task], true, 1);
        const size_t width = a->labels.count;
        for (size_t i = 0; i < ROWS; i++) {
            const int32_t x = a->order[i], y = b->order[i];
            assert_string_equal(corpus_text(a, x), corpus_text(b, y));
            assert_true(a->text_ids[x] == b->text_ids[y] && a->units[x] == b->units[y] &&
                        a->topics.ids[x] == b->topics.ids[y]);
            assert_memory_equal(a->labels.values + x * width, b->labels.values + y * width,
                                width * sizeof(float));
        }
        int32_t first[ROWS], second[ROWS];
        split_all(a, a->topics.ids, 1, first);
        split_all(b, b->topics.ids, 1, second);
        assert_memory_equal(first, second, sizeof first);
        split_all(b, b->topics.ids, 2, second);
        assert_memory_not_equal(first, second, sizeof first);
    }
}

static void a_subset_may_come_in_any_order(void **state) {
    (void)state;
    enum { SOME = 200 };
    AUTO(corpus) data = make_corpus("common,rare", true, 0);
    int32_t forward[SOME], backward[SOME], first[SOME], second[SOME];
    for (int i = 0; i < SOME; i++)
        forward[i] = backward[SOME - 1 - i] = 2 * i;
    const rng stream = rng_derive(1, "subset", 0);
    assert_ok(split_folds(&(split_rows){data, forward, SOME, NULL}, 3, stream, first, &error));
    assert_ok(split_folds(&(split_rows){data, backward, SOME, NULL}, 3, stream, second, &error));
    for (int i = 0; i < SOME; i++)
        assert_int_equal(first[i], second[SOME - 1 - i]);
}

static void no_part_is_left_empty(void **state) {
    (void)state;
    AUTO(corpus) data = read_ok("a.csv", "text,label\na,x\na,x\na,y\nb,x\nc,z\n", NO_OPTIONS);
    const split_rows all = {data, data->order, data->rows, NULL};
    const rng stream = rng_derive(1, "small", 0);
    int32_t part[5];
    assert_ok(split_hold_out(&all, 0.01, stream, part, &error));
    assert_int_equal(part[0] + part[1] + part[2] + part[3] + part[4], 1);
    assert_ok(split_folds(&all, 3, stream, part, &error));
    assert_int_equal(1 << part[0] | 1 << part[1] | 1 << part[2] | 1 << part[3] | 1 << part[4], 7);
    assert_fails(split_folds(&all, 4, stream, part, &error), EMO_BAD_INPUT,
                 "at least 4 different texts, and there are 3");
}

static void spellings_of_one_text_are_one_unit(void **state) {
    (void)state;
    AUTO(corpus)
    data = read_ok("a.csv", "text,label\nÜber the moon,a\nüber  THE\u00a0moon,b\nüber the noon,a\n",
                   NO_OPTIONS);
    assert_int_equal(data->text_count, 3);
    assert_int_equal(data->unit_count, 2);
    assert_int_equal(data->units[0], data->units[1]);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(spellings_of_one_text_are_one_unit),
        cmocka_unit_test(splits_are_balanced_and_cut_no_unit),
        cmocka_unit_test(strata_are_balanced_with_each_class),
        cmocka_unit_test(nothing_depends_on_the_order_of_the_file),
        cmocka_unit_test(a_subset_may_come_in_any_order),
        cmocka_unit_test(no_part_is_left_empty),
    };
    return cmocka_run_group_tests(tests, workspace_enter, workspace_leave);
}
