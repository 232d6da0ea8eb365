/* A tile is a block of rows by one panel. Its thread packs the panel, which then stays in the level
 * 2 cache, and finishes each strip of sums while that is in level 1. */
#include "compute/cpu/product.h"

enum { MAX_BLOCK_ROWS = 768, CACHE_LINE = 64, CACHED_WORDS = 1 << 16 };

typedef struct product_job {
    const kernels *loops;
    const product *product;
    int panels, block_rows;
} product_job;

static int block_count(int rows) {
    return divide_up(rows, MAX_BLOCK_ROWS);
}

int product_tiles(int rows, int columns) {
    return block_count(rows) * divide_up(columns, PANEL);
}

/* The part of b that makes the panel. */
static matrix panel_source(const product *p, int column) {
    if (p->b_form == OPERAND_PANELS)
        return dense((const uint32_t *)p->b.data + (size_t)column * p->words, DTYPE_F32, p->words,
                     PANEL);
    return p->b_form == OPERAND_PLAIN ? window(&p->b, 0, column, p->b.rows, PANEL)
                                      : window(&p->b, column, 0, PANEL, p->b.columns);
}

static const void *panel_at(const product_job *job, int column, void *work) {
    const matrix source = panel_source(job->product, column);
    if (job->product->b_form == OPERAND_PANELS)
        return source.data;
    (job->product->b_form == OPERAND_PLAIN ? job->loops->pack
                                           : job->loops->pack_transposed)(&source, work, PANEL);
    return work;
}

/* Weights come from main memory. While a tile is multiplied, the next one's panel is fetched, a few
 * cache lines after each strip. */
typedef struct read_ahead {
    const char *row;
    size_t stride, row_bytes, offset;
    int rows, lines_per_strip;
} read_ahead;

static read_ahead read_ahead_of(const product *p, int column, int strips) {
    if (column >= p->out.y.columns || (size_t)p->words * p->out.y.columns < CACHED_WORDS)
        return (read_ahead){0};
    const matrix next = panel_source(p, column);
    const size_t size = dtype_size(next.type);
    return (read_ahead){
        next.data,
        next.stride * size,
        next.columns * size,
        0,
        next.rows,
        min_int(divide_up(p->words * PANEL * 4 / CACHE_LINE, strips), p->words / 4)};
}

static void read_on(read_ahead *next) {
    for (int line = 0; line < next->lines_per_strip && next->rows; line++) {
        __builtin_prefetch(next->row + next->offset, 0, 2);
        next->offset += CACHE_LINE;
        if (next->offset >= next->row_bytes && --next->rows) {
            next->offset = 0;
            next->row += next->stride;
        }
    }
}

static void run_tile(const void *context, int tile, void *work) {
    const product_job *job = context;
    const product *p = job->product;
    const int column = tile % job->panels * PANEL, first = tile / job->panels * job->block_rows;
    const int end = min_int(first + job->block_rows, p->out.y.rows);
    word_product strip = {.precision = p->precision,
                          .columns = min_int(PANEL, p->out.y.columns - column),
                          .words = p->words,
                          .b = panel_at(job, column, (float *)work + STRIP * PANEL),
                          .c = work,
                          .a_stride = p->a_stride,
                          .b_stride = PANEL,
                          .c_stride = PANEL};
    read_ahead next = read_ahead_of(p, column + PANEL, divide_up(end - first, STRIP));
    float squares = 0;
    for (int row = first; row < end; row += STRIP) {
        strip.rows = min_int(STRIP, end - row);
        strip.a = (const uint32_t *)p->a + row * p->a_stride;
        read_on(&next);
        job->loops->multiply(&strip);
        if (p->precision == PRECISION_INT8)
            job->loops->dequantize(&strip, p->a_rows + row, p->b_steps + column,
                                   p->b_totals + column);
        const matrix sums = {work, DTYPE_F32, strip.rows, strip.columns, PANEL};
        squares += job->loops->finish(&p->out, &sums, row, column);
    }
    if (p->squares)
        p->squares[tile] = squares;
}

void product_run(cpu_stream *cpu, const product *p) {
    const int rows = p->out.y.rows, columns = p->out.y.columns;
    if (rows == 0)
        return;
    const product_job job = {cpu->kernels, p, divide_up(columns, PANEL),
                             (int)round_up(divide_up(rows, block_count(rows)), STRIP)};
    run_tasks(cpu, product_tiles(rows, columns), ((size_t)STRIP + p->words) * PANEL * 4, run_tile,
              &job);
}
