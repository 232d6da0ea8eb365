#include "corpus/header.h"

#include <string.h>

#include "corpus/cell.h"
#include "corpus/usual_names.h"

enum { SAMPLE_ROWS = 200, SAMPLE_BYTES = 4 << 20, MAX_TITLE_ROWS = 20 };

typedef struct sampled_row {
    size_t line, count, filled;
    char **cells;
} sampled_row;

typedef struct sample {
    size_t count;
    sampled_row rows[SAMPLE_ROWS];
} sample;

static void sample_clear(sample *first) {
    for (size_t r = 0; r < first->count; r++)
        g_strfreev(first->rows[r].cells);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(sample, sample_clear)

static emo_status take_sample(table *source, sample *first, emo_error *error) {
    record *row = source->row;
    TRY(table_seek(source, 1, false, error));
    for (size_t bytes = 0; first->count < SAMPLE_ROWS && bytes < SAMPLE_BYTES;) {
        TRY(source->format->next(source, error));
        if (!row->line)
            break;
        sampled_row *copy = &first->rows[first->count++];
        *copy = (sampled_row){row->line, row->count, 0, g_new0(char *, row->count + 1)};
        for (size_t c = 0; c < row->count; c++) {
            copy->cells[c] = g_strdup(record_cell(row, c));
            copy->filled += row->cells[c].size > 0;
        }
        bytes += row->bytes->len + row->count * sizeof(char *);
    }
    return EMO_OK;
}

/* What the rows below row `r` hold in one column. */
typedef struct column_below {
    size_t cells, numbers, prose, same;
} column_below;

static column_below look_below(const sample *first, size_t r, size_t column) {
    const sampled_row *top = &first->rows[r];
    column_below below = {0};
    for (const sampled_row *row = top + 1; row < first->rows + first->count; row++) {
        /* Files that were joined end to end repeat their header. */
        if (column >= row->count || !*row->cells[column] ||
            g_strv_equal((const char *const *)row->cells, (const char *const *)top->cells))
            continue;
        double number;
        below.cells++;
        below.numbers += cell_number(row->cells[column], &number);
        below.prose += cell_is_prose(row->cells[column]);
        below.same += g_ascii_strcasecmp(row->cells[column], top->cells[column]) == 0;
    }
    return below;
}

/* Above 0 if the cell looks like the name of its column, below 0 if like one of its values. */
static int cell_vote(const sample *first, size_t r, size_t column) {
    const char *cell = first->rows[r].cells[column];
    const column_below below = look_below(first, r, column);
    double number;
    if (!*cell)
        return 0;
    if (2 * below.numbers > below.cells)
        return cell_number(cell, &number) ? -2 : 2;
    if (below.same > 0)
        return -2;
    return cell_is_prose(cell) && 2 * below.prose >= below.cells ? -2 : 1;
}

/* A cell that is merely unlike those below says little: so is every id. All such count as one. */
static int row_vote(const sample *first, size_t r, bool *unopposed) {
    int strong = 0, weak = 0;
    *unopposed = true;
    for (size_t c = 0; c < first->rows[r].count; c++) {
        const int vote = cell_vote(first, r, c);
        strong += vote == 1 ? 0 : vote;
        weak |= vote == 1;
        *unopposed &= vote >= 0;
    }
    return strong + weak;
}

static bool was_asked_for(const char *cell, const data_options *options) {
    const char *const lists[] = {options->text,       options->label, options->appraisal,
                                 options->topic,      options->group, options->gold,
                                 options->predictions};
    double number;
    bool asked = false;
    for (size_t i = 0; i < COUNT_OF(lists) && *cell && !cell_number(cell, &number); i++) {
        g_auto(GStrv) names = g_strsplit(lists[i] ? lists[i] : "", ",", -1);
        asked =
            asked || cell_among(cell, (const char *const *)names) || g_strcmp0(cell, lists[i]) == 0;
    }
    return asked;
}

static bool names_a_column(const sample *first, size_t r, const data_options *options) {
    for (size_t c = 0; c < first->rows[r].count; c++) {
        const char *cell = first->rows[r].cells[c];
        if ((was_asked_for(cell, options) || cell_among(cell, usual_text_names) ||
             cell_among(cell, usual_label_names) || cell_among(cell, usual_other_names) ||
             cell_among(cell, usual_vague_names)) &&
            look_below(first, r, c).same == 0)
            return true;
    }
    return false;
}

/* The header's index in the sample, or -1. */
static int find_row(const sample *first, const data_options *options, size_t width) {
    if (g_strcmp0(options->header, "no") == 0)
        return -1;
    bool unopposed;
    int top = -1; /* the first row that is as wide as the table */
    for (size_t r = 0; r < MIN(first->count, MAX_TITLE_ROWS); r++) {
        const sampled_row *row = &first->rows[r];
        if (top < 0 && row->count >= width && row->filled >= MIN(width, 2))
            top = (int)r;
        if (!names_a_column(first, r, options) || (r > 0 && width == 1))
            continue;
        /* A text may read "text" too, so further down no other cell may look like a value. */
        const bool at_top = top < 0 || top == (int)r;
        if (!at_top)
            row_vote(first, r, &unopposed);
        if (row->filled >= MIN(at_top ? width - 1 : width, 2) && (at_top || unopposed))
            return (int)r;
    }
    top = MAX(top, 0);
    return options->header || row_vote(first, top, &unopposed) > 0 ? top : -1;
}

/* R's write.table starts each row with its number, for which the header has no cell. */
static bool rows_are_numbered(const sample *first, size_t header) {
    guint64 last = 0, number;
    bool last_cell_used = false; /* or else each line only ends in a separator */
    for (const sampled_row *row = first->rows + header + 1; row < first->rows + first->count;
         row++) {
        if (row->count != first->rows[header].count + 1 ||
            !g_ascii_string_to_unsigned(row->cells[0], 10, last + 1, G_MAXUINT32, &number, NULL))
            return false;
        last = number;
        last_cell_used |= *row->cells[row->count - 1] != '\0';
    }
    return last_cell_used;
}

emo_status header_find(table *source, const data_options *given, size_t width, emo_error *error) {
    data_options expected = *given;
    const data_options *options = &expected;
    if (source->known) {
        expected.text = given->text ? given->text : source->known->text;
        expected.label = given->label ? given->label : source->known->label;
    }
    g_auto(sample) first = {0};
    TRY(take_sample(source, &first, error));
    if (first.count == 0)
        return FAIL(error, EMO_BAD_INPUT, "it is empty");
    const int found = find_row(&first, options, width);
    if (found < 0) {
        for (size_t c = 0; c < width; c++)
            g_ptr_array_add(source->names, g_strdup(""));
        return EMO_OK;
    }
    const sampled_row *header = &first.rows[found];
    if (source->style.separator && !source->known && rows_are_numbered(&first, found))
        g_ptr_array_add(source->names, g_strdup(""));
    for (size_t c = 0; c < header->count; c++)
        g_ptr_array_add(source->names, g_strdup(header->cells[c]));
    source->has_header = true;
    source->title_lines = found;
    if (!options->header && !names_a_column(&first, found, options))
        source->guessed_header_line = header->line;
    source->first_line = (size_t)found + 1 < first.count ? header[1].line : header->line + 1;
    return EMO_OK;
}
