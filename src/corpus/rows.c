#include "corpus/rows.h"

#include <omp.h>

#include "corpus/parts.h"

static row_store row_store_new(const column_plan *plan) {
    row_store rows = {0};
    for (int role = ROLE_LABEL; role < ROLES; role++)
        rows.cells[role] = grid_new(&plan->of[role]);
    return rows;
}

void row_store_clear(row_store *rows) {
    text_pool_clear(&rows->pool);
    buffer_clear(&rows->texts);
    buffer_clear(&rows->lines);
    buffer_clear(&rows->numbers);
    buffer_clear(&rows->dropped);
    for (int role = ROLE_LABEL; role < ROLES; role++)
        grid_clear(&rows->cells[role]);
}

static emo_status note_dropped(row_store *rows, size_t line, const char *reason, emo_error *error) {
    const dropped_row row = {line, reason, NULL};
    return buffer_append(&rows->dropped, &row, sizeof row, error);
}

static emo_status count_seen(row_store *rows, size_t more, emo_error *error) {
    rows->seen += more;
    if (rows->seen > MAX_ROWS)
        return FAIL(error, EMO_BAD_INPUT, "it has more rows than the limit of %d", MAX_ROWS);
    return EMO_OK;
}

static emo_status add_row(row_store *rows, const table *source, const column_plan *plan,
                          GString *const scratch[2], emo_error *error) {
    const record *row = source->row;
    const char *text;
    size_t size;
    TRY(count_seen(rows, 1, error));
    TRY(columns_text(plan, source, scratch[0], &text, &size, error));
    if (size == 0)
        return note_dropped(rows, row->line, "no text", error);
    if (table_row_is_header(source))
        return note_dropped(rows, row->line, "repeats the header", error);
    hashed_text hashed = hash_text(text, size, scratch[1]);
    const int32_t number = (int32_t)rows->seen;
    TRY(text_pool_add(&rows->pool, text, size, &hashed.text, error));
    TRY(buffer_append(&rows->texts, &hashed, sizeof hashed, error));
    TRY(buffer_append(&rows->lines, &row->line, sizeof row->line, error));
    TRY(buffer_append(&rows->numbers, &number, sizeof number, error));
    for (int role = ROLE_LABEL; role < ROLES; role++)
        if (plan->of[role].count > 0)
            TRY(grid_add_row(&rows->cells[role], row, error));
    rows->count++;
    return EMO_OK;
}

static emo_status add_rest(row_store *rows, table *source, const column_plan *plan,
                           table_copy *copy, emo_error *error) {
    enum { ROWS_PER_REPORT = 1 << 16 };
    g_autoptr(GString) repaired = g_string_new(""), wording = g_string_new("");
    for (;;) {
        TRY(table_next(source, error));
        if (!source->row->line)
            return EMO_OK;
        TRY(add_row(rows, source, plan, (GString *[]){repaired, wording}, error));
        if (copy)
            TRY(table_copy_add(copy, source, error));
        if (source->listener && rows->seen % ROWS_PER_REPORT == 0)
            TRY(progress_report(source->listener, "Reading", MAX(table_share(source), 0), 1,
                                error));
    }
}

/* What one thread has of the part in its hands. Its pool keeps the texts of all its parts. */
typedef struct part_rows {
    record *row;
    row_store rows;
} part_rows;

typedef struct reading_in_parts {
    const table *source;
    const column_plan *plan;
    row_store *whole;
    part_rows *parts; /* one for each thread */
} reading_in_parts;

static bool read_part(void *user, int thread, line_reader *lines) {
    const reading_in_parts *job = user;
    part_rows *own = &job->parts[thread];
    own->row = own->row ? own->row : record_new();
    table source = table_over(job->source, lines, own->row);
    /* On the stack, since threads that write to neighbours in an array slow each other. */
    row_store rows = own->rows;
    rows.seen = rows.count = 0;
    rows.texts.size = rows.lines.size = rows.numbers.size = rows.dropped.size = 0;
    for (int role = ROLE_LABEL; role < ROLES; role++) {
        grid_clear(&rows.cells[role]);
        rows.cells[role] = grid_new(&job->plan->of[role]);
    }
    const emo_status status = add_rest(&rows, &source, job->plan, NULL, &(emo_error){0});
    own->rows = rows;
    return status == EMO_OK;
}

static emo_status keep_part(void *user, int thread, size_t lines_before, emo_error *error) {
    const reading_in_parts *job = user;
    row_store *whole = job->whole, *part = &job->parts[thread].rows;
    for (size_t r = 0; r < part->count; r++) {
        ((size_t *)part->lines.data)[r] += lines_before;
        ((int32_t *)part->numbers.data)[r] += (int32_t)whole->seen;
    }
    for (size_t i = 0; i < part->seen - part->count; i++)
        ((dropped_row *)part->dropped.data)[i].line += lines_before;
    TRY(count_seen(whole, part->seen, error));
    TRY(buffer_extend(&whole->texts, &part->texts, error));
    TRY(buffer_extend(&whole->lines, &part->lines, error));
    TRY(buffer_extend(&whole->numbers, &part->numbers, error));
    TRY(buffer_extend(&whole->dropped, &part->dropped, error));
    for (int role = ROLE_LABEL; role < ROLES; role++)
        TRY(grid_extend(&whole->cells[role], &part->cells[role], lines_before, error));
    whole->count += part->count;
    return EMO_OK;
}

static emo_status add_in_parts(row_store *rows, table *source, const column_plan *plan,
                               emo_error *error) {
    const int threads = omp_get_max_threads();
    g_autofree part_rows *parts = g_new0(part_rows, threads);
    reading_in_parts job = {source, plan, rows, parts};
    const emo_status status =
        parts_read(source->lines, source->style, (part_job){read_part, keep_part, &job},
                   source->listener, error);
    for (int thread = 0; thread < threads; thread++) {
        record_free(parts[thread].row);
        text_pool_take(&rows->pool, &parts[thread].rows.pool);
        row_store_clear(&parts[thread].rows);
    }
    return status;
}

emo_status rows_read(table *source, const column_plan *plan, table_copy *copy, row_store *out,
                     emo_error *error) {
    *out = row_store_new(plan);
    if (!copy && table_is_only_lines(source))
        TRY(add_in_parts(out, source, plan, error));
    TRY(add_rest(out, source, plan, copy, error));
    return out->seen > 0 ? EMO_OK : FAIL(error, EMO_BAD_INPUT, "it has no rows of data");
}

emo_status rows_drop(row_store *rows, const char *const *reasons, emo_error *error) {
    const size_t before = rows->count;
    for (size_t r = 0; r < before; r++) {
        if (!reasons[r])
            continue;
        TRY(note_dropped(rows, ((const size_t *)rows->lines.data)[r], reasons[r], error));
        rows->count--;
    }
    if (rows->count == before)
        return EMO_OK;
    buffer_drop_items(&rows->texts, before, reasons);
    buffer_drop_items(&rows->lines, before, reasons);
    buffer_drop_items(&rows->numbers, before, reasons);
    for (int role = ROLE_LABEL; role < ROLES; role++) {
        buffer_drop_items(&rows->cells[role].ids, before, reasons);
        rows->cells[role].rows = rows->count;
    }
    return EMO_OK;
}
