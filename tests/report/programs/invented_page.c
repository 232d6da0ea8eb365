/* Writes the report of an invented audit, for the browser tests of shapes that would take too long
 * to audit: invented_page single|multi|rating ROWS LABELS TOPICS PATH */
#include <stdio.h>

#include "report/invented.h"
#include "report/report.h"

int main(int count, char **arguments) {
    if (count != 6)
        return 2;
    const char task = arguments[1][0];
    g_auto(invented_audit) audit = invent_audit((audit_shape){
        .task = task == 's' ? TASK_SINGLE : (task == 'm' ? TASK_MULTI : TASK_RATING),
        .rows = strtoul(arguments[2], NULL, 10),
        .labels = (int)strtol(arguments[3], NULL, 10),
        .topics = (int)strtol(arguments[4], NULL, 10),
    });
    emo_error error;
    if (report_write(audit.result, audit.details, arguments[5], &error) == EMO_OK)
        return 0;
    fprintf(stderr, "%s\n", error.message);
    return 1;
}
