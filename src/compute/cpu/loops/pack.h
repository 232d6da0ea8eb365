/* Rearranging matrices into the operands of a product. */
#include "compute/cpu/loops/vector.h"

/* Words whose values are neighbours in a row. */
INLINE uvec words_along(const matrix *m, int row, int word) {
    if (row >= m->rows)
        return (uvec){0};
    return load_bytes((const char *)row_of(m, row) + 4 * word,
                      m->columns * (ptrdiff_t)dtype_size(m->type) - 4 * word);
}

/* Words whose values are neighbours in a column. */
INLINE uvec words_down(const matrix *m, int word, int column) {
    if (m->type == DTYPE_F32)
        return words_along(m, word, column);
    uvec words = {0};
    UNROLL for (int half = 0; half < 2; half++) {
        if (2 * word + half < m->rows)
            words |= load_halves((const uint16_t *)row_of(m, 2 * word + half) + column,
                                 m->columns - column)
                     << 16 * half;
    }
    return words;
}

/* Each round deals the first and second half of the rows together like two packs of cards. */
INLINE void transpose_square(uvec rows[LANES]) {
#define DEAL_LOW(i) ((i) / 2 + (i) % 2 * LANES)
#define DEAL_HIGH(i) (DEAL_LOW(i) + LANES / 2)
    UNROLL for (int round = 0; round < __builtin_ctz(LANES); round++) {
        uvec dealt[LANES];
        UNROLL for (int r = 0; r < LANES / 2; r++) {
            const uvec a = rows[r], b = rows[r + LANES / 2];
            dealt[2 * r] = __builtin_shufflevector(a, b, EACH_LANE(DEAL_LOW));
            dealt[2 * r + 1] = __builtin_shufflevector(a, b, EACH_LANE(DEAL_HIGH));
        }
        UNROLL for (int r = 0; r < LANES; r++) rows[r] = dealt[r];
    }
}

INLINE void transpose_words(bool down, const matrix *from, uint32_t *to, size_t stride) {
    const matrix m = *from;
    const int rows = down ? words_of(m.type, m.rows) : m.rows;
    const int columns = down ? m.columns : words_of(m.type, m.columns);
    for (int row = 0; row < rows; row += LANES)
        for (int column = 0; column < columns; column += LANES) {
            uvec square[LANES];
            UNROLL for (int r = 0; r < LANES; r++) {
                square[r] =
                    down ? words_down(&m, row + r, column) : words_along(&m, row + r, column);
            }
            transpose_square(square);
            UNROLL for (int c = 0; c < LANES; c++) {
                if (column + c < columns)
                    store_whole(to + (column + c) * stride + row, (vec)square[c]);
            }
        }
}

static void pack_transposed(const matrix *from, void *to, size_t stride) {
    transpose_words(false, from, to, stride);
}

static void transpose(const matrix *from, void *to, size_t stride) {
    if (from->type == DTYPE_F32)
        pack_transposed(from, to, stride);
    else
        transpose_words(true, from, to, stride);
}

/* A panel's rows lie too far apart for the processor to fetch them ahead by itself. */
INLINE void fetch_row(const matrix *m, int row) {
    for (size_t at = 0; row < m->rows && at < m->columns * dtype_size(m->type); at += CACHE_LINE)
        __builtin_prefetch((const char *)row_of(m, row) + at);
}

static void pack(const matrix *from, void *to, size_t stride) {
    enum { ROWS_AHEAD = 64 };
    const matrix m = *from;
    const int per_word = m.type == DTYPE_F32 ? 1 : 2;
    for (int word = 0; word < words_of(m.type, m.rows); word++) {
        for (int row = word * per_word; row < (word + 1) * per_word; row++)
            fetch_row(&m, row + ROWS_AHEAD);
        for (int column = 0; column < m.columns; column += LANES)
            store_whole((uint32_t *)to + word * stride + column, (vec)words_down(&m, word, column));
    }
}

static void convert(const matrix *from, const matrix *to) {
    const matrix in = *from, out = *to;
    for (int r = 0; r < in.rows; r++)
        for (int c = 0; c < out.columns; c += LANES) {
            const int left = in.columns - c;
            store(out.type, out.data, r * out.stride + c, out.columns - c,
                  left > 0 ? load(in.type, in.data, r * in.stride + c, left) : splat(0));
        }
}
