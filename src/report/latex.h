/* LaTeX that pdfLaTeX, XeLaTeX and LuaLaTeX all take, whatever the user's text holds. */
#ifndef EMO_REPORT_LATEX_H
#define EMO_REPORT_LATEX_H

#include "report/tabular.h"

/* Appends `text` so that it prints as it stands. Characters that pdfLaTeX's standard fonts lack go
 * into \unicodetext{TEXT}{CODE POINTS}. */
void latex_text(GString *tex, const char *text);

/* Puts the definition of \unicodetext in front if `tex` uses it, and says whether it does. */
bool latex_define_macros(GString *tex);

/* A booktabs float, labelled tab:NAME; several if the table is too long or too wide for a page. */
void latex_table(GString *tex, const tabular *table, const char *name, const char *caption);

/* A float for the file figure-NAME.pdf, labelled fig:NAME. */
void latex_figure(GString *tex, const char *name, const char *caption, bool wide);

#endif
