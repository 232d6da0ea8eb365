#include "corpus/parts.h"

#include <omp.h>

/* A part stays in a core's cache, together with what is made of it. The fuzzer's are tiny. */
#ifndef PART_BYTES
#define PART_BYTES (64 << 10)
#endif

enum {
    LONGEST_PART = 32 * PART_BYTES,
    FEWEST_PARTS = 4,
    PARTS_PER_THREAD = 16,
    MOST_PARTS = 256,
    ROUNDS_PER_REPORT = 4,
};

/* The parts that are in memory at one time. Each has `size` bytes or more. */
typedef struct round_of_parts {
    size_t size, count, kept;
    bool file_has_fault;
    const char *cuts[MOST_PARTS + 1];
} round_of_parts;

/* The first quote that seems to close a cell, or NULL. */
static const char *closing_quote(const char *from, const char *end, dialect style) {
    for (const char *at = from; (at = memchr(at, '"', end - 1 - at)); at++) {
        const bool ends_cell = at[1] == style.separator || at[1] == '\n' || at[1] == '\r';
        if (ends_cell && at[-1] != '"' && at[-1] != style.separator && at[-1] != '\n')
            return at;
    }
    return NULL;
}

/* A part ends with the line of a closing quote, or with any line if no such quote is near. */
static void cut_parts(const line_reader *lines, dialect style, size_t most, round_of_parts *parts) {
    size_t left;
    const char *at = line_reader_ahead(lines, &left), *end = at + left;
    parts->cuts[0] = at;
    while (parts->count < most && (size_t)(end - at) > parts->size) {
        at += parts->size;
        const char *near = at + MIN((size_t)(end - at), parts->size);
        const char *quote = style.quotes == QUOTING_NONE ? NULL : closing_quote(at, near, style);
        at = quote ? quote : at;
        at = memchr(at, line_reader_line_end(lines), end - at);
        if (!at)
            return;
        parts->cuts[++parts->count] = ++at;
    }
}

/* A cut inside a row shows only at the end of its part. Any earlier fault is the file's own. */
static bool stopped_early(const line_reader *part) {
    size_t left;
    line_reader_ahead(part, &left);
    return left > 0;
}

/* Keeps the parts up to the first that has a fault. The calling thread first fetches more input. */
static emo_status read_round(line_reader *lines, part_job job, round_of_parts *parts,
                             size_t fetched, emo_error *error) {
    const char line_end = line_reader_line_end(lines);
    size_t lines_read = line_reader_count(lines);
    emo_status status = EMO_OK;
#pragma omp parallel
    {
#pragma omp master
        line_reader_fetch(lines, fetched);
#pragma omp for ordered schedule(dynamic) nowait
        for (size_t p = 0; p < parts->count; p++) {
            const int thread = omp_get_thread_num();
            AUTO(line_reader) part = line_reader_over(parts->cuts[p], parts->cuts[p + 1], line_end);
            const bool sound = job.read(job.user, thread, part);
#pragma omp ordered
            if (sound && parts->kept == p && status == EMO_OK) {
                status = job.keep(job.user, thread, lines_read, error);
                lines_read += line_reader_count(part);
                parts->kept++;
            } else if (parts->kept == p) {
                parts->file_has_fault = stopped_early(part);
            }
        }
    }
    line_reader_skip(lines, parts->cuts[parts->kept], lines_read);
    return status;
}

emo_status parts_read(line_reader *lines, dialect style, part_job job, const progress *listener,
                      emo_error *error) {
    const int threads = omp_get_max_threads();
    const size_t usual_window = (size_t)MIN(threads * PARTS_PER_THREAD, MOST_PARTS) * PART_BYTES;
    for (size_t size = PART_BYTES, done = 1; threads > 1 && size <= LONGEST_PART; done++) {
        const size_t least = 3 * size, window = MAX(usual_window, FEWEST_PARTS * size);
        TRY(line_reader_make_room(lines, least, error));
        if (line_reader_fetch(lines, least) < least)
            break;
        /* For this round and the next; at first for more, so that the rest is seldom moved. */
        TRY(line_reader_make_room(lines, (done == 1 ? 4 : 2) * window, error));
        round_of_parts parts = {.size = size};
        cut_parts(lines, style, window / size, &parts);
        TRY(read_round(lines, job, &parts, 2 * window, error));
        if (parts.file_has_fault)
            break;
        /* After a cut inside a row the parts are longer, so that few rounds are lost. */
        if (parts.kept < MAX(parts.count, 1))
            size *= 2;
        if (done % ROUNDS_PER_REPORT == 1)
            TRY(progress_report(listener, "Reading", MAX(line_reader_share(lines), 0), 1, error));
    }
    return EMO_OK;
}
