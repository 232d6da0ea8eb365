/* Fills in assets/page.html. The verdict is written here, so that it can be read without scripts;
 * the page's script draws the figures. */
#include <string.h>

#include "report/format.h"
#include "report/page_data.h"
#include "report/report.h"
#include "report/wording.h"
#include "store/json_file.h"

/* The files of assets/, which CMakeLists.txt embeds. */
extern const char report_template[], report_style[], report_script[];

static const page_budget BUDGET = {.rows = 12e6, .other_topics = 4e6};

/* `text` between two pieces of our own markup; nothing if it is empty. */
static void append_escaped(GString *page, const char *before, const char *text, const char *after) {
    if (!*text)
        return;
    g_autofree char *plain = format_plain(text);
    g_autofree char *escaped = g_markup_escape_text(plain, -1);
    g_string_append_printf(page, "%s%s%s", before, escaped, after);
}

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
    g_string_append(page, "<div class=\"findings\">\n");
    for (int i = 0; i < FINDINGS; i++)
        append_finding(page, i + 1, &words.findings[i]);
    g_string_append(page, "</div>\n");
    append_escaped(page, "<p class=\"callout\"><a href=\"#fixes\">Does a fix help?</a> ", words.fix,
                   "</p>\n");
}

static void append_caveats(GString *page, const json_t *caveats) {
    for (size_t i = 0; i < json_array_size(caveats); i++)
        append_escaped(page, "<li>", json_string_value(json_array_get(caveats, i)), "</li>\n");
}

/* The page's security policy lets the script with this digest run, and no other. */
static void append_script_digest(GString *page) {
    guint8 digest[32];
    gsize bytes = sizeof digest;
    g_autoptr(GChecksum) checksum = g_checksum_new(G_CHECKSUM_SHA256);
    g_checksum_update(checksum, (const guchar *)report_script, -1);
    g_checksum_get_digest(checksum, digest, &bytes);
    g_autofree char *encoded = g_base64_encode(digest, bytes);
    g_string_append(page, encoded);
}

emo_status report_write(const json_t *result, const audit_details *details, const char *path,
                        emo_error *error) {
    /* Splitting the template first keeps an @@ in the user's text from being taken for a slot. */
    g_auto(GStrv) parts = g_strsplit(report_template, "@@", -1);
    g_autoptr(GString) page = g_string_new(NULL);
    for (char **part = parts; *part; part++) {
        if (strcmp(*part, "name") == 0)
            append_escaped(page, "", json_text_or(result, "data", ""), "");
        else if (strcmp(*part, "digest") == 0)
            append_script_digest(page);
        else if (strcmp(*part, "style") == 0)
            g_string_append(page, report_style);
        else if (strcmp(*part, "script") == 0)
            g_string_append(page, report_script);
        else if (strcmp(*part, "verdict") == 0)
            append_verdict(page, result);
        else if (strcmp(*part, "caveats") == 0)
            append_caveats(page, json_object_get(result, "caveats"));
        else if (strcmp(*part, "data") == 0)
            TRY(page_data_append(page, result, details, BUDGET, error));
        else
            g_string_append(page, *part);
    }
    return file_write(path, FILE_DURABLE, page->str, page->len, error);
}
