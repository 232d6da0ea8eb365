#include "corpus/candidates.h"

#include <math.h>
#include <string.h>

#include "corpus/cell.h"
#include "corpus/usual_names.h"

/* Labels are judged on many rows, since a file sorted by label starts with one value only. */
enum { TEXT_SAMPLE = 1000, LABEL_SAMPLE = 200000, TRACKED_VALUES = 256 };

typedef struct column_profile {
    const char *name;
    size_t rows, filled, prose, spaced, numbers, fractions, truths;
    GHashTable *values; /* hashes of the first distinct cells */
    size_t repeats;     /* cells that were among `values` */
} column_profile;

typedef struct table_profile {
    size_t count;
    column_profile *columns;
} table_profile;

static void table_profile_clear(table_profile *profile) {
    for (size_t c = 0; c < profile->count; c++)
        g_clear_pointer(&profile->columns[c].values, g_hash_table_unref);
    g_free(profile->columns);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(table_profile, table_profile_clear)

static table_profile profile_names(const table *source) {
    table_profile profile = {source->names->len, g_new0(column_profile, source->names->len)};
    for (size_t c = 0; c < profile.count; c++)
        profile.columns[c].name = source->names->pdata[c];
    return profile;
}

static void observe(column_profile *column, const char *cell) {
    column->rows++;
    if (cell_is_missing(cell) || !*cell)
        return;
    double number = 0;
    const bool is_number = cell_number(cell, &number);
    column->filled++;
    column->prose += cell_is_prose(cell);
    column->spaced += strchr(cell, ' ') && g_unichar_isalpha(g_utf8_get_char(cell));
    column->numbers += is_number;
    column->fractions += is_number && number != trunc(number);
    column->truths += cell_truth(cell) >= 0;
    if (!column->values)
        column->values = g_hash_table_new(NULL, NULL);
    gpointer hash = GUINT_TO_POINTER(g_str_hash(cell));
    if (g_hash_table_contains(column->values, hash))
        column->repeats++;
    else if (g_hash_table_size(column->values) < TRACKED_VALUES)
        g_hash_table_add(column->values, hash);
}

static emo_status profile_cells(table *source, const bool *open, size_t rows,
                                table_profile *profile, emo_error *error) {
    TRY(table_rewind(source, false, error));
    for (size_t r = 0; r < rows; r++) {
        TRY(table_next(source, error));
        if (!source->row->line)
            return r > 0 ? EMO_OK : FAIL(error, EMO_BAD_INPUT, "it has a header but no rows");
        if (table_row_is_header(source))
            continue;
        for (size_t c = 0; c < profile->count; c++)
            if (open[c])
                observe(&profile->columns[c], record_cell(source->row, c));
    }
    return EMO_OK;
}

typedef bool column_test(const column_profile *column);

static bool any(const column_profile *column) {
    (void)column;
    return true;
}

static bool has_text_name(const column_profile *column) {
    return cell_among(column->name, usual_text_names);
}

static bool has_label_name(const column_profile *column) {
    return cell_among(column->name, usual_label_names);
}

static bool is_filled(const column_profile *column) {
    return column->filled > 0;
}

static bool is_prose(const column_profile *column) {
    return 3 * column->prose > column->rows;
}

static bool is_short_phrases(const column_profile *column) {
    return 2 * column->spaced > column->rows;
}

static bool is_varied(const column_profile *column) {
    return 2 * column->repeats < column->filled;
}

static bool may_be_label(const column_profile *column) {
    return is_filled(column) && !(is_prose(column) && is_varied(column)) &&
           !cell_among(column->name, usual_other_names) && !g_str_has_suffix(column->name, "_id");
}

/* Whole numbers that never repeat are row numbers. */
static bool is_no_counter(const column_profile *column) {
    return column->numbers < column->filled || column->fractions > 0 || column->repeats > 0;
}

static bool is_binary(const column_profile *column) {
    return cells_are_mostly(column->truths, column->filled);
}

/* Ratings, or a few values that come again and again. */
static bool looks_like_label(const column_profile *column) {
    if (column->numbers == column->filled && column->fractions > 0)
        return true;
    const bool constant = column->repeats + 1 == column->rows && column->truths == 0;
    return !constant && (is_binary(column) || 4 * column->repeats >= column->filled);
}

static size_t count_open(const table_profile *profile, const bool *open, column_test *test) {
    size_t passing = 0;
    for (size_t c = 0; c < profile->count; c++)
        passing += open[c] && test(&profile->columns[c]);
    return passing;
}

/* Keeps the open columns that pass, unless none does. Returns how many passed. */
static size_t narrow(const table_profile *profile, bool *open, column_test *test) {
    const size_t passing = count_open(profile, open, test);
    for (size_t c = 0; c < profile->count && passing > 0; c++)
        open[c] = open[c] && test(&profile->columns[c]);
    return passing;
}

emo_status candidates_for_text(table *source, bool *open, bool *settled, emo_error *error) {
    g_auto(table_profile) profile = profile_names(source);
    const size_t named = narrow(&profile, open, has_text_name);
    if (named == 0 && count_open(&profile, open, any) > 1) {
        TRY(profile_cells(source, open, TEXT_SAMPLE, &profile, error));
        narrow(&profile, open, is_filled);
        if (narrow(&profile, open, is_prose) || narrow(&profile, open, is_short_phrases))
            narrow(&profile, open, is_varied);
    }
    *settled = count_open(&profile, open, any) == 1;
    return EMO_OK;
}

emo_status candidates_for_labels(table *source, bool *open, bool *settled, emo_error *error) {
    g_auto(table_profile) profile = profile_names(source);
    const size_t named = narrow(&profile, open, has_label_name);
    *settled = named == 1;
    if (named > 0)
        return EMO_OK;
    TRY(profile_cells(source, open, LABEL_SAMPLE, &profile, error));
    if (narrow(&profile, open, may_be_label) == 0)
        return EMO_OK;
    /* A few rows are too few for values to repeat. */
    enum { FEW_ROWS = 20 };
    size_t rows = 0;
    for (size_t c = 0; c < profile.count; c++)
        rows = MAX(rows, profile.columns[c].rows);
    if (narrow(&profile, open, looks_like_label) == 0 && rows > FEW_ROWS && profile.count > 2)
        return EMO_OK;
    if (count_open(&profile, open, is_binary) == 0)
        narrow(&profile, open, is_no_counter);
    const size_t left = count_open(&profile, open, any);
    *settled = left == 1 || count_open(&profile, open, is_binary) == left;
    return EMO_OK;
}
