/* Attention, one text and head at a time. The backward pass works the weights out again, which is
 * cheaper than keeping them. */
#include "compute/cpu/operations.h"
#include "compute/cpu/stream.h"

/* Queries are taken a few at a time, so that their scores stay in the cache. */
enum { QUERY_BLOCK = 8 * STRIP };

typedef enum part { QUERY, KEY, VALUE } part;

typedef struct attention_job {
    const kernels *loops;
    const attention_op *op;
    const void *dy;
    void *dqkv;
} attention_job;

/* One text and head, with its thread's working space. */
typedef struct head {
    const kernels *loops;
    const attention_op *op;
    int text, index, start, keys, queries;
    float *scores, *weight_gradients, *sums;
    void *keys_across, *values_across, *packed, *left, *weights, *score_gradients;
} head;

static size_t lay_out_head(head *h, int longest, bool backward, void *memory) {
    const size_t keys = padded(longest), size = padded(h->op->head_size);
    const size_t queries = backward ? keys : QUERY_BLOCK, element = dtype_size(h->op->type);
    arena block = {memory, 0};
    h->scores = arena_take_bytes(&block, 4 * keys * QUERY_BLOCK);
    h->sums = arena_take_bytes(&block, 4 * size * QUERY_BLOCK);
    h->keys_across = arena_take_bytes(&block, element * keys * size);
    h->packed = arena_take_bytes(&block, element * keys * size);
    h->weights = arena_take_bytes(&block, element * keys * queries);
    h->left = arena_take_bytes(&block, 4 * (backward ? keys * keys : 0) + 4 * size * QUERY_BLOCK);
    if (backward) {
        h->weight_gradients = arena_take_bytes(&block, 4 * keys * QUERY_BLOCK);
        h->values_across = arena_take_bytes(&block, element * keys * size);
        h->score_gradients = arena_take_bytes(&block, element * keys * queries);
    }
    return block.used;
}

static head head_of(const attention_job *job, int task, void *work) {
    const attention_op *op = job->op;
    head h = {.loops = job->loops, .op = op, .text = task / op->heads, .index = task % op->heads};
    h.start = op->packing.starts[h.text];
    h.keys = op->packing.starts[h.text + 1] - h.start;
    h.queries = op->first_only ? min_int(1, h.keys) : h.keys;
    lay_out_head(&h, h.keys, job->dy, work);
    return h;
}

/* The head's share of qkv or of its gradient. */
static matrix part_of(const head *h, const void *qkv, part which) {
    const attention_op *op = h->op;
    const matrix all = dense(qkv, op->type, op->packing.rows, 3 * op->heads * op->head_size);
    return window(&all, h->start, ((int)which * op->heads + h->index) * op->head_size,
                  which == QUERY ? h->queries : h->keys, op->head_size);
}

static matrix output_matrix(const attention_op *op, const void *y) {
    return dense(y, op->type, op->first_only ? op->packing.texts : op->packing.rows,
                 op->heads * op->head_size);
}

/* The head's share of y or of its gradient. */
static matrix output_of(const head *h, const void *y) {
    const attention_op *op = h->op;
    const matrix all = output_matrix(op, y);
    return window(&all, op->first_only ? h->text : h->start, h->index * op->head_size, h->queries,
                  op->head_size);
}

/* `rows` x keys, padded, starting at row `first` of `memory`. */
static matrix square_rows(const head *h, void *memory, int first, int rows) {
    const matrix all = {memory, h->op->type, first + rows, h->keys, padded(h->keys)};
    return window(&all, first, 0, rows, h->keys);
}

/* c = a b, where a's rows end on whole words and b is packed with padded(columns) words a row. */
static void multiply(const head *h, const matrix *a, const void *b, int columns, float *c) {
    h->loops->multiply(&(word_product){
        .precision = a->type == DTYPE_F32 ? PRECISION_FP32 : PRECISION_BF16,
        .rows = a->rows,
        .columns = columns,
        .words = words_of(a->type, a->columns),
        .a = a->data,
        .b = b,
        .c = c,
        .a_stride = words_of(a->type, (int)a->stride),
        .b_stride = padded(columns),
        .c_stride = padded(columns),
    });
}

/* Each of a block of rows against each key or value. */
static void compare(const head *h, const matrix *all, int first, const void *across, float *out) {
    matrix rows = window(all, first, 0, QUERY_BLOCK, all->columns);
    if (rows.columns % 2) {
        const matrix even = dense(h->left, rows.type, rows.rows, rows.columns + 1);
        h->loops->convert(&rows, &even);
        rows.data = even.data;
        rows.stride = even.stride;
    }
    multiply(h, &rows, across, h->keys, out);
}

/* out = a `packed` */
static void mix(const head *h, const matrix *a, const matrix *out) {
    for (int first = 0; first < a->rows; first += QUERY_BLOCK) {
        const matrix rows = window(a, first, 0, QUERY_BLOCK, a->columns);
        const matrix sums = {h->sums, DTYPE_F32, rows.rows, out->columns, padded(out->columns)};
        const matrix to = window(out, first, 0, rows.rows, out->columns);
        multiply(h, &rows, h->packed, out->columns, h->sums);
        h->loops->convert(&sums, &to);
    }
}

