/* Tables and figures as floats. Widths are estimated in characters of the table's font; \resizebox
 * makes up for the error. */
#include "report/format.h"
#include "report/latex.h"

enum { COLUMN_CHARACTERS = 52, PAGE_CHARACTERS = 135, PAGE_LINES = 48, COLUMN_GAP = 2 };
enum { WRAPPED_ABOVE = 42, LONGEST_CELL = 160, WRAPPED_HEADING_ABOVE = 14 };
enum { CODE_POINT_WIDTH = 4, INTERVAL_WIDTH = 11, MOST_WAITING_FLOATS = 8 };

/* As pdfLaTeX prints it, which is the widest. */
static int characters(const char *text) {
    int width = 0, count = 0;
    for (const char *at = text; *at && count++ < LONGEST_CELL; at = g_utf8_next_char(at))
        width += g_utf8_get_char(at) >= 0x300 && g_unichar_isalpha(g_utf8_get_char(at)) &&
                         (at != text || *g_utf8_next_char(at))
                     ? CODE_POINT_WIDTH
                     : 1;
    return width;
}

typedef struct column_shape {
    bool words, estimate;
    int width, heading_width;
} column_shape;

static char *text_at(const tabular *table, size_t row, size_t column) {
    return cell_typeset(tabular_cell(table, row, column),
                        tabular_column_at(table, column)->decimals);
}

static column_shape measure(const tabular *table, size_t column) {
    const json_t *sample = tabular_sample(table, column);
    column_shape shape = {.words = !json_is_number(sample) && !json_is_object(sample),
                          .estimate = json_is_object(sample)};
    for (size_t row = 0; row < json_array_size(table->rows); row++) {
        g_autofree char *text = text_at(table, row, column);
        shape.width = MAX(shape.width, MIN(characters(text), WRAPPED_ABOVE));
    }
    shape.width += shape.estimate ? INTERVAL_WIDTH : 0;
    g_autofree char *heading = format_plain(tabular_column_at(table, column)->heading);
    g_auto(GStrv) words = g_strsplit(heading, " ", -1);
    shape.heading_width = MAX(shape.width, WRAPPED_HEADING_ABOVE);
    for (char **word = words; *word; word++)
        shape.heading_width = MAX(shape.heading_width, MIN(characters(*word) + 1, WRAPPED_ABOVE));
    shape.width = MAX(shape.width, MIN(characters(heading), shape.heading_width));
    return shape;
}

/* Returns the lines that it takes. */
static int append_wrapped_text(GString *tex, const char *text, int width, bool heading) {
    g_autofree char *plain = format_plain(text);
    g_autofree char *cut = text_cut(plain, LONGEST_CELL, "…");
    const int lines = (characters(cut) + width - 1) / width;
    if (lines > 1)
        g_string_append_printf(tex, "\\parbox[%c]{%dem}{\\%s ", heading ? 'b' : 't',
                               (width + 1) / 2, heading ? "centering" : "raggedright");
    latex_text(tex, cut);
    g_string_append(tex, lines > 1 ? "\\strut}" : "");
    return MAX(lines, 1);
}

static void append_interval(GString *tex, const json_t *cell, int decimals) {
    g_string_append(tex, " &");
    if (!member_is_number(cell, "low"))
        return;
    g_autofree char *low = cell_typeset(json_object_get(cell, "low"), decimals);
    g_autofree char *high = cell_typeset(json_object_get(cell, "high"), decimals);
    g_autofree char *both = g_strjoin(", ", low, high, NULL);
    latex_text(g_string_append(tex, " {\\scriptsize["), both);
    g_string_append(tex, "]}");
}

/* The columns of one float: the `stub` that names the rows, then those from `first` to `end`. */
typedef struct table_part {
    const tabular *table;
    const column_shape *shapes;
    size_t stub, first, end;
} table_part;

static size_t next_column(const table_part *part, size_t column) {
    return column + 1 == part->stub ? part->first : column + 1;
}

