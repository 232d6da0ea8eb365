#include "corpus/partitions.h"

#include <glib.h>
#include <string.h>

#include "corpus/lines.h"
#include "corpus/split.h"

static emo_status partitions_new(const corpus *data, int rounds, int folds, partitions **out,
                                 emo_error *error) {
    AUTO(partitions) self = NULL;
    TRY_ALLOC(self, 1, error);
    TRY_ALLOC(self->fold_of, rounds * data->rows, error);
    self->rounds = rounds;
    self->folds = folds;
    *out = TAKE(self);
    return EMO_OK;
}

void partitions_free(partitions *self) {
    if (self)
        free(self->fold_of);
    free(self);
}

emo_status partitions_draw(const corpus *data, int rounds, int folds, uint64_t seed,
                           partitions **out, emo_error *error) {
    AUTO(partitions) self = NULL;
    AUTO_FREE int32_t *drawn = NULL;
    TRY(partitions_new(data, rounds, folds, &self, error));
    TRY_ALLOC(drawn, data->rows, error);
    for (int round = 0; round < rounds; round++) {
        TRY(split_folds(&(split_rows){data, data->order, data->rows, NULL}, folds,
                        rng_derive(seed, "folds", (uint64_t)round), drawn, error));
        for (size_t i = 0; i < data->rows; i++)
            self->fold_of[round * data->rows + data->order[i]] = drawn[i];
    }
    *out = TAKE(self);
    return EMO_OK;
}

typedef struct id_index {
    const corpus *data;
    const data_options *reading;
    char *column;     /* that the first file named */
    GHashTable *rows; /* id -> GArray of the rows that have it */
    size_t missing;   /* ids that may be those of dropped rows */
} id_index;