static attention_rows rows_from(const head *h, int first) {
    const attention_op *op = h->op;
    return (attention_rows){
        .queries = min_int(QUERY_BLOCK, h->queries - first),
        .keys = h->keys,
        .scale = 1 / sqrtf((float)op->head_size),
        .drops = op->dropout.rate > 0,
        .mask = mask_of(&op->dropout),
        .first_index = attention_mask_index(h->start + first, op->heads, h->index, 0),
        .index_step = attention_mask_index(1, op->heads, 0, 0),
        .scores = h->scores,
        .weight_gradients = h->weight_gradients,
    };
}

static void forward_head(const void *context, int task, void *work) {
    const head h = head_of(context, task, work);
    const matrix q = part_of(&h, h.op->qkv, QUERY), k = part_of(&h, h.op->qkv, KEY);
    const matrix v = part_of(&h, h.op->qkv, VALUE), y = output_of(&h, h.op->y);
    h.loops->pack_transposed(&k, h.keys_across, padded(h.keys));
    h.loops->pack(&v, h.packed, padded(v.columns));
    for (int first = 0; first < h.queries; first += QUERY_BLOCK) {
        attention_rows rows = rows_from(&h, first);
        rows.weights = square_rows(&h, h.weights, 0, rows.queries);
        compare(&h, &q, first, h.keys_across, h.scores);
        h.loops->softmax(&rows);
        const matrix out = window(&y, first, 0, rows.queries, y.columns);
        mix(&h, &rows.weights, &out);
    }
}

/* out = square' b */
static void mix_transposed(const head *h, void *square, const matrix *b, const matrix *out) {
    const matrix rows = square_rows(h, square, 0, h->queries);
    const size_t words = padded(words_of(rows.type, rows.rows));
    const matrix turned = {h->left, rows.type, h->keys, h->queries,
                           4 * words / dtype_size(rows.type)};
    h->loops->transpose(&rows, turned.data, words);
    h->loops->pack(b, h->packed, padded(b->columns));
    mix(h, &turned, out);
}

static void backward_head(const void *context, int task, void *work) {
    const attention_job *job = context;
    const head h = head_of(job, task, work);
    const matrix q = part_of(&h, h.op->qkv, QUERY), dq = part_of(&h, job->dqkv, QUERY);
    const matrix k = part_of(&h, h.op->qkv, KEY), dk = part_of(&h, job->dqkv, KEY);
    const matrix v = part_of(&h, h.op->qkv, VALUE), dv = part_of(&h, job->dqkv, VALUE);
    const matrix dy = output_of(&h, job->dy);
    h.loops->pack_transposed(&k, h.keys_across, padded(h.keys));
    h.loops->pack_transposed(&v, h.values_across, padded(h.keys));
    for (int first = 0; first < h.queries; first += QUERY_BLOCK) {
        attention_rows rows = rows_from(&h, first);
        rows.weights = square_rows(&h, h.weights, first, rows.queries);
        rows.score_gradients = square_rows(&h, h.score_gradients, first, rows.queries);
        compare(&h, &q, first, h.keys_across, h.scores);
        compare(&h, &dy, first, h.values_across, h.weight_gradients);
        h.loops->softmax(&rows);
    }
    const matrix score_gradients = square_rows(&h, h.score_gradients, 0, h.queries);
    h.loops->pack(&k, h.packed, padded(k.columns));
    mix(&h, &score_gradients, &dq);
    mix_transposed(&h, h.score_gradients, &q, &dk);
    mix_transposed(&h, h.weights, &dy, &dv);
}

/* Clears `out` where no head will write, then runs the heads. */
static void run_heads(cpu_stream *cpu, const attention_job *job, const matrix *out,
                      task_function *work) {
    const attention_op *op = job->op;
    const int first = op->first_only ? 0 : op->packing.starts[op->packing.texts];
    memset(row_of(out, first), 0, (out->rows - first) * out->stride * dtype_size(out->type));
    const size_t bytes = lay_out_head(&(head){.op = op}, op->packing.longest, job->dy, NULL);
    run_tasks(cpu, op->packing.texts * op->heads, bytes, work, job);
}

void cpu_attention(stream *queue, const attention_op *op) {
    const attention_job job = {cpu_of(queue)->kernels, op, NULL, NULL};
    const matrix y = output_matrix(op, op->y);
    run_heads(cpu_of(queue), &job, &y, forward_head);
}

void cpu_attention_backward(stream *queue, const attention_op *op, const void *dy, void *dqkv) {
    const attention_job job = {cpu_of(queue)->kernels, op, dy, dqkv};
    const matrix out = dense(dqkv, op->type, op->packing.rows, 3 * op->heads * op->head_size);
    run_heads(cpu_of(queue), &job, &out, backward_head);
}
