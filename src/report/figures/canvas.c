#include "report/figures/canvas.h"

#include <string.h>

#include "report/palette.h"

static PangoRectangle lay_out(canvas *page, const char *text, text_style style, bool wrap) {
    g_autoptr(PangoFontDescription) font = pango_font_description_new();
    pango_font_description_set_family_static(font, "Liberation Sans,Arial,Helvetica,sans-serif");
    pango_font_description_set_absolute_size(font,
                                             (style.size ? style.size : TEXT_SIZE) * PANGO_SCALE);
    pango_font_description_set_weight(font, style.bold ? PANGO_WEIGHT_BOLD : PANGO_WEIGHT_NORMAL);
    pango_layout_set_font_description(page->layout, font);
    pango_layout_set_width(page->layout, style.room ? (int)ceil(style.room * PANGO_SCALE) : -1);
    /* A list of words is known by its start. Other names may differ only at their ends. */
    const PangoEllipsizeMode cut =
        text && strstr(text, ", ") ? PANGO_ELLIPSIZE_END : PANGO_ELLIPSIZE_MIDDLE;
    pango_layout_set_ellipsize(page->layout, wrap ? PANGO_ELLIPSIZE_NONE : cut);
    pango_layout_set_text(page->layout, text ? text : "", -1);
    PangoRectangle box;
    pango_layout_get_extents(page->layout, NULL, &box);
    return box;
}

static void show(canvas *page, double x, double y, int colour) {
    page->lacks_glyphs |= pango_layout_get_unknown_glyphs_count(page->layout) > 0;
    use_colour(page, colour);
    cairo_move_to(page->cr, x, y);
    pango_cairo_show_layout(page->cr, page->layout);
    cairo_new_path(page->cr);
}

void draw_text(canvas *page, double x, double y, const char *text, text_style style) {
    const PangoRectangle box = lay_out(page, text, style, false);
    /* Fonts for other scripts have other heights, so the baseline is what stays in line. */
    const double baseline = 0.34 * (style.size ? style.size : TEXT_SIZE);
    cairo_save(page->cr);
    cairo_translate(page->cr, x, y);
    cairo_rotate(page->cr, -style.degrees * G_PI / 180);
    show(page, -(box.x + style.align * box.width) / PANGO_SCALE,
         baseline - (double)pango_layout_get_baseline(page->layout) / PANGO_SCALE, style.colour);
    cairo_restore(page->cr);
}

double text_width(canvas *page, const char *text, text_style style) {
    return (double)lay_out(page, text, style, false).width / PANGO_SCALE;
}

double widest_text(canvas *page, const json_t *list, const char *member, text_style style) {
    double widest = 0;
    for (size_t i = 0; i < json_array_size(list); i++) {
        const json_t *item = json_array_get(list, i);
        const char *text = member ? text_of(item, member) : json_string_value(item);
        widest = fmax(widest, text_width(page, text, style));
    }
    return widest;
}

double draw_note(canvas *page, double top, double width, const char *text) {
    if (!text)
        return 0;
    const PangoRectangle box =
        lay_out(page, text, STYLE(.size = SMALL_SIZE, .room = width - 2 * EDGE), true);
    show(page, EDGE, top + EDGE, FAINT_INK);
    return (double)box.height / PANGO_SCALE + 2 * EDGE;
}

void use_colour(canvas *page, int colour) {
    cairo_set_source_rgb(page->cr, (colour >> 16) / 255.0, (colour >> 8 & 0xff) / 255.0,
                         (colour & 0xff) / 255.0);
}

int series_colour(json_int_t index) {
    return index < 0 ? 0xd0d4d9 : PALETTE[(size_t)index % G_N_ELEMENTS(PALETTE)];
}

void draw_line(canvas *page, double x0, double y0, double x1, double y1, double width, int colour) {
    if (isnan(x0 + y0 + x1 + y1))
        return;
    use_colour(page, colour);
    cairo_set_line_width(page->cr, width);
    cairo_move_to(page->cr, x0, y0);
    cairo_line_to(page->cr, x1, y1);
    cairo_stroke(page->cr);
}

void draw_box(canvas *page, double x, double y, double width, double height, int colour) {
    if (isnan(x + width))
        return;
    use_colour(page, colour);
    cairo_rectangle(page->cr, x, y, width, height);
    cairo_fill(page->cr);
}

void draw_marker(canvas *page, double x, double y, marker mark) {
    static const struct {
        int corners;
        double turn, radius;
    } SHAPES[] = {{0, 0, 2}, {4, 0.5, 2.6}, {3, 0, 2.8}, {4, 0, 2.6}, {3, 0.5, 2.8}, {5, 0, 2.4}};
    const size_t shape = (size_t)mark.shape % G_N_ELEMENTS(SHAPES);
    const double radius = SHAPES[shape].radius;
    if (isnan(x + y))
        return;
    if (!SHAPES[shape].corners)
        cairo_arc(page->cr, x, y, radius, 0, 2 * G_PI);
    for (int corner = 0; corner < SHAPES[shape].corners; corner++) {
        const double angle = 2 * G_PI * (corner + SHAPES[shape].turn) / SHAPES[shape].corners;
        cairo_line_to(page->cr, x + radius * sin(angle), y - radius * cos(angle));
    }
    cairo_close_path(page->cr);
    use_colour(page, mark.hollow ? PAPER : mark.colour);
    cairo_fill_preserve(page->cr);
    use_colour(page, mark.colour);
    cairo_set_line_width(page->cr, 0.7);
    cairo_stroke(page->cr);
}

double draw_legend(canvas *page, double top, double width, const legend_entry *entries,
                   size_t count) {
    enum { INDENT = 9, STEP = 9, MOST_WITH_A_LINE_EACH = 9 };
    double widest = 0;
    for (size_t i = 0; i < count; i++)
        widest = fmax(widest, INDENT + text_width(page, entries[i].name, STYLE(0)) + GAP);
    const size_t columns =
        (size_t)fmax(count > MOST_WITH_A_LINE_EACH ? 2 : 1, floor(width / fmax(widest, INDENT)));
    const size_t lines = (count + columns - 1) / columns;
    const double pitch = fmin(width / (double)columns, widest + GAP);
    for (size_t i = 0; i < count; i++) {
        const size_t column = i / lines;
        const double x = pitch * (double)column, y = top + STEP * ((double)(i % lines) + 0.5);
        draw_marker(page, x + 4, y, entries[i].mark);
        draw_text(page, x + INDENT, y, entries[i].name, STYLE(.room = pitch - INDENT - EDGE));
    }
    return STEP * (double)lines;
}
