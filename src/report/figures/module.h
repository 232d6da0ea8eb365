/* The module that draws figures. It knows four kinds, and nothing of studies. A figure is a JSON
 * object with `kind`, an optional `note` for its foot, and:
 *
 *   grid       x_title, y_title, rows, columns: names; cells: [[{text, strength, marked} or null]],
 *              with strengths from -1 (blue) to 1 (orange); scale: a caption for -1, for 0, and
 *              for 1 if any is above 0
 *   intervals  x_title; rows: [{name, value, low, high, other, text}], where `other` is a
 *              hollow dot; keys: captions of the two dots; reference: a line; margin: a band about
 *              0; bars: true for bars in place of dots
 *   scatter    x_title, y_title; series: [{name, x, y}], with x and y as {value, low, high}
 *   map        series: [{name, id, points: [[x, y]]}], with places from 0 to 1; id -1 is grey
 *
 * Every string is drawn as plain text. */
#ifndef EMO_REPORT_FIGURES_MODULE_H
#define EMO_REPORT_FIGURES_MODULE_H

#include <glib.h>
#include <jansson.h>

#include "base/error.h"

#define FIGURES_MODULE_FILE "libemotopic-figures.so"
/* The number changes with the interface. */
#define FIGURES_MODULE_ENTRY "emotopic_figures_1"

/* In points: a column and a page of text in ACL's style. */
enum { COLUMN_WIDTH = 218, PAGE_WIDTH = 454 };

/* More rows or columns than these cannot be read on a page. */
enum { MOST_FIGURE_ROWS = 44 };

enum { FIGURE_PDF, FIGURE_SVG, FIGURE_PNG, FIGURE_FORMATS };

/* Takes one file of the figure with this index, which is `width` points wide. */
typedef emo_status figure_sink(void *context, size_t index, int format, const GString *file,
                               double width, emo_error *);

/* Draws each of `figures` in each format. `lacks_glyphs` is set if no font had some character. */
typedef emo_status figures_draw_fn(const json_t *figures, figure_sink *sink, void *context,
                                   bool *lacks_glyphs, emo_error *);

#endif
