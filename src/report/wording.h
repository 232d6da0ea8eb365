/* The verdict in words. The page and the terminal summary both print these sentences. */
#ifndef EMO_REPORT_WORDING_H
#define EMO_REPORT_WORDING_H

#include <glib.h>
#include <jansson.h>

/* No string is NULL; one that has nothing to say is empty. They may quote the user's data. */
typedef struct finding_words {
    const char *key;      /* the finding's member in the result */
    const char *name;     /* "Association" */
    const char *question; /* what it answers */
    const char *verdict;  /* as in the result */
    const char *value;    /* "17.2" */
    const char *interval; /* "95% interval 14.1 to 20.3" */
    const char *meaning;
    const char *why; /* the verdict is not settled */
    const char *evidence;
    const char *action;
} finding_words;

enum { FINDINGS = 3 };

typedef struct wording {
    const char *headline;
    const char *data;       /* rows, labels and topics */
    const char *classifier; /* which one the findings are about, and how well it does */
    const char *fix;
    const char *repair; /* of the data */
    const char *gate;
    finding_words findings[FINDINGS];
    GPtrArray *owned;
} wording;

/* Also borrows strings from `result`. Declare `g_auto(wording) words = wording_of(result);`. */
wording wording_of(const json_t *result);
void wording_clear(wording *words);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(wording, wording_clear)

#endif
