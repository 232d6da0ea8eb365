#include "corpus/input.h"

#include <errno.h>
#include <fcntl.h>
#include <glib.h>
#include <poll.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>
#include <zlib.h>

#include "corpus/bounds.h"

struct byte_input {
    int file;
    bool seekable, started, gzipped, in_member;
    size_t file_size, bytes_read, bytes_given;
    const progress *listener;
    z_stream stream; /* for any file, its input is what `block` still holds */
    unsigned char block[1 << 16];
};

void byte_input_free(byte_input *input) {
    if (!input)
        return;
    if (input->file >= 0)
        close(input->file);
    inflateEnd(&input->stream);
    free(input);
}
DEFINE_AUTO(byte_input)

emo_status byte_input_open(const char *path, const progress *listener, byte_input **out,
                           emo_error *error) {
    enum { GZIP_WINDOW = 16 + MAX_WBITS };
    AUTO(byte_input) input = NULL;
    TRY_ALLOC(input, 1, error);
    input->listener = listener;
    input->file = path ? open(path, O_RDONLY | O_CLOEXEC) : dup(STDIN_FILENO);
    struct stat facts;
    if (input->file < 0 || fstat(input->file, &facts) != 0)
        return FAIL(error, EMO_BAD_INPUT, "cannot open it: %s", g_strerror(errno));
    if (S_ISDIR(facts.st_mode))
        return FAIL(error, EMO_BAD_INPUT,
                    "it is a folder; name a data file in it, or a published corpus with --corpus");
    input->seekable = S_ISREG(facts.st_mode) && lseek(input->file, 0, SEEK_CUR) == 0;
    input->file_size = facts.st_size;
    if (inflateInit2(&input->stream, GZIP_WINDOW) != Z_OK)
        return FAIL_MEMORY(error, "the data file");
    *out = TAKE(input);
    return EMO_OK;
}

static emo_status read_file(byte_input *input, void *into, size_t room, size_t *got,
                            emo_error *error) {
    ssize_t count;
    while ((count = read(input->file, into, room)) < 0) {
        if (errno != EINTR)
            return FAIL(error, EMO_FAILED, "cannot read it: %s", g_strerror(errno));
        TRY(progress_report(input->listener, "Reading", 0, 1, error));
    }
    input->bytes_read += count;
    *got = count;
    return EMO_OK;
}

/* Adds to the first `kept` bytes of the block. */
static emo_status read_block(byte_input *input, size_t kept, emo_error *error) {
    size_t got;
    TRY(read_file(input, input->block + kept, sizeof input->block - kept, &got, error));
    input->stream.next_in = input->block;
    input->stream.avail_in = kept + got;
    return EMO_OK;
}

static emo_status start(byte_input *input, emo_error *error) {
    static const unsigned char gzip_mark[] = {0x1F, 0x8B};
    TRY(read_block(input, 0, error));
    if (input->stream.avail_in == 1 && input->block[0] == gzip_mark[0])
        TRY(read_block(input, 1, error));
    input->gzipped = input->stream.avail_in >= 2 && memcmp(input->block, gzip_mark, 2) == 0;
    input->started = true;
    return EMO_OK;
}

/* Gzipped files that were joined end to end are one, with several members. */
static emo_status unpack(byte_input *input, char *into, size_t room, size_t *got,
                         emo_error *error) {
    z_stream *stream = &input->stream;
    stream->next_out = (unsigned char *)into;
    stream->avail_out = room;
    while (stream->avail_out == room) {
        if (stream->avail_in == 0)
            TRY(read_block(input, 0, error));
        if (!input->in_member && stream->avail_in == 0)
            break;
        if (!input->in_member)
            inflateReset(stream);
        const int outcome = inflate(stream, Z_NO_FLUSH);
        if (outcome != Z_OK && outcome != Z_STREAM_END)
            return FAIL(error, EMO_BAD_INPUT, "its gzip data is damaged (%s); get a new copy",
                        stream->msg ? stream->msg : "it ends early");
        input->in_member = outcome == Z_OK;
    }
    *got = room - stream->avail_out;
    if (input->bytes_given + *got > unpacked_limit(input->bytes_read))
        return FAIL(error, EMO_BAD_INPUT,
                    "it unpacks to more than the limit of %d times its size; unpack it yourself",
                    MAX_PACKING_RATIO);
    return EMO_OK;
}

emo_status byte_input_read(byte_input *input, char *into, size_t room, size_t *got,
                           emo_error *error) {
    z_stream *stream = &input->stream;
    const bool first = !input->started;
    if (first)
        TRY(start(input, error));
    if (input->gzipped) {
        TRY(unpack(input, into, room, got, error));
    } else if (first || stream->avail_in > 0) {
        *got = MIN(room, stream->avail_in);
        memcpy(into, stream->next_in, *got);
        stream->next_in += *got;
        stream->avail_in -= *got;
    } else {
        TRY(read_file(input, into, room, got, error));
    }
    input->bytes_given += *got;
    return EMO_OK;
}

bool byte_input_can_rewind(const byte_input *input) {
    return input->seekable;
}

emo_status byte_input_rewind(byte_input *input, emo_error *error) {
    if (lseek(input->file, 0, SEEK_SET) != 0)
        return FAIL(error, EMO_FAILED, "cannot read it again: %s", g_strerror(errno));
    input->started = input->in_member = false;
    input->bytes_read = input->bytes_given = 0;
    return EMO_OK;
}

bool byte_input_ready(const byte_input *input) {
    struct pollfd waiting = {.fd = input->file, .events = POLLIN};
    return input->stream.avail_in > 0 || poll(&waiting, 1, 0) > 0;
}

double byte_input_share(const byte_input *input, size_t unused) {
    if (!input->seekable)
        return -1;
    const double read = (double)(input->bytes_read - input->stream.avail_in);
    const double used = 1 - (double)unused / (double)MAX(input->bytes_given, 1);
    return CLAMP(read * used / (double)MAX(input->file_size, 1), 0, 1);
}
