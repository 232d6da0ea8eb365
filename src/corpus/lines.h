/* The lines of a file or a pipe, as checked UTF-8. Errors name the line but not the file. */
#ifndef EMO_CORPUS_LINES_H
#define EMO_CORPUS_LINES_H

#include "base/memory.h"
#include "base/progress.h"
#include "corpus/buffer.h"

typedef struct line_reader line_reader;

typedef struct input_line {
    const char
        *bytes; /* without its line end or a NUL; valid until the next call; NULL at the end */
    size_t size;
    size_t number; /* from 1 */
} input_line;

/* A NULL `path` is standard input; a NULL `encoding` is UTF-8. */
emo_status line_reader_open(const char *path, const char *encoding, const progress *listener,
                            line_reader **out, emo_error *error);

/* The lines from `start` up to `end`, which are borrowed. It cannot be rewound. */
line_reader *line_reader_over(const char *start, const char *end, char line_end);

/* Before any line is read: the first line or more, unchecked, with a NUL after it. */
emo_status line_reader_peek(line_reader *reader, const char **bytes, size_t *size,
                            emo_error *error);

/* In place of reading lines: everything, unchecked, with a NUL after it. */
emo_status line_reader_take_all(line_reader *reader, buffer *out, emo_error *error);

emo_status line_reader_next(line_reader *reader, input_line *line, emo_error *error);

/* Goes back, so that the next line is `number`. For this, a pipe is held in memory until a rewind
 * says that it is the `last`. */
emo_status line_reader_rewind(line_reader *reader, size_t number, bool last, emo_error *error);

/* From now on each line is also added to `copy` as it stands, with a line end. A rewind empties
 * that first. */
void line_reader_tap(line_reader *reader, GString *copy);

/* What is in memory past the last line read, unchecked. It is valid until a line is read or room is
 * made. */
const char *line_reader_ahead(const line_reader *reader, size_t *size);

/* Makes room for `size` bytes ahead. */
emo_status line_reader_make_room(line_reader *reader, size_t size, emo_error *error);

/* Reads on into that room, so that nothing moves, and returns how much is ahead. A failure waits
 * until the lines before it have been read. */
size_t line_reader_fetch(line_reader *reader, size_t size);

/* Passes over what is ahead up to `to`, where line `number` has just ended. */
void line_reader_skip(line_reader *reader, const char *to, size_t number);

/* The byte that ends lines, once anything has been read. */
char line_reader_line_end(const line_reader *reader);

/* The number of the last line read. */
size_t line_reader_count(const line_reader *reader);

/* Whether the next line can be had without waiting. */
bool line_reader_ready(line_reader *reader);

/* The share of the file that has been read; negative for a pipe. */
double line_reader_share(const line_reader *reader);

void line_reader_free(line_reader *reader);
DEFINE_AUTO(line_reader)

#endif
