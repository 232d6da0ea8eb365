/* Heat maps. */
#include "report/figures/canvas.h"

enum { ROW_HEIGHT = 11, NAME_ROOM = 112, TIGHT_NAME_ROOM = 76, HEAD_ROOM = 72 };
static const double DIGIT_SIZE = 6.5;

typedef struct grid_layout {
    double width, left, name_room, cell_width;
    double head_degrees, head_height;
    bool digits;
} grid_layout;

/* As on the page: blue and orange stay apart under every common kind of colour blindness, and both
 * are light enough for dark digits. */
static int heat_colour(double strength) {
    static const int COLD = 0x569cd6, NEUTRAL = 0xf7f7f5, WARM = 0xee8634;
    const double share = isnan(strength) ? 0 : fmin(1, fabs(strength));
    int colour = 0;
    for (int shift = 16; shift >= 0; shift -= 8) {
        const int from = NEUTRAL >> shift & 0xff, to = (strength < 0 ? COLD : WARM) >> shift & 0xff;
        colour |= (int)lround(from + share * (to - from)) << shift;
    }
    return colour;
}

/* A column wide if the digits fit in that, else up to a page wide, and then without digits. */
static grid_layout plan(canvas *page, const json_t *figure) {
    const json_t *cells = json_object_get(figure, "cells");
    const json_t *heads = json_object_get(figure, "columns");
    const double columns = (double)json_array_size(heads), title = EDGE + LINE + GAP;
    double needed = LINE;
    for (size_t row = 0; row < json_array_size(cells); row++)
        needed = fmax(needed, 2.5 + widest_text(page, json_array_get(cells, row), "text",
                                                STYLE(.size = DIGIT_SIZE, .bold = true)));
    const double names = widest_text(page, json_object_get(figure, "rows"), NULL, STYLE(0));
    const double spare = COLUMN_WIDTH - EDGE - title - columns * needed;
    const bool narrow = spare >= fmin(names, TIGHT_NAME_ROOM);
    grid_layout out = {.name_room = fmin(names, narrow ? fmin(spare, NAME_ROOM) : NAME_ROOM)};
    out.left = title + out.name_room;
    out.cell_width = ((narrow ? COLUMN_WIDTH : PAGE_WIDTH) - EDGE - out.left) / columns;
    if (!narrow)
        out.cell_width = fmin(out.cell_width, needed + 6);
    out.width = out.left + columns * out.cell_width + EDGE;
    out.digits = out.cell_width >= needed - 1;

    const double head = widest_text(page, heads, NULL, STYLE(.room = HEAD_ROOM));
    const bool slant_fits = out.cell_width >= LINE && head * G_SQRT2 / 2 < out.left;
    out.head_degrees = head < out.cell_width - 1 ? 0 : slant_fits ? 45 : 90;
    out.head_height = LINE + head * sin(out.head_degrees * G_PI / 180);
    return out;
}

static void draw_cell(canvas *page, const grid_layout *at, const json_t *cell, double x, double y) {
    const bool marked = flag_of(cell, "marked");
    draw_box(page, x + 0.25, y + 0.25, at->cell_width - 0.5, ROW_HEIGHT - 0.5,
             heat_colour(number_at(cell, "strength")));
    if (marked) {
        use_colour(page, INK);
        cairo_set_line_width(page->cr, 0.4);
        cairo_rectangle(page->cr, x + 0.45, y + 0.45, at->cell_width - 0.9, ROW_HEIGHT - 0.9);
        cairo_stroke(page->cr);
    }
    if (at->digits)
        draw_text(page, x + at->cell_width / 2, y + ROW_HEIGHT / 2.0, text_of(cell, "text"),
                  STYLE(.size = DIGIT_SIZE, .align = 0.5, .bold = marked));
}

/* In steps, since printers and converters differ over gradients. */
static double draw_scale(canvas *page, const json_t *captions, double top, double width) {
    enum { STEPS = 10, LENGTH = 110, HEIGHT = 4 };
    const bool diverging = json_array_size(captions) > 2;
    const int steps = diverging ? 2 * STEPS + 1 : STEPS + 1;
    const double left = (width - LENGTH) / 2, step = (double)LENGTH / steps;
    for (int i = 0; i < steps; i++)
        draw_box(page, left + i * step, top, step + 0.1, HEIGHT,
                 heat_colour((diverging ? i - STEPS : -i) / (double)STEPS));
    for (size_t i = 0; i < json_array_size(captions); i++)
        draw_text(page, left + LENGTH * (diverging ? 0.5 * (double)i : 1 - (double)i),
                  top + HEIGHT + 5, json_string_value(json_array_get(captions, i)),
                  STYLE(.size = SMALL_SIZE, .align = 0.5));
    return HEIGHT + LINE;
}

extent paint_grid(canvas *page, const json_t *figure) {
    const json_t *names = json_object_get(figure, "rows");
    const json_t *heads = json_object_get(figure, "columns");
    const grid_layout at = plan(page, figure);
    double y = EDGE;
    for (size_t row = 0; row < json_array_size(names); row++, y += ROW_HEIGHT) {
        const json_t *cells = json_array_get(json_object_get(figure, "cells"), row);
        draw_text(page, at.left - GAP, y + ROW_HEIGHT / 2.0,
                  json_string_value(json_array_get(names, row)),
                  STYLE(.align = 1, .room = at.name_room));
        for (size_t column = 0; column < json_array_size(heads); column++)
            if (json_is_object(json_array_get(cells, column)))
                draw_cell(page, &at, json_array_get(cells, column),
                          at.left + at.cell_width * (double)column, y);
    }
    const char *y_title = text_of(figure, "y_title");
    draw_text(page, EDGE + 4, fmax(y, text_width(page, y_title, STYLE(.bold = true)) + GAP) / 2,
              y_title, STYLE(.align = 0.5, .degrees = 90, .bold = true));
    for (size_t column = 0; column < json_array_size(heads); column++)
        draw_text(page, at.left + at.cell_width * ((double)column + 0.5),
                  y + (at.head_degrees ? GAP + 1 : 6),
                  json_string_value(json_array_get(heads, column)),
                  STYLE(.align = at.head_degrees ? 1 : 0.5, .room = HEAD_ROOM,
                        .degrees = at.head_degrees));
    y += at.head_height + (at.head_degrees ? -GAP : 1);
    draw_text(page, (at.left + at.width) / 2, y + LINE / 2.0, text_of(figure, "x_title"),
              STYLE(.align = 0.5, .bold = true));
    y += LINE + GAP;
    return (extent){at.width, y + draw_scale(page, json_object_get(figure, "scale"), y, at.width)};
}
