#include "report/frame.h"

#include "report/format.h"
#include "store/json_file.h"

/* The files of assets/, which CMakeLists.txt embeds. */
extern const char report_head[], report_style[];

void append_escaped(GString *page, const char *before, const char *text, const char *after) {
    if (!*text)
        return;
    g_autofree char *plain = format_plain(text);
    g_autofree char *escaped = g_markup_escape_text(plain, -1);
    g_string_append_printf(page, "%s%s%s", before, escaped, after);
}

static int append_without_tags(const char *json, size_t bytes, void *page) {
    for (size_t i = 0; i < bytes; i++) {
        if (json[i] == '<')
            g_string_append(page, "\\u003c");
        else
            g_string_append_c((GString *)page, json[i]);
    }
    return 0;
}

emo_status append_json(GString *page, const json_t *value, emo_error *error) {
    if (json_dump_callback(value, append_without_tags, page, JSON_COMPACT | JSON_ENCODE_ANY) != 0)
        return FAIL_MEMORY(error, "the report");
    return EMO_OK;
}

/* The page's security policy lets the script with this digest run, and no other. */
static void append_script_digest(GString *page, const char *script) {
    guint8 digest[32];
    gsize bytes = sizeof digest;
    g_autoptr(GChecksum) checksum = g_checksum_new(G_CHECKSUM_SHA256);
    g_checksum_update(checksum, (const guchar *)script, -1);
    g_checksum_get_digest(checksum, digest, &bytes);
    g_autofree char *encoded = g_base64_encode(digest, bytes);
    g_string_append(page, encoded);
}

/* Splitting the markup first keeps an @@ in the user's text from being taken for a slot. */
static emo_status expand(GString *page, const char *markup, const page_frame *frame,
                         emo_error *error) {
    g_auto(GStrv) parts = g_strsplit(markup, "@@", -1);
    for (size_t i = 0; parts[i]; i++) {
        if (i % 2 == 0)
            g_string_append(page, parts[i]);
        else if (g_str_equal(parts[i], "head"))
            TRY(expand(page, report_head, frame, error));
        else if (g_str_equal(parts[i], "name"))
            append_escaped(page, "", frame->name, "");
        else if (g_str_equal(parts[i], "digest"))
            append_script_digest(page, frame->script);
        else if (g_str_equal(parts[i], "style"))
            g_string_append(page, report_style);
        else if (g_str_equal(parts[i], "script"))
            g_string_append(page, frame->script);
        else
            TRY(frame->fill(page, parts[i], frame->context, error));
    }
    return EMO_OK;
}

emo_status frame_write(const page_frame *frame, const char *path, emo_error *error) {
    g_autoptr(GString) page = g_string_new(NULL);
    TRY(expand(page, frame->markup, frame, error));
    return file_write(path, FILE_DURABLE, page->str, page->len, error);
}

static emo_status fill_from_result(GString *page, const char *slot, const void *context,
                                   emo_error *error) {
    const result_page *own = context;
    if (g_str_equal(slot, "data"))
        return append_json(page, own->result, error);
    g_autoptr(GString) tables = g_string_new(NULL);
    own->print(own->result, tables);
    g_auto(GStrv) lines = g_strsplit(tables->str, "\n", -1);
    for (char **line = lines; *line; line++) {
        append_escaped(page, "", *line, "");
        g_string_append_c(page, '\n');
    }
    return EMO_OK;
}

emo_status frame_write_result(const result_page *page, const char *path, emo_error *error) {
    const page_frame frame = {page->markup, page->script, json_text_or(page->result, "data", ""),
                              fill_from_result, page};
    return frame_write(&frame, path, error);
}
