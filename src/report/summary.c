#include "report/format.h"
#include "report/report.h"
#include "report/wording.h"

static void append_finding(GString *out, int number, const finding_words *finding) {
    g_autofree char *verdict = g_ascii_strup(finding->verdict, -1);
    g_autofree char *lead = g_strdup_printf("%d. ", number);
    g_autoptr(GString) title = g_string_new(NULL);
    g_string_printf(title, "%s: %s", finding->name, verdict);
    if (*finding->value)
        g_string_append_printf(title, ", %s points", finding->value);
    if (*finding->interval)
        g_string_append_printf(title, " (%s)", finding->interval);
    g_string_append_c(out, '\n');
    append_wrapped(out, lead, title->str);

    /* A settled finding's advice is on the page; an open one needs its next step here. */
    g_autofree char *body =
        *finding->meaning
            ? g_strjoin(" ", finding->question, finding->meaning, finding->evidence, NULL)
            : g_strjoin(" ", finding->question, finding->why, finding->action, NULL);
    append_wrapped(out, "   ", body);
}

char *report_summary(const json_t *result) {
    g_auto(wording) words = wording_of(result);
    GString *out = g_string_new(NULL);
    append_wrapped(out, "", words.headline);
    append_wrapped(out, "", words.data);
    append_wrapped(out, "", words.classifier);
    for (int i = 0; i < FINDINGS; i++)
        append_finding(out, i + 1, &words.findings[i]);
    g_string_append_c(out, '\n');
    g_autofree char *fix = g_strconcat("Does a fix help? ", words.fix, NULL);
    append_wrapped(out, "", fix);
    g_autofree char *repair = g_strconcat("What should change in the data? ", words.repair, NULL);
    if (*words.repair)
        append_wrapped(g_string_append_c(out, '\n'), "", repair);
    append_caveats(out, result);
    if (*words.gate)
        append_wrapped(g_string_append_c(out, '\n'), "", words.gate);
    return g_string_free(out, FALSE);
}
