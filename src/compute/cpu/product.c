/* A tile is a block of rows by one panel. Its thread packs the panel, which then stays in the level
 * 2 cache, and finishes each strip of sums while that is in level 1. */
#include "compute/cpu/product.h"

/* Blocks are whole strips, and whole AMX tiles of 16 rows. */
enum { BLOCK_MULTIPLE = 48, MAX_BLOCK_ROWS = 768 };
enum { CACHED_WORDS = 1 << 16 };

typedef struct product_job {
    const kernels *loops;
    const product *product;
    int panels, block_rows;
    int height;                    /* the rows that our tile takes at a time */
    const onednn_shape *shapes[2]; /* of a whole block and of a shorter one; NULL: use our tile */
    bool *failed;
} product_job;

int product_patches(int rows, int columns) {
    return divide_up(rows, BLOCK_MULTIPLE) * divide_up(columns, PANEL);
}

/* Tall blocks pack each panel less often, so they are cut only as far as it takes to keep the
 * threads 7/8 busy. */
static int choose_block_rows(int rows, int panels, int threads) {
    for (int blocks = divide_up(rows, MAX_BLOCK_ROWS);; blocks++) {
        const int height = (int)round_up(divide_up(rows, blocks), BLOCK_MULTIPLE);
        const int tiles = divide_up(rows, height) * panels;
        if (height <= 2 * BLOCK_MULTIPLE || 8 * (size_t)tiles >= 7 * round_up(tiles, threads))
            return height;
    }
}

/* A panel too long to stay in the cache is at least read for several strips at once. int8's strips
 * are so quick that the calls around them count. */
static int choose_height(const product *p, size_t cache_bytes) {
    if (sizeof(uint32_t) * p->words * PANEL > cache_bytes / 2)
        return BLOCK_MULTIPLE;
    return p->precision == PRECISION_INT8 ? 4 * STRIP : STRIP;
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

/* Our tile fetches as it goes, which stalls it less than a burst between strips, but only from one
 * stretch of memory: the next panel if that is one, and else the next strip of a. */
static void fetch_within(word_product *part, read_ahead *next, int block_rows) {
    if (next->rows && next->stride == next->row_bytes) {
        const int strips = divide_up(block_rows, STRIP);
        part->ahead = next->row;
        part->ahead_step = min_int(CACHE_LINE, divide_up(sizeof(uint32_t) * PANEL, strips));
        next->row += part->ahead_step * part->words * divide_up(part->rows, STRIP);
        return;
    }
    read_on(next);
    part->ahead = (const uint32_t *)part->a + STRIP * part->a_stride;
    part->ahead_step = sizeof(uint32_t) * STRIP;
}

typedef struct tile_space {
    float *sums;
    void *panel, *onednn;
} tile_space;

static size_t lay_out_tile(const product_job *job, tile_space *space, void *memory) {
    size_t onednn_bytes = 0, rows = job->height;
    for (size_t i = 0; i < COUNT_OF(job->shapes); i++)
        if (job->shapes[i]) {
            onednn_bytes += onednn_scratch_bytes(job->shapes[i]);
            rows = job->block_rows;
        }
    arena block = {memory, 0};
    space->sums = arena_take_bytes(&block, sizeof(float) * rows * PANEL);
    space->panel = arena_take_bytes(&block, sizeof(uint32_t) * job->product->words * PANEL);
    space->onednn = arena_take_bytes(&block, onednn_bytes);
    return block.used;
}

static word_product rows_of(const product *p, int first, int count) {
    return (word_product){.precision = p->precision,
                          .rows = count,
                          .words = p->words,
                          .a = (const uint32_t *)p->a + first * p->a_stride,
                          .a_stride = p->a_stride,
                          .b_stride = PANEL,
                          .c_stride = PANEL};
}

static void run_tile(const void *context, int tile, void *work) {
    const product_job *job = context;
    const product *p = job->product;
    const int column = tile % job->panels * PANEL, first = tile / job->panels * job->block_rows;
    const int rows = min_int(job->block_rows, p->out.y.rows - first);
    const int columns = min_int(PANEL, p->out.y.columns - column);
    const onednn_shape *shape = columns == PANEL ? job->shapes[rows < job->block_rows] : NULL;
    const int height = shape ? rows : job->height;
    tile_space space;
    lay_out_tile(job, &space, work);
    const void *panel = panel_at(job, column, space.panel);
    read_ahead next = read_ahead_of(p, column + PANEL, divide_up(rows, height));

    for (int row = first; row < first + rows; row += height) {
        word_product part = rows_of(p, row, min_int(height, first + rows - row));
        part.columns = columns;
        part.b = panel;
        part.c = space.sums;
        if (shape) {
            read_on(&next);
            if (!onednn_multiply(shape, &part, space.onednn))
                __atomic_store_n(job->failed, true, __ATOMIC_RELAXED);
        } else {
            fetch_within(&part, &next, rows);
            job->loops->multiply(&part);
        }
        if (p->precision == PRECISION_INT8) {
            const quantized_columns scales = columns_from(p->b_columns, column, p->words);
            job->loops->dequantize(&part, p->a_rows + row, &scales);
        }
        const matrix sums = {space.sums, DTYPE_F32, part.rows, columns, PANEL};
        const float squares = job->loops->finish(&p->out, &sums, row, column);
        if (p->squares)
            p->squares[product_patches(p->out.y.rows, column) + row / BLOCK_MULTIPLE] += squares;
    }
}

void product_run(cpu_stream *cpu, const product *p) {
    const int rows = p->out.y.rows, columns = p->out.y.columns;
    if (rows == 0)
        return;
    const cpu_device *place = (const cpu_device *)cpu->base.device;
    const bool by_onednn = place->onednn.precisions >> p->precision & 1 && columns >= PANEL &&
                           (size_t)rows * columns * p->words >= place->onednn.least_work;
    const int panels = divide_up(columns, PANEL);
    /* oneDNN's order of sums may depend on a block's height, which then must not follow the
     * threads. */
    product_job job = {.loops = cpu->kernels,
                       .product = p,
                       .panels = panels,
                       .block_rows =
                           choose_block_rows(rows, panels, by_onednn ? 1 : stream_threads()),
                       .height = choose_height(p, place->cache_bytes),
                       .failed = &cpu->failed};
    if (by_onednn) {
        const word_product whole = rows_of(p, 0, rows < job.block_rows ? 0 : job.block_rows);
        const word_product rest = rows_of(p, 0, rows % job.block_rows);
        job.shapes[0] = onednn_prepare(cpu->onednn, &whole);
        job.shapes[1] = onednn_prepare(cpu->onednn, &rest);
    }
    run_tasks(cpu, divide_up(rows, job.block_rows) * panels,
              lay_out_tile(&job, &(tile_space){0}, NULL), run_tile, &job);
}
