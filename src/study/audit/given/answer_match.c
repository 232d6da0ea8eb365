#include "study/audit/given/answer_match.h"

#include <math.h>

#include "corpus/cell.h"

/* A column's cells, each with the first of the rows that hold it and, in `next`, the later ones. */
typedef struct row_index {
    GHashTable *first; /* pointers into `next` */
    int32_t *next;     /* -1 after the last */
} row_index;

static void row_index_clear(row_index *index) {
    g_clear_pointer(&index->first, g_hash_table_unref);
    free(index->next);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(row_index, row_index_clear)

/* A writer of CSV may have changed the line ends inside a text, and pandas an id's 7 to 7.0. */
static char *key_at(const table_copy *copy, size_t row, size_t column) {
    const char *cell = table_copy_cell(copy, row, column);
    double number;
    if (cell_number(cell, &number))
        return cell_key(cell);
    GString *key = g_string_new(cell);
    g_string_replace(key, "\r", "", 0);
    return g_strstrip(g_string_free(key, FALSE));
}

static emo_status index_column(const table_copy *copy, size_t column, row_index *index,
                               emo_error *error) {
    index->first = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    TRY_ALLOC(index->next, copy->rows, error);
    for (size_t row = copy->rows; row-- > 0;) {
        char *key = key_at(copy, row, column);
        const int32_t *later = g_hash_table_lookup(index->first, key);
        index->next[row] = later ? (int32_t)(later - index->next) : -1;
        g_hash_table_insert(index->first, key, &index->next[row]);
    }
    return EMO_OK;
}

/* Copies of a text take its answers in turn, and any further copies take the last. */
static emo_status match_by_column(answer_table *self, const corpus *data, size_t own_column,
                                  size_t data_column, int32_t *row_of, emo_error *error) {
    g_auto(row_index) index = {0};
    AUTO_FREE bool *used = NULL;
    TRY(index_column(self->cells, own_column, &index, error));
    TRY_ALLOC(used, self->cells->rows, error);
    self->unmatched = self->cells->rows;
    for (size_t row = 0; row < data->copy->rows; row++) {
        g_autofree char *key = key_at(data->copy, row, data_column);
        const int32_t *found = g_hash_table_lookup(index.first, key);
        if (!found)
            continue;
        row_of[row] = (int32_t)(found - index.next);
        self->unmatched -= !used[row_of[row]];
        used[row_of[row]] = true;
        if (*found >= 0)
            g_hash_table_insert(index.first, TAKE(key), &index.next[*found]);
    }
    self->matched_by = g_strdup(self->cells->names[own_column]);
    return EMO_OK;
}

static emo_status match_by_number(answer_table *self, const corpus *data, size_t column,
                                  int32_t *row_of, emo_error *error) {
    for (size_t row = 0; row < self->cells->rows; row++) {
        const char *cell = table_copy_cell(self->cells, row, column);
        double number;
        if (!cell_number(cell, &number) || number != floor(number) || number < 1 ||
            number > (double)data->copy->rows)
            return FAIL(error, EMO_BAD_INPUT,
                        "answer %zu is for row \"%.40s\", but the rows of %s run from 1 to %zu; "
                        "predict that same file",
                        row + 1, cell, data->path, data->copy->rows);
        if (row_of[(size_t)number - 1] >= 0)
            return FAIL(error, EMO_BAD_INPUT, "it answers row %s twice; keep one answer", cell);
        row_of[(size_t)number - 1] = (int32_t)row;
    }
    self->matched_by = g_strdup("row");
    return EMO_OK;
}

/* Plain lines do not say whether they have a header. It must be one word that is no answer, and
 * either a likely one or exactly the line too many. */
static bool starts_with_heading(const answer_table *self, size_t rows,
                                const answer_reader *reader) {
    const table_copy *file = self->cells;
    if (file->format != COPY_OTHER || file->rows == 0)
        return false;
    const char *first = table_copy_cell(file, 0, 0);
    if (!g_regex_match_simple("^\"?\\pL[\\w.-]{0,60}\"?$", first, 0, 0) ||
        answer_label(reader, first) >= 0)
        return false;
    return (file->rows == rows + 1 && *table_copy_cell(file, rows, 0)) ||
           g_regex_match_simple("pred|answer|^\"?(labels?|response|output)\"?$", first,
                                G_REGEX_CASELESS, 0);
}

/* One answer too few or too many would shift all that follow, so the counts must agree. */
static emo_status match_by_position(answer_table *self, const corpus *data,
                                    const answer_reader *reader, int32_t *row_of,
                                    emo_error *error) {
    const size_t all = data->copy->rows, first = starts_with_heading(self, all, reader);
    size_t count = self->cells->rows - first;
    while (count > all && self->cells->format == COPY_OTHER &&
           !*table_copy_cell(self->cells, first + count - 1, 0))
        count--;
    if (count != all && count != data->rows)
        return FAIL(error, EMO_BAD_INPUT,
                    "it has %zu answers, but %s has %zu rows, of which %zu are used. Give one "
                    "answer for each, in order, on one line and under no header but `prediction`; "
                    "or a table with the column `row`, the text or the data's ids",
                    count, data->path, all, data->rows);
    for (size_t i = 0; i < count; i++)
        row_of[count == all ? i : (size_t)data->row_numbers[i] - 1] = (int32_t)(first + i);
    self->matched_by = g_strdup("position");
    return EMO_OK;
}

/* The file's column of this name, unless it holds answers. */
static int key_column(const answer_table *self, const char *name) {
    const int column = *name ? label_find(self->cells->names, self->cells->width, name) : -1;
    for (size_t i = 0; i < self->count; i++)
        if (self->columns[i] == (size_t)column)
            return -1;
    return column;
}

static emo_status tells_rows_apart(const table_copy *copy, size_t column, bool *unique,
                                   emo_error *error) {
    g_auto(row_index) index = {0};
    TRY(index_column(copy, column, &index, error));
    *unique = g_hash_table_size(index.first) == copy->rows;
    return EMO_OK;
}

/* The text comes before an id, which a data frame may have numbered afresh. */
static emo_status match_file_rows(answer_table *self, const corpus *data,
                                  const answer_reader *reader, int32_t *row_of, emo_error *error) {
    const table_copy *copy = data->copy;
    const int number = key_column(self, "row");
    if (self->count == 0)
        return match_by_number(self, data, (size_t)number, row_of, error);
    int text = key_column(self, data->columns.text);
    text = text >= 0 ? text : key_column(self, "text");
    if (text >= 0)
        return match_by_column(self, data, (size_t)text, data->text_column, row_of, error);
    for (size_t c = 0; c < copy->width; c++) {
        const int shared = key_column(self, copy->names[c]);
        bool unique = false;
        if (shared >= 0)
            TRY(tells_rows_apart(copy, c, &unique, error));
        if (unique)
            return match_by_column(self, data, (size_t)shared, c, row_of, error);
    }
    if (number >= 0)
        return match_by_number(self, data, (size_t)number, row_of, error);
    return match_by_position(self, data, reader, row_of, error);
}

emo_status answer_match_rows(answer_table *self, const corpus *data, const answer_reader *reader,
                             emo_error *error) {
    AUTO_FREE int32_t *row_of = NULL;
    TRY_ALLOC(row_of, data->copy->rows, error);
    memset(row_of, -1, data->copy->rows * sizeof *row_of);
    TRY(match_file_rows(self, data, reader, row_of, error));
    for (size_t row = 0; row < data->rows; row++)
        self->row_of[row] = row_of[data->row_numbers[row] - 1];
    return EMO_OK;
}