static void id_index_clear(id_index *index) {
    g_free(index->column);
    g_hash_table_unref(index->rows);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(id_index, id_index_clear)

static void index_row(id_index *index, char *id, int32_t row) {
    GArray *rows = g_hash_table_lookup(index->rows, id);
    rows = rows ? g_array_ref(rows) : g_array_new(FALSE, FALSE, sizeof row);
    g_hash_table_replace(index->rows, id, g_array_append_val(rows, row));
}

/* Reading the ids as groups keeps the same rows, whatever the format. */
static emo_status index_column(id_index *index, const char *column, emo_error *error) {
    const corpus *data = index->data;
    index->column = g_strdup(column);
    if (g_str_equal(column, "row")) {
        for (int32_t row = 0; row < (int32_t)data->rows; row++)
            index_row(index, g_strdup_printf("%d", data->row_numbers[row]), row);
        return EMO_OK;
    }
    if (!g_file_test(data->path, G_FILE_TEST_IS_REGULAR | G_FILE_TEST_IS_DIR))
        return FAIL(error, EMO_BAD_INPUT, "ids cannot be read from a pipe; save DATA as a file");
    data_options reading = *index->reading;
    reading.text = reading.text ? reading.text : data->columns.text;
    reading.group = column;
    AUTO(corpus) again = NULL;
    const emo_status status = corpus_read(data->path, &reading, CORPUS_LABELS, NULL, &again, error);
    if (status != EMO_OK) {
        error_prefix(error, "its first line must name the column of ids, or be \"row\"");
        return status;
    }
    if (again->rows != data->rows)
        return FAIL(error, EMO_BAD_INPUT, "\"%s\" is not a column of ids", column);
    for (int32_t row = 0; row < (int32_t)data->rows; row++)
        if (again->groups.ids[row] >= 0)
            index_row(index, g_utf8_casefold(again->groups.names[again->groups.ids[row]], -1), row);
    return EMO_OK;
}

static emo_status mark_id(id_index *index, const char *id, size_t line, int fold, int32_t *fold_of,
                          emo_error *error) {
    g_autofree char *folded = g_utf8_casefold(id, -1);
    const GArray *rows = g_hash_table_lookup(index->rows, folded);
    if (!rows && ++index->missing > index->data->dropped_count)
        return FAIL(error, EMO_BAD_INPUT,
                    "line %zu: no row of %s has the %s \"%.60s\"; are these folds for other data?",
                    line, index->data->path, index->column, id);
    for (guint i = 0; rows && i < rows->len; i++) {
        int32_t *own = &fold_of[g_array_index(rows, int32_t, i)];
        if (*own >= 0 && *own != fold)
            return FAIL(error, EMO_BAD_INPUT,
                        "line %zu: \"%.60s\" is in testset%d too; a round may test a row only once",
                        line, id, *own + 1);
        *own = fold;
    }
    return EMO_OK;
}

static emo_status read_test_set(id_index *index, const char *path, int fold, int32_t *fold_of,
                                emo_error *error) {
    AUTO(line_reader) lines = NULL;
    TRY(line_reader_open(path, NULL, NULL, &lines, error));
    for (;;) {
        input_line line;
        TRY(line_reader_next(lines, &line, error));
        if (!line.bytes)
            break;
        g_autofree char *cell = g_strstrip(g_strndup(line.bytes, line.size));
        if (line.number == 1 && !index->column)
            TRY(index_column(index, cell, error));
        if (line.number == 1 && !g_str_equal(cell, index->column))
            return FAIL(error, EMO_BAD_INPUT, "its first line must be \"%s\", as in the first file",
                        index->column);
        if (line.number > 1 && *cell)
            TRY(mark_id(index, cell, line.number, fold, fold_of, error));
    }
    size_t tested = 0;
    for (size_t row = 0; row < index->data->rows; row++)
        tested += fold_of[row] == fold;
    if (tested == 0 || tested == index->data->rows)
        return FAIL(error, EMO_BAD_INPUT, "it must list some rows, and leave some to train on");
    return EMO_OK;
}

/* How many of STEM1, STEM2, ... the folder holds. A gap would silently lose those after it. */
static emo_status count_numbered(const char *path, const char *stem, int most, int *count,
                                 emo_error *error) {
    *count = 0;
    for (int number = 1; number <= most + 1; number++) {
        g_autofree char *entry = g_strdup_printf("%s/%s%d", path, stem, number);
        if (!g_file_test(entry, G_FILE_TEST_EXISTS))
            continue;
        if (++*count != number || number > most)
            return FAIL(error, EMO_BAD_INPUT, "%s: number them from 1 to at most %d, without gaps",
                        entry, most);
    }
    return EMO_OK;
}

static emo_status read_round(id_index *index, const char *path, int folds, int32_t *fold_of,
                             emo_error *error) {
    int found;
    TRY(count_numbered(path, "testset", MOST_FOLDS, &found, error));
    if (found != folds)
        return FAIL(error, EMO_BAD_INPUT, "%s has %d test sets, but the first round has %d", path,
                    found, folds);
    memset(fold_of, -1, index->data->rows * sizeof *fold_of);
    index->missing = 0;
    for (int fold = 0; fold < folds; fold++) {
        g_autofree char *file = g_strdup_printf("%s/testset%d", path, fold + 1);
        const emo_status status = read_test_set(index, file, fold, fold_of, error);
        if (status != EMO_OK) {
            error_prefix(error, "%s", file);
            return status;
        }
    }
    return EMO_OK;
}

static emo_status note_leaks(const corpus *data, const int32_t *fold_of, const progress *listener,
                             emo_error *error) {
    AUTO_FREE int32_t *unit_fold = NULL;
    TRY_ALLOC(unit_fold, data->unit_count, error);
    size_t parted = 0, untested = 0;
    for (size_t row = 0; row < data->rows; row++)
        unit_fold[data->units[row]] = fold_of[row];
    for (size_t row = 0; row < data->rows; row++) {
        parted += unit_fold[data->units[row]] != fold_of[row];
        untested += fold_of[row] < 0;
    }
    if (parted)
        progress_note(listener, "Rows that the given folds part from their text or group: %zu",
                      parted);
    if (untested)
        progress_note(listener, "Rows that are in no test set, and only trained on: %zu", untested);
    return EMO_OK;
}

emo_status partitions_read(const char *path, int rounds, const corpus *data,
                           const data_options *reading, const progress *listener, partitions **out,
                           emo_error *error) {
    int folders, folds;
    TRY(count_numbered(path, "round", MOST_ROUNDS, &folders, error));
    g_autofree char *first = g_build_filename(path, folders ? "round1" : NULL, NULL);
    TRY(count_numbered(first, "testset", MOST_FOLDS, &folds, error));
    if (folds == 0)
        return FAIL(error, EMO_BAD_INPUT,
                    "--folds takes a number from 2 to %d, or a folder that holds testset1 or "
                    "round1/testset1; \"%s\" is neither",
                    MOST_FOLDS, path);
    if (rounds > MAX(folders, 1))
        return FAIL(error, EMO_BAD_INPUT, "--repeats %d is more than the %d in %s", rounds,
                    MAX(folders, 1), path);

    AUTO(partitions) self = NULL;
    TRY(partitions_new(data, rounds ? rounds : MAX(folders, 1), folds, &self, error));
    g_auto(id_index) index = {data, reading,
                              .rows = g_hash_table_new_full(g_str_hash, g_str_equal, g_free,
                                                            (GDestroyNotify)g_array_unref)};
    for (int round = 0; round < self->rounds; round++) {
        g_autofree char *place =
            folders ? g_strdup_printf("%s/round%d", path, round + 1) : g_strdup(path);
        TRY(read_round(&index, place, folds, self->fold_of + round * data->rows, error));
    }
    TRY(note_leaks(data, self->fold_of, listener, error));
    *out = TAKE(self);
    return EMO_OK;
}
