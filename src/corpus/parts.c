#include "corpus/parts.h"

#include <omp.h>

/* A part stays in a core's cache, together with what is made of it. */
enum {
    PART_BYTES = 64 << 10,
    LONGEST_PART = 4 << 20,
    PARTS_PER_THREAD = 16,
    MOST_PARTS = 256,
    ROUNDS_PER_REPORT = 4,
};

/* The parts that are in memory at one time. */
typedef struct round_of_parts {
    size_t count, kept;
    const char *cuts[MOST_PARTS + 1];
} round_of_parts;

/* Where to look for the end of a row: after the next quote that seems to close a cell. */
static const char *past_closing_quote(const char *from, const char *end, dialect style) {
    for (const char *at = from; (at = memchr(at, '"', end - 1 - at)); at++) {
        const bool ends_cell = at[1] == style.separator || at[1] == '\n' || at[1] == '\r';
        if (ends_cell && at[-1] != '"' && at[-1] != style.separator && at[-1] != '\n')
            return at;
    }
    return NULL;
}

/* The start of a line after `from` that is unlikely to lie within quotes; NULL if there is none. */
static const char *guess_row_start(const char *from, const char *end, dialect style,
                                   char line_end) {
    const char *limit = from + MIN(end - from, PART_BYTES);
    const char *quote =
        style.quotes == QUOTING_NONE ? NULL : past_closing_quote(from, limit, style);
    from = quote ? quote : from;
    const char *cut = memchr(from, line_end, end - from);
    return cut ? cut + 1 : NULL;
}

static void cut_parts(const line_reader *lines, dialect style, size_t first_size, size_t most,
                      round_of_parts *out) {
    size_t size;
    const char *at = line_reader_ahead(lines, &size), *end = at + size;
    out->count = out->kept = 0;
    out->cuts[0] = at;
    for (size_t least = first_size;
         out->count < most && (size_t)(end - at) > least &&
         (at = guess_row_start(at + least, end, style, line_reader_line_end(lines)));
         least = PART_BYTES)
        out->cuts[++out->count] = at;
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
                status = job.keep ? job.keep(job.user, thread, lines_read, error) : EMO_OK;
                lines_read += line_reader_count(part);
                parts->kept++;
            }
        }
    }
    line_reader_skip(lines, parts->cuts[parts->kept], lines_read);
    return status;
}

emo_status parts_read(line_reader *lines, dialect style, part_job job, const progress *listener,
                      emo_error *error) {
    const int threads = omp_get_max_threads();
    const size_t most = MIN(threads * PARTS_PER_THREAD, MOST_PARTS);
    /* A part that was cut inside a row is tried again, twice as long each time. */
    for (size_t first = PART_BYTES, done = 1; threads > 1 && first <= LONGEST_PART; done++) {
        const size_t fewest = first + 2 * PART_BYTES, window = first + most * PART_BYTES;
        TRY(line_reader_make_room(lines, fewest, error));
        if (line_reader_fetch(lines, fewest) < fewest)
            break;
        /* For this round and the next; at first for more, so that the rest is seldom moved. */
        TRY(line_reader_make_room(lines, (done == 1 ? 6 : 2) * window, error));
        round_of_parts parts;
        cut_parts(lines, style, first, most, &parts);
        TRY(read_round(lines, job, &parts, 2 * window, error));
        first = parts.kept > 0 ? PART_BYTES : 2 * first;
        if (done % ROUNDS_PER_REPORT == 0)
            TRY(progress_report(listener, "Reading", MAX(line_reader_share(lines), 0), 1, error));
    }
    return EMO_OK;
}
