/* The JSON that the page's script draws from. assets/audit.js reads it. */
#ifndef EMO_REPORT_PAGE_DATA_H
#define EMO_REPORT_PAGE_DATA_H

#include <glib.h>
#include <jansson.h>

#include "study/audit/audit_details.h"

/* Longer texts are cut, and marked as cut. */
enum { PAGE_TEXT_CHARACTERS = 2000 };

/* About how many bytes the page may spend. Past these, it holds a sample of each topic. */
typedef struct page_budget {
    double rows;         /* texts, labels, and answers with the row's topic seen and unseen */
    double other_topics; /* answers of the models that lacked some other topic */
    double limit;        /* the page's length after them, unless it was longer before */
} page_budget;

/* Appends {result, lowest, highest, present_above, steps, rows}. It holds no '<', so nothing in it
 * can end a script element. */
emo_status page_data_append(GString *page, const json_t *result, const audit_details *details,
                            page_budget budget, emo_error *error);

#endif
