#include "corpus/lines.h"

#include <errno.h>
#include <stdint.h>

#include "corpus/bounds.h"
#include "corpus/input.h"

enum { BLOCK = 1 << 18, MAX_GROWTH = 12 /* UTF-8 bytes for one byte of any encoding */ };

struct line_reader {
    byte_input *input; /* NULL if `text` is borrowed */
    bool hold, ended;
    emo_error *failure; /* of the input, or NULL */

    char *encoding; /* NULL for UTF-8 */
    GIConv decoder;
    bool undecodable;
    size_t raw_size;
    char *raw; /* [BLOCK] */

    buffer text;
    size_t start, scanned; /* in `text`: the next line, and how far it is known not to end */
    size_t valid;          /* how far it is known to be UTF-8 */
    char line_end;         /* 0 until the first block shows it */
    size_t number;
    GString *tap; /* borrowed, or NULL */
};

emo_status line_reader_open(const char *path, const char *encoding, const progress *listener,
                            line_reader **out, emo_error *error) {
    AUTO(line_reader) reader = g_new0(line_reader, 1);
    TRY(byte_input_open(path, listener, &reader->input, error));
    reader->hold = !byte_input_can_rewind(reader->input);
    if (encoding) {
        reader->decoder = g_iconv_open("UTF-8", encoding);
        if ((intptr_t)reader->decoder == -1)
            return FAIL(error, EMO_BAD_INPUT,
                        "--encoding \"%s\" is unknown; `iconv --list` names them all", encoding);
        reader->encoding = g_strdup(encoding);
        TRY_ALLOC(reader->raw, BLOCK, error);
    }
    TRY(buffer_reserve(&reader->text, BLOCK, error));
    *out = TAKE(reader);
    return EMO_OK;
}

line_reader *line_reader_over(const char *start, const char *end, char line_end) {
    line_reader *reader = g_new(line_reader, 1);
    *reader = (line_reader){.ended = true,
                            .text = {.data = (char *)start, .size = (size_t)(end - start)},
                            .line_end = line_end};
    return reader;
}

void line_reader_free(line_reader *reader) {
    if (!reader)
        return;
    if (reader->input)
        buffer_clear(&reader->text);
    byte_input_free(reader->input);
    if (reader->encoding)
        g_iconv_close(reader->decoder);
    g_free(reader->encoding);
    g_free(reader->failure);
    free(reader->raw);
    g_free(reader);
}

static void read_block(line_reader *reader, char *into, size_t room, size_t *size) {
    size_t got;
    emo_error error;
    if (byte_input_read(reader->input, into, room, &got, &error) != EMO_OK) {
        reader->failure = g_memdup2(&error, sizeof error);
        return;
    }
    reader->ended = got == 0;
    *size += got;
}

/* Moves `raw` into `text`, but for a character that the block cuts in two. */
static void decode(line_reader *reader) {
    char *from = reader->raw;
    char *to = (char *)reader->text.data + reader->text.size;
    gsize room = reader->text.capacity - reader->text.size;
    const gsize outcome = g_iconv(reader->decoder, &from, &reader->raw_size, &to, &room);
    reader->undecodable = outcome == (gsize)-1 && (errno != EINVAL || reader->ended);
    reader->text.size = reader->text.capacity - room;
    memmove(reader->raw, from, reader->raw_size);
}

/* The room has one block more than was asked for, so that the last block fits. */
emo_status line_reader_make_room(line_reader *reader, size_t size, emo_error *error) {
    buffer *text = &reader->text;
    const size_t extra = size - MIN(size, text->size - reader->start) +
                         (reader->encoding ? BLOCK * MAX_GROWTH : BLOCK);
    if (!reader->hold && text->size + extra > text->capacity) {
        text->size -= reader->start;
        memmove(text->data, (char *)text->data + reader->start, text->size);
        reader->scanned -= reader->start;
        reader->valid -= reader->start;
        reader->start = 0;
    }
    return buffer_reserve(text, extra, error);
}

