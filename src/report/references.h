/* The works that a methods paragraph may cite, from assets/references.bib. */
#ifndef EMO_REPORT_REFERENCES_H
#define EMO_REPORT_REFERENCES_H

#include <glib.h>

typedef struct reference {
    char *key;
    char *entry;    /* as BibTeX */
    char *mention;  /* "Wegge and Klinger, 2024" */
    char *line;     /* for a list of references in plain text */
    char **aliases; /* its `keywords`: the names of the corpora and models that it describes */
} reference;

/* Of references, in the file's order, which is by author. */
GPtrArray *references_load(void);

#endif
