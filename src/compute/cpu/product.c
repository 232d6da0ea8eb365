/* A tile is a block of rows by one panel. Its thread packs the panel, which then stays in the level
 * 2 cache, and finishes each strip of sums while that is in level 1. */
#include "compute/cpu/product.h"

enum { MAX_BLOCK_ROWS = 768 };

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

static const void *panel_at(const product_job *job, int column, void *work) {
    const product *p = job->product;
    if (p->b_form == OPERAND_PANELS)
        return (const uint32_t *)p->b.data + (size_t)column * p->words;
    if (p->b_form == OPERAND_PLAIN) {
        const matrix part = window(&p->b, 0, column, p->b.rows, PANEL);
        job->loops->pack(&part, work, PANEL);
    } else {
        const matrix part = window(&p->b, column, 0, PANEL, p->b.columns);
        job->loops->pack_transposed(&part, work, PANEL);
    }
    return work;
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
    float squares = 0;
    for (int row = first; row < end; row += STRIP) {
        strip.rows = min_int(STRIP, end - row);
        strip.a = (const uint32_t *)p->a + row * p->a_stride;
        job->loops->multiply(&strip);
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