/* A table whose rows end with CR may still have LF for the line breaks within its quotes. */
static char line_end_of(const char *text, size_t size) {
    const bool has_feed = memchr(text, '\n', size);
    bool quoted = false, has_return = false;
    for (const char *at = text; at < text + size; at++) {
        quoted ^= has_feed && *at == '"';
        if (!quoted && *at == '\n')
            return '\n';
        has_return |= !quoted && *at == '\r';
    }
    return has_return ? '\r' : '\n';
}

static void take_block(line_reader *reader) {
    buffer *text = &reader->text;
    if (reader->encoding) {
        read_block(reader, reader->raw + reader->raw_size, BLOCK - reader->raw_size,
                   &reader->raw_size);
        decode(reader);
    } else {
        read_block(reader, (char *)text->data + text->size, BLOCK, &text->size);
    }
    if (!reader->line_end)
        reader->line_end = line_end_of(text->data, text->size);
}

static emo_status fill(line_reader *reader, emo_error *error) {
    TRY(line_reader_make_room(reader, 0, error));
    if (!reader->failure)
        take_block(reader);
    const emo_error *failure = reader->failure;
    return failure ? FAIL(error, failure->status, "%s", failure->message) : EMO_OK;
}

size_t line_reader_fetch(line_reader *reader, size_t size) {
    while (reader->text.size - reader->start < size && !reader->ended && !reader->undecodable &&
           !reader->failure)
        take_block(reader);
    return reader->text.size - reader->start;
}

/* Whether the next line, the end of the file or an error is in hand. `scanned` stops at the end. */
static bool line_in_hand(line_reader *reader) {
    const char *text = reader->text.data;
    const char *end =
        memchr(text + reader->scanned, reader->line_end, reader->text.size - reader->scanned);
    reader->scanned = end ? (size_t)(end - text) : reader->text.size;
    return end || reader->ended || reader->undecodable ||
           reader->scanned - reader->start > MAX_ROW_BYTES;
}

enum { ASCII_STEP = 32 };

/* And without a zero byte. Most bytes are, and GLib looks at one at a time. */
static bool step_is_ascii(const char *bytes) {
    const uint64_t ones = UINT64_MAX / 255;
    uint64_t seen = 0, word;
    for (size_t at = 0; at < ASCII_STEP; at += sizeof word) {
        memcpy(&word, bytes + at, sizeof word);
        seen |= word | (word - ones);
    }
    return (seen & ones << 7) == 0;
}

/* Whether all is UTF-8 up to the end of the line in hand. It looks some lines further. */
static bool line_is_valid(line_reader *reader) {
    enum { FURTHER = 4096 };
    if (reader->valid > reader->scanned)
        return true;
    const char *text = reader->text.data, *at = text + reader->valid;
    const char *end = text + MIN(reader->scanned + FURTHER, reader->text.size);
    for (const char *before = NULL; at != before;) {
        while (end - at >= ASCII_STEP && step_is_ascii(at))
            at += ASCII_STEP;
        before = at;
        g_utf8_validate_len(before, MIN(end - before, ASCII_STEP), &at);
    }
    reader->valid = (size_t)(at - text);
    return reader->valid >= reader->scanned;
}

static emo_status check_line(line_reader *reader, const input_line *line, emo_error *error) {
    if (line->size > MAX_ROW_BYTES)
        return FAIL(error, EMO_BAD_INPUT, "line %zu is longer than the limit of %d MiB",
                    line->number, MAX_ROW_BYTES >> 20);
    if (reader->undecodable && reader->scanned == reader->text.size)
        return FAIL(error, EMO_BAD_INPUT, "line %zu is not %s; pass another --encoding",
                    line->number, reader->encoding);
    if (line_is_valid(reader))
        return EMO_OK;
    if (memchr(line->bytes, 0, line->size))
        return FAIL(error, EMO_BAD_INPUT,
                    "line %zu has a zero byte, so it is not UTF-8 text; if it is text at all, "
                    "pass --encoding, such as --encoding utf-16",
                    line->number);
    return FAIL(error, EMO_BAD_INPUT,
                "line %zu is not UTF-8; pass --encoding, such as --encoding windows-1252",
                line->number);
}

