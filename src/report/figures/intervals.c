/* A row for each estimate, on one axis: dots with intervals, pairs of dots, or bars. */
#include "report/figures/canvas.h"

enum { NAME_ROOM = 108, RIGHT_ROOM = 7, BAND = 0xececec };

static void draw_marks(canvas *page, const axis *span, const json_t *row, double y, bool bar) {
    const double x = axis_place(span, number_at(row, "value"));
    const double other = axis_place(span, number_at(row, "other"));
    if (bar) {
        draw_box(page, span->start, y - 3.2, x - span->start, 6.4, BLUE);
        return;
    }
    draw_line(page, axis_place(span, number_at(row, "low")), y,
              axis_place(span, number_at(row, "high")), y, 1, BLUE);
    draw_line(page, other, y, x, y, 0.6, FAINT_INK);
    draw_marker(page, other, y, (marker){.colour = BLUE, .hollow = true});
    draw_marker(page, x, y, (marker){.colour = BLUE});
}

static double draw_keys(canvas *page, const json_t *keys, double top) {
    legend_entry entries[2];
    const size_t count = MIN(json_array_size(keys), G_N_ELEMENTS(entries));
    for (size_t i = 0; i < count; i++)
        entries[i] = (legend_entry){json_string_value(json_array_get(keys, i)),
                                    {.colour = BLUE, .hollow = i > 0}};
    return draw_legend(page, top, COLUMN_WIDTH, entries, count);
}

extent paint_intervals(canvas *page, const json_t *figure) {
    const json_t *rows = json_object_get(figure, "rows");
    const double margin = number_at(figure, "margin"), reference = number_at(figure, "reference");
    const text_style aside = {.size = SMALL_SIZE, .align = 1, .colour = FAINT_INK};
    axis span = EMPTY_AXIS;
    axis_include(&span, flag_of(figure, "bars") ? 0 : reference);
    axis_include(&span, margin);
    axis_include(&span, -margin);
    const double names = widest_text(page, rows, "name", STYLE(.room = NAME_ROOM));
    for (size_t i = 0; i < json_array_size(rows); i++) {
        const json_t *row = json_array_get(rows, i);
        axis_include_estimate(&span, row);
        axis_include(&span, number_at(row, "other"));
    }
    axis_fit(&span, EDGE + names + 2 * GAP,
             COLUMN_WIDTH - RIGHT_ROOM - widest_text(page, rows, "text", aside));

    const double bottom = EDGE + LINE * (double)json_array_size(rows) + EDGE;
    draw_box(page, axis_place(&span, -margin), EDGE,
             axis_place(&span, margin) - axis_place(&span, -margin), bottom - EDGE, BAND);
    draw_x_axis(page, &span, bottom, EDGE, text_of(figure, "x_title"));
    draw_line(page, axis_place(&span, reference), EDGE, axis_place(&span, reference), bottom, 0.6,
              INK);
    for (size_t i = 0; i < json_array_size(rows); i++) {
        const json_t *row = json_array_get(rows, i);
        const double y = EDGE + LINE * ((double)i + 0.5);
        draw_text(page, EDGE + names, y, text_of(row, "name"),
                  STYLE(.align = 1, .room = NAME_ROOM));
        draw_marks(page, &span, row, y, flag_of(figure, "bars"));
        draw_text(page, COLUMN_WIDTH - EDGE, y, text_of(row, "text"), aside);
    }
    const double end = bottom + X_AXIS_ROOM;
    return (extent){COLUMN_WIDTH, end + draw_keys(page, json_object_get(figure, "keys"), end)};
}