static void append_head(GString *tex, const table_part *part) {
    g_string_append(tex, "\\begin{tabular}{@{}");
    for (size_t column = 0; column < part->end; column = next_column(part, column)) {
        const column_shape *shape = &part->shapes[column];
        g_string_append(tex, shape->estimate ? "r@{~}l" : shape->words ? "l" : "r");
    }
    g_string_append(tex, "@{}}\n\\toprule\n");
    for (size_t column = 0; column < part->end; column = next_column(part, column)) {
        const column_shape *shape = &part->shapes[column];
        g_string_append(tex, column ? " & " : "");
        g_string_append(tex, shape->estimate ? "\\multicolumn{2}{c}{" : "");
        append_wrapped_text(tex, tabular_column_at(part->table, column)->heading,
                            shape->heading_width, true);
        g_string_append(tex, shape->estimate ? "}" : "");
    }
    g_string_append(tex, " \\\\\n\\midrule\n");
}

/* Returns the lines that it takes. */
static int append_row(GString *tex, const table_part *part, size_t row) {
    int lines = 1;
    for (size_t column = 0; column < part->end; column = next_column(part, column)) {
        g_autofree char *text = text_at(part->table, row, column);
        g_string_append(tex, column ? " & " : "");
        const int own = append_wrapped_text(tex, text, WRAPPED_ABOVE, false);
        lines = MAX(lines, own);
        if (part->shapes[column].estimate)
            append_interval(tex, tabular_cell(part->table, row, column),
                            tabular_column_at(part->table, column)->decimals);
    }
    g_string_append(tex, " \\\\\n");
    return lines;
}

/* `label` is NULL for a float that continues another. */
static void end_float(GString *tex, const char *kind, const char *label, const char *caption) {
    latex_text(g_string_append(tex, "\\caption{"), caption);
    if (label)
        g_string_append_printf(tex, "}\n\\label{%.3s:%s}\n", kind, label);
    else
        g_string_append(tex, " (Continued.)}\n");
    g_string_append_printf(tex, "\\end{%s}\n", kind);
}

/* Takes columns from `first` while they fit on a page. Returns their width, with the stub's. */
static int choose_columns(table_part *part) {
    int width = 0;
    for (size_t column = 0; column < part->stub; column++)
        width += part->shapes[column].width + COLUMN_GAP;
    for (part->end = part->first; part->end < part->table->columns->len; part->end++) {
        const int more = part->shapes[part->end].width + COLUMN_GAP;
        if (width + more > PAGE_CHARACTERS && part->end > part->first)
            break;
        width += more;
    }
    return width;
}

void latex_table(GString *tex, const tabular *table, const char *name, const char *caption) {
    const size_t columns = table->columns->len, rows = json_array_size(table->rows);
    g_autofree column_shape *shapes = g_new0(column_shape, columns);
    for (size_t column = 0; column < columns; column++)
        shapes[column] = measure(table, column);
    table_part part = {table, shapes, .stub = columns > 1 && shapes[1].words ? 2 : 1};
    g_string_append(tex, "% Needs \\usepackage{booktabs,graphicx}\n");
    size_t floats = 0;
    for (part.first = part.stub; part.first < columns || floats == 0; part.first = part.end) {
        const char *kind = choose_columns(&part) > COLUMN_CHARACTERS ? "table*" : "table";
        for (size_t row = 0; row < rows;) {
            g_string_append_printf(tex,
                                   "\\begin{%s}\n\\centering\\small\\setlength{\\tabcolsep}{4pt}\n"
                                   "\\resizebox{\\ifdim\\width>\\linewidth\\linewidth\\else\\width"
                                   "\\fi}{!}{%%\n",
                                   kind);
            append_head(tex, &part);
            for (int lines = 0; row < rows && lines < PAGE_LINES; row++)
                lines += append_row(tex, &part, row);
            g_string_append(tex, "\\bottomrule\n\\end{tabular}}\n");
            end_float(tex, kind, floats ? NULL : name, caption);
            if (++floats % MOST_WAITING_FLOATS == 0)
                g_string_append(tex, "\\clearpage\n");
        }
    }
}

void latex_figure(GString *tex, const char *name, const char *caption, bool wide) {
    const char *kind = wide ? "figure*" : "figure";
    g_string_append_printf(tex, "\\begin{%s}\n\\centering\n\\includegraphics{figure-%s}\n", kind,
                           name);
    end_float(tex, kind, name, caption);
}
