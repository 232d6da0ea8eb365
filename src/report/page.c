/* Fills in assets/page.html. The verdict is written here, so that it can be read without scripts;
 * the page's script draws the figures. */
#include "report/frame.h"
#include "report/page_data.h"
#include "report/report.h"
#include "report/wording.h"
#include "store/json_file.h"

/* The files of assets/, which CMakeLists.txt embeds. */
extern const char report_template[], report_script[];

/* With the script that follows the data, a page stays under 20 MB. */
static const page_budget BUDGET = {.rows = 12e6, .other_topics = 4e6, .limit = 19e6};

static void append_finding(GString *page, int number, const finding_words *finding) {
    append_escaped(page, "<article class=\"finding\" data-verdict=\"", finding->verdict, "\">\n");
    g_string_append_printf(page, "<h2><a href=\"#%s\">%d. %s</a></h2>\n", finding->key, number,
                           finding->name);
    append_escaped(page, "<p class=\"question\">", finding->question, "</p>\n");
    append_escaped(page, "<div class=\"estimate\"><span class=\"badge\">", finding->verdict,
                   "</span>");
    append_escaped(page, "<p><b>", finding->value, "</b> points</p>");
    g_string_append_printf(page, "<div data-interval=\"%s\"></div>", finding->key);
    append_escaped(page, "<small>", finding->interval, "</small>");
    g_string_append(page, "</div>\n<div>");
    append_escaped(page, "<p>", finding->meaning, "</p>");
    append_escaped(page, "<p>", finding->why, "</p>");
    append_escaped(page, "<p class=\"evidence\">", finding->evidence, "</p>");
    g_string_append(page, "</div>\n");
    append_escaped(page, "<p class=\"action\"><b>What to do.</b> ", finding->action, "</p>\n");
    g_string_append(page, "</article>\n");
}

static void append_verdict(GString *page, const json_t *result) {
    g_auto(wording) words = wording_of(result);
    append_escaped(page, "<h1>", words.headline, "</h1>\n");
    append_escaped(page, "<p class=\"lead\">", words.data, " ");
    append_escaped(page, "", words.classifier, "</p>\n");
    append_escaped(page, "<p class=\"callout\" id=\"gate\">", words.gate, "</p>\n");
    g_string_append(page, "<div class=\"findings\">\n");
    for (int i = 0; i < FINDINGS; i++)
        append_finding(page, i + 1, &words.findings[i]);
    g_string_append(page, "</div>\n");
    append_escaped(page, "<p class=\"callout\"><a href=\"#fixes\">Does a fix help?</a> ", words.fix,
                   "</p>\n");
    append_escaped(page,
                   "<p class=\"callout\"><a href=\"#repairs\">What should change in the data?</a> ",
                   words.repair, "</p>\n");
}

static void append_caveats(GString *page, const json_t *caveats) {
    for (size_t i = 0; i < json_array_size(caveats); i++)
        append_escaped(page, "<li>", json_string_value(json_array_get(caveats, i)), "</li>\n");
}

typedef struct audit_page {
    const json_t *result;
    const audit_details *details;
} audit_page;

static emo_status fill_slot(GString *page, const char *slot, const void *context,
                            emo_error *error) {
    const audit_page *own = context;
    if (g_str_equal(slot, "data"))
        return page_data_append(page, own->result, own->details, BUDGET, error);
    if (g_str_equal(slot, "conflicts")) {
        json_auto_t *none = json_array();
        return append_json(page, own->details->conflicts ? own->details->conflicts : none, error);
    }
    if (g_str_equal(slot, "verdict"))
        append_verdict(page, own->result);
    else
        append_caveats(page, json_object_get(own->result, "caveats"));
    return EMO_OK;
}

emo_status report_write(const json_t *result, const audit_details *details, const char *path,
                        emo_error *error) {
    const page_frame frame = {report_template, report_script, json_text_or(result, "data", ""),
                              fill_slot, &(audit_page){result, details}};
    return frame_write(&frame, path, error);
}
