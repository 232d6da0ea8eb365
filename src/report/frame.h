/* What every page shares: the styles, the slots of its template, and how users' text stays text. */
#ifndef EMO_REPORT_FRAME_H
#define EMO_REPORT_FRAME_H

#include <glib.h>
#include <jansson.h>

#include "base/error.h"

typedef struct page_frame {
    const char *markup; /* with slots such as @@name@@ */
    const char *script;
    const char *name; /* of the data */
    /* Fills in any slot but head, name, style, script and digest. */
    emo_status (*fill)(GString *page, const char *slot, const void *context, emo_error *);
    const void *context;
} page_frame;

/* Writes the page to `path`, atomically. */
emo_status frame_write(const page_frame *frame, const char *path, emo_error *error);

/* A page whose script draws it from a result alone, in the slot "data". The slot "tables" gets what
 * a terminal would, for readers without scripts. */
typedef struct result_page {
    const char *markup, *script;
    const json_t *result;
    void (*print)(const json_t *result, GString *out);
} result_page;

emo_status frame_write_result(const result_page *page, const char *path, emo_error *error);

/* `text` between two pieces of our own markup; nothing if it is empty. */
void append_escaped(GString *page, const char *before, const char *text, const char *after);

/* Without any '<', so that nothing in it can end a script element. */
emo_status append_json(GString *page, const json_t *value, emo_error *error);

#endif
