/* What the kinds of figure share: text, colours, marks, axes and legends. Units are points. */
#ifndef EMO_REPORT_FIGURES_CANVAS_H
#define EMO_REPORT_FIGURES_CANVAS_H

#include <math.h>
#include <pango/pangocairo.h>

#include "report/figures/module.h"
#include "store/json_value.h"

typedef struct canvas {
    cairo_t *cr;
    PangoLayout *layout;
    bool lacks_glyphs;
} canvas;

typedef struct extent {
    double width, height;
} extent;

/* Each paints from the top left corner, and returns the room that it took. */
typedef extent figure_painter(canvas *, const json_t *figure);
figure_painter paint_grid, paint_intervals, paint_scatter, paint_map;

enum { INK = 0x000000, FAINT_INK = 0x555555, RULE = 0xdddddd, PAPER = 0xffffff, BLUE = 0x0072b2 };
enum { TEXT_SIZE = 7, SMALL_SIZE = 6, LINE = 10, EDGE = 1, GAP = 3 };

typedef struct text_style {
    double size;  /* 0: TEXT_SIZE */
    double align; /* from 0, which starts at the place, to 1, which ends there */
    double room;  /* a longer text is shortened; 0: no limit */
    double degrees;
    int colour;
    bool bold;
} text_style;

#define STYLE(...) ((text_style){__VA_ARGS__})

/* One line, whose middle lies at the height `y`. NULL draws nothing. */
void draw_text(canvas *page, double x, double y, const char *text, text_style style);
double text_width(canvas *page, const char *text, text_style style);
/* Of an array's strings, or with `member`, of that member of its objects. */
double widest_text(canvas *page, const json_t *list, const char *member, text_style style);
/* Small text in as many lines as `width` takes. Returns their height. */
double draw_note(canvas *page, double top, double width, const char *text);

void use_colour(canvas *page, int colour);
/* Safe for colour-blind readers; they repeat, so a number or a shape must go with them. */
int series_colour(json_int_t index);

void draw_line(canvas *page, double x0, double y0, double x1, double y1, double width, int colour);
void draw_box(canvas *page, double x, double y, double width, double height, int colour);

typedef struct marker {
    int colour;
    int shape; /* 0 is a dot, and further numbers are polygons */
    bool hollow;
} marker;

void draw_marker(canvas *page, double x, double y, marker mark);

typedef struct legend_entry {
    const char *name;
    marker mark;
} legend_entry;

/* In as many columns as fit. Returns its height. */
double draw_legend(canvas *page, double top, double width, const legend_entry *entries,
                   size_t count);

typedef struct axis {
    double low, high;  /* values */
    double start, end; /* their places */
} axis;

#define EMPTY_AXIS ((axis){INFINITY, -INFINITY, 0, 0})

/* NaN is passed over. */
void axis_include(axis *span, double value);
void axis_include_estimate(axis *span, const json_t *estimate);
/* Adds room at both ends, but none below a `low` of 0, and sets the places. */
void axis_fit(axis *span, double start, double end);

static inline double axis_place(const axis *span, double value) {
    return span->start + (value - span->low) / (span->high - span->low) * (span->end - span->start);
}

/* Ticks, light rules across the plot from `near` to `far`, and the title. */
enum { X_AXIS_ROOM = 23, Y_AXIS_ROOM = 30 };
void draw_x_axis(canvas *page, const axis *span, double near, double far, const char *title);
void draw_y_axis(canvas *page, const axis *span, double near, double far, const char *title);

static inline const char *text_of(const json_t *object, const char *name) {
    return json_string_value(json_object_get(object, name));
}

static inline bool flag_of(const json_t *object, const char *name) {
    return json_is_true(json_object_get(object, name));
}

#endif