static emo_status end_text(buffer *text, emo_error *error) {
    TRY(buffer_append(text, "", 1, error));
    text->size--;
    return EMO_OK;
}

emo_status line_reader_peek(line_reader *reader, const char **bytes, size_t *size,
                            emo_error *error) {
    while (reader->text.size < BLOCK && !line_in_hand(reader))
        TRY(fill(reader, error));
    TRY(end_text(&reader->text, error));
    *bytes = reader->text.data;
    *size = reader->text.size;
    return EMO_OK;
}

emo_status line_reader_take_all(line_reader *reader, buffer *out, emo_error *error) {
    while (!reader->ended && !reader->undecodable)
        TRY(fill(reader, error));
    if (reader->undecodable)
        return FAIL(error, EMO_BAD_INPUT, "it is not %s; pass another --encoding",
                    reader->encoding);
    TRY(end_text(&reader->text, error));
    *out = reader->text;
    reader->text = (buffer){0};
    return EMO_OK;
}

emo_status line_reader_next(line_reader *reader, input_line *line, emo_error *error) {
    while (!line_in_hand(reader))
        TRY(fill(reader, error));
    *line = (input_line){.number = reader->number + 1};
    if (reader->start == reader->text.size && !reader->undecodable)
        return EMO_OK;
    line->bytes = (char *)reader->text.data + reader->start;
    line->size = reader->scanned - reader->start;
    TRY(check_line(reader, line, error));
    reader->number++;
    if (reader->tap)
        g_string_append_c(g_string_append_len(reader->tap, line->bytes, (gssize)line->size),
                          reader->line_end);
    reader->start = reader->scanned = MIN(reader->scanned + 1, reader->text.size);
    while (line->size > 0 && line->bytes[line->size - 1] == '\r')
        line->size--;
    /* Files that were joined end to end have a byte-order mark on later lines too. */
    if (line->size >= 3 && memcmp(line->bytes, "\xEF\xBB\xBF", 3) == 0) {
        line->bytes += 3;
        line->size -= 3;
    }
    return EMO_OK;
}

emo_status line_reader_rewind(line_reader *reader, size_t number, bool last, emo_error *error) {
    if (byte_input_can_rewind(reader->input)) {
        TRY(byte_input_rewind(reader->input, error));
        if (reader->encoding)
            g_iconv(reader->decoder, NULL, NULL, NULL, NULL);
        reader->text.size = reader->raw_size = 0;
        reader->ended = reader->undecodable = false;
        g_clear_pointer(&reader->failure, g_free);
    }
    reader->start = reader->scanned = reader->valid = reader->number = 0;
    reader->hold = reader->hold && !last;
    if (reader->tap)
        g_string_truncate(reader->tap, 0);
    input_line line;
    for (size_t skipped = 1; skipped < number; skipped++)
        TRY(line_reader_next(reader, &line, error));
    return EMO_OK;
}

void line_reader_tap(line_reader *reader, GString *copy) {
    reader->tap = copy;
}

const char *line_reader_ahead(const line_reader *reader, size_t *size) {
    *size = reader->text.size - reader->start;
    return (const char *)reader->text.data + reader->start;
}

void line_reader_skip(line_reader *reader, const char *to, size_t number) {
    reader->start = reader->scanned = reader->valid = (size_t)(to - (char *)reader->text.data);
    reader->number = number;
}

char line_reader_line_end(const line_reader *reader) {
    return reader->line_end;
}

size_t line_reader_count(const line_reader *reader) {
    return reader->number;
}

bool line_reader_ready(line_reader *reader) {
    while (!byte_input_can_rewind(reader->input) && !line_in_hand(reader)) {
        if (!byte_input_ready(reader->input))
            return false;
        if (fill(reader, NULL) != EMO_OK)
            break; /* reading the line will meet the same failure, and report it */
    }
    return true;
}

double line_reader_share(const line_reader *reader) {
    return byte_input_share(reader->input, reader->text.size - reader->start);
}
