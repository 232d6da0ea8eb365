/* The texts of a file or a pipe, one at a time, in constant memory. */
#ifndef EMO_CORPUS_STREAM_H
#define EMO_CORPUS_STREAM_H

#include "base/memory.h"
#include "base/progress.h"
#include "corpus/options.h"

typedef struct text_stream text_stream;

typedef struct streamed_text {
    const char *text; /* valid until the next call; "" for a row without text; NULL at the end */
    size_t row;       /* from 1, as in a corpus; for plain lines, the line */
    size_t line;
} streamed_text;

/* A NULL `path` is standard input, with one text on each line. */
emo_status text_stream_open(const char *path, const data_options *options, const progress *listener,
                            text_stream **out, emo_error *error);

emo_status text_stream_next(text_stream *stream, streamed_text *out, emo_error *error);

/* False when text_stream_next would wait for a pipe: the moment to answer the texts in hand. */
bool text_stream_ready(text_stream *stream);

/* The share of the file that has been read, from 0 to 1; negative for a pipe. */
double text_stream_share(const text_stream *stream);

void text_stream_free(text_stream *stream);
DEFINE_AUTO(text_stream)

#endif
