#include "reading.h"

emo_status try_read(const char *name, const char *content, const data_options *options,
                    corpus **out, emo_error *error) {
    return corpus_read(workspace_write(name, content), options, CORPUS_LABELS, NULL, out, error);
}

corpus *read_ok(const char *name, const char *content, const data_options *options) {
    corpus *data = NULL;
    emo_error error;
    if (try_read(name, content, options, &data, &error) != EMO_OK)
        fail_msg("%s\nin\n%.500s", error.message, content);
    return data;
}

char *spell_out(const corpus *data) {
    const label_set *labels = &data->labels;
    GString *text = g_string_new(labels->count > 0 ? task_name(labels->task) : "texts");
    for (size_t r = 0; r < data->rows; r++) {
        g_string_append_printf(text, " <%s=", corpus_text(data, r));
        const char *joint = "";
        for (size_t i = 0; i < labels->count; i++) {
            const float value = labels->values[r * labels->count + i];
            if (labels->task == TASK_RATING)
                g_string_append_printf(text, "%s%s:%g", joint, labels->names[i], value);
            else if (value != 0)
                g_string_append_printf(text, "%s%s", joint, labels->names[i]);
            else
                continue;
            joint = "+";
        }
        g_string_append_c(text, '>');
    }
    for (size_t i = 0; i < data->dropped_count; i++)
        g_string_append_printf(text, " (%zu: %s)", data->dropped[i].line, data->dropped[i].reason);
    return g_string_free(text, FALSE);
}

void assert_reads_as(const char *name, const char *content, const data_options *options,
                     const char *expected) {
    AUTO(corpus) data = read_ok(name, content, options);
    g_autofree char *actual = spell_out(data);
    if (strcmp(actual, expected) != 0)
        fail_msg("%s\nwas read as\n%s\nnot as\n%s", content, actual, expected);
}

void assert_refused(const char *name, const char *content, const data_options *options,
                    const char *message_part) {
    AUTO(corpus) data = NULL;
    assert_fails(try_read(name, content, options, &data, &error), EMO_BAD_INPUT, message_part);
}
