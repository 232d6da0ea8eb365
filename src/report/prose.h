/* The methods paragraph: the sentences of assets/methods.txt that hold for a run, filled in. */
#ifndef EMO_REPORT_PROSE_H
#define EMO_REPORT_PROSE_H

#include <glib.h>
#include <jansson.h>

typedef struct prose {
    GString *tex;    /* with natbib's \citep */
    GString *plain;  /* with authors and years, and the list of references */
    GString *bibtex; /* the works that are cited */
} prose;

prose prose_of_run(const json_t *result, const json_t *manifest);
void prose_clear(prose *text);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(prose, prose_clear)

#endif
