#include "corpus/stream.h"

#include "corpus/columns.h"

struct text_stream {
    char *path;
    table *source;
    column_plan plan;
    GString *scratch;
    size_t rows;
};

static emo_status start(text_stream *stream, const data_options *options, const progress *listener,
                        emo_error *error) {
    TRY(table_open(stream->path, options, options->label != NULL, listener, &stream->source,
                   error));
    return columns_plan(stream->source, options, false, listener, &stream->plan, error);
}

emo_status text_stream_open(const char *path, const data_options *options, const progress *listener,
                            text_stream **out, emo_error *error) {
    AUTO(text_stream) stream = NULL;
    TRY_ALLOC(stream, 1, error);
    stream->path = g_strdup(path);
    stream->scratch = g_string_new("");
    const emo_status status = start(stream, options, listener, error);
    if (status != EMO_OK)
        return table_blame(stream->source, path, status, error);
    *out = TAKE(stream);
    return EMO_OK;
}

static emo_status advance(text_stream *stream, streamed_text *out, emo_error *error) {
    *out = (streamed_text){0};
    TRY(table_next(stream->source, error));
    if (!stream->source->row->line)
        return EMO_OK;
    out->row = ++stream->rows;
    out->line = stream->source->row->line;
    size_t size;
    return columns_text(&stream->plan, stream->source, stream->scratch, &out->text, &size, error);
}

emo_status text_stream_next(text_stream *stream, streamed_text *out, emo_error *error) {
    const emo_status status = advance(stream, out, error);
    return status == EMO_OK ? EMO_OK : table_blame(stream->source, stream->path, status, error);
}

bool text_stream_ready(text_stream *stream) {
    return stream->source->held.size > 0 || line_reader_ready(stream->source->lines);
}

double text_stream_share(const text_stream *stream) {
    return table_share(stream->source);
}

void text_stream_free(text_stream *stream) {
    if (!stream)
        return;
    g_free(stream->path);
    table_free(stream->source);
    column_plan_clear(&stream->plan);
    g_string_free(stream->scratch, TRUE);
    free(stream);
}
