/* An xlsx workbook: a zip archive of XML parts (ECMA-376, parts 1 and 2). */
#ifndef EMO_CORPUS_WORKBOOK_H
#define EMO_CORPUS_WORKBOOK_H

#include "base/progress.h"
#include "corpus/buffer.h"

typedef struct workbook {
    buffer archive;
    size_t allowance; /* the bytes that may still be unpacked or copied */
    const progress *listener;
} workbook;

/* Names come without their namespace prefix. */
typedef struct xml_handler {
    /* Sets `text` to where the element's own text is to be appended, if it is wanted. */
    emo_status (*open)(void *user, const char *name, const char **attributes, GString **text,
                       emo_error *error);
    emo_status (*close)(void *user, const char *name, emo_error *error); /* optional */
    void *user;
} xml_handler;

/* `part` starts with a slash. */
emo_status workbook_parse(workbook *book, const char *part, xml_handler handler, emo_error *error);

/* Takes `bytes` from the allowance. */
emo_status workbook_spend(workbook *book, size_t bytes, emo_error *error);

/* NULL if the element does not have it. */
const char *xml_attribute(const char **attributes, const char *name);

#endif
