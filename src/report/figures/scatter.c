/* Points in a plane: a few with intervals and axes, or the many of a map. */
#include <stdlib.h>

#include "report/figures/canvas.h"

extent paint_scatter(canvas *page, const json_t *figure) {
    enum { BOTTOM = 135, RIGHT = COLUMN_WIDTH - 7 };
    const json_t *series = json_object_get(figure, "series");
    const size_t count = json_array_size(series);
    axis across = EMPTY_AXIS, up = EMPTY_AXIS;
    for (size_t i = 0; i < count; i++) {
        axis_include_estimate(&across, json_object_get(json_array_get(series, i), "x"));
        const json_t *y = json_object_get(json_array_get(series, i), "y");
        axis_include_estimate(&up, y);
        /* Or differences of a hundredth of a point would fill the plot. */
        axis_include(&up, number_at(y, "value") - 0.5);
        axis_include(&up, number_at(y, "value") + 0.5);
    }
    axis_fit(&across, Y_AXIS_ROOM, RIGHT);
    axis_fit(&up, BOTTOM, EDGE + GAP);
    draw_x_axis(page, &across, BOTTOM, up.end, text_of(figure, "x_title"));
    draw_y_axis(page, &up, Y_AXIS_ROOM, RIGHT, text_of(figure, "y_title"));

    g_autofree legend_entry *entries = g_new(legend_entry, count);
    for (size_t i = 0; i < count; i++) {
        const json_t *own = json_array_get(series, i);
        const json_t *x = json_object_get(own, "x"), *y = json_object_get(own, "y");
        const double left = axis_place(&across, number_at(x, "value"));
        const double top = axis_place(&up, number_at(y, "value"));
        const marker mark = {.colour = series_colour((json_int_t)i), .shape = (int)i};
        draw_line(page, axis_place(&across, number_at(x, "low")), top,
                  axis_place(&across, number_at(x, "high")), top, 0.6, mark.colour);
        draw_line(page, left, axis_place(&up, number_at(y, "low")), left,
                  axis_place(&up, number_at(y, "high")), 0.6, mark.colour);
        draw_marker(page, left, top, mark);
        entries[i] = (legend_entry){text_of(own, "name"), mark};
    }
    const double end = BOTTOM + X_AXIS_ROOM;
    return (extent){COLUMN_WIDTH, end + draw_legend(page, end, COLUMN_WIDTH, entries, count)};
}

static const double TAG_RADIUS = 5;

/* Axis 0 runs to the right, and axis 1 down. */
static double map_place(const json_t *point, size_t side) {
    const double share = json_number_value(json_array_get(point, side));
    const double inset = EDGE + TAG_RADIUS;
    return inset + CLAMP(share, 0, 1) * (COLUMN_WIDTH - 2 * inset);
}

static int compare_places(const void *a, const void *b) {
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

static double median_place(const json_t *points, size_t side) {
    const size_t count = json_array_size(points);
    g_autofree double *places = g_new(double, count);
    for (size_t i = 0; i < count; i++)
        places[i] = map_place(json_array_get(points, i), side);
    qsort(places, count, sizeof *places, compare_places);
    return places[count / 2];
}

/* Lines of no length with round ends are the smallest dots in a PDF or an SVG. */
static void draw_dots(canvas *page, const json_t *points, double size, int colour) {
    cairo_save(page->cr);
    use_colour(page, colour);
    cairo_set_line_width(page->cr, size);
    cairo_set_line_cap(page->cr, CAIRO_LINE_CAP_ROUND);
    for (size_t i = 0; i < json_array_size(points); i++) {
        const json_t *point = json_array_get(points, i);
        cairo_move_to(page->cr, map_place(point, 0), map_place(point, 1));
        cairo_rel_line_to(page->cr, 0.01, 0);
    }
    cairo_stroke(page->cr);
    cairo_restore(page->cr);
}

typedef struct spot {
    double x, y;
} spot;

/* The middle of the points, or the first place on a spiral about it that is clear of other tags. */
static spot place_tag(const json_t *points, const GArray *taken) {
    enum { TRIES = 200 };
    const double inset = EDGE + TAG_RADIUS;
    const spot middle = {median_place(points, 0), median_place(points, 1)};
    for (int step = 0; step < TRIES; step++) {
        const double radius = 2 * sqrt(step), angle = 2.4 * step;
        const spot own = {CLAMP(middle.x + radius * cos(angle), inset, COLUMN_WIDTH - inset),
                          CLAMP(middle.y + radius * sin(angle), inset, COLUMN_WIDTH - inset)};
        bool clear = true;
        for (guint i = 0; i < taken->len; i++) {
            const spot other = g_array_index(taken, spot, i);
            clear &= hypot(own.x - other.x, own.y - other.y) >= 2 * TAG_RADIUS;
        }
        if (clear)
            return own;
    }
    return middle;
}

static void draw_tag(canvas *page, const json_t *points, json_int_t id, GArray *taken) {
    const spot place = place_tag(points, taken);
    const double x = place.x, y = place.y;
    g_array_append_val(taken, place);
    g_autofree char *text = g_strdup_printf("%" JSON_INTEGER_FORMAT, id);
    cairo_arc(page->cr, x, y, TAG_RADIUS - 0.4, 0, 2 * G_PI);
    use_colour(page, PAPER);
    cairo_fill_preserve(page->cr);
    use_colour(page, series_colour(id));
    cairo_set_line_width(page->cr, 0.8);
    cairo_stroke(page->cr);
    draw_text(page, x, y, text, STYLE(.size = SMALL_SIZE, .align = 0.5, .bold = true));
}

extent paint_map(canvas *page, const json_t *figure) {
    const json_t *series = json_object_get(figure, "series");
    const size_t count = json_array_size(series);
    g_autofree legend_entry *entries = g_new(legend_entry, count);
    g_autoptr(GArray) tags = g_array_new(FALSE, FALSE, sizeof(spot));
    size_t dots = 1;
    for (size_t i = 0; i < count; i++)
        dots += json_array_size(json_object_get(json_array_get(series, i), "points"));
    const double size = CLAMP(70 / sqrt((double)dots), 0.9, 3);
    enum { GREY_DOTS, COLOURED_DOTS, TAGS };
    for (int layer = GREY_DOTS; layer <= TAGS; layer++) {
        for (size_t i = 0; i < count; i++) {
            const json_t *own = json_array_get(series, i), *points = json_object_get(own, "points");
            const json_int_t id = json_integer_value(json_object_get(own, "id"));
            entries[i] = (legend_entry){text_of(own, "name"), {.colour = series_colour(id)}};
            if (layer == (id < 0 ? GREY_DOTS : COLOURED_DOTS))
                draw_dots(page, points, size, series_colour(id));
            else if (layer == TAGS && id >= 0 && json_array_size(points))
                draw_tag(page, points, id, tags);
        }
    }
    return (extent){COLUMN_WIDTH,
                    COLUMN_WIDTH + draw_legend(page, COLUMN_WIDTH, COLUMN_WIDTH, entries, count)};
}
