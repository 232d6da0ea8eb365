#include "compute/rig.h"

/* Among the texts are empty ones and one of several query blocks; three filler rows follow. */
enum { TEXTS = 6, ROWS = 93, LONGEST = 67 };
static const int32_t starts[TEXTS + 1] = {0, 0, 1, 7, 7, 74, 90};

typedef struct reference {
    const attention_op *op;
    const double *qkv, *dy;
    double *y, *dqkv;
} reference;

static double dot(const double *a, const double *b, int count) {
    double sum = 0;
    for (int i = 0; i < count; i++)
        sum += a[i] * b[i];
    return sum;
}

static void attend(const reference *ref, int text, int row, int head) {
    const attention_op *op = ref->op;
    const int size = op->head_size, width = op->heads * size,
              keys = starts[text + 1] - starts[text];
    const int q = row * 3 * width + head * size,
              out = (op->first_only ? text : row) * width + head * size;
    double weights[LONGEST], kept[LONGEST], pulls[LONGEST], total = 0, mean_pull = 0;
    for (int j = 0; j < keys; j++) {
        const int k = ((starts[text] + j) * 3 + 1) * width + head * size;
        weights[j] = exp(dot(ref->qkv + q, ref->qkv + k, size) / sqrt(size));
        kept[j] = mask_factor(&op->dropout, attention_mask_index(row, op->heads, head, j));
        pulls[j] = kept[j] * dot(ref->dy + out, ref->qkv + k + width, size);
        total += weights[j];
        mean_pull += weights[j] * pulls[j];
    }
    for (int j = 0; j < keys; j++) {
        const int k = ((starts[text] + j) * 3 + 1) * width + head * size, v = k + width;
        const double weight = weights[j] / total,
                     d_score = weight * (pulls[j] - mean_pull / total) / sqrt(size);
        for (int i = 0; i < size; i++) {
            ref->y[out + i] += weight * kept[j] * ref->qkv[v + i];
            ref->dqkv[v + i] += weight * kept[j] * ref->dy[out + i];
            ref->dqkv[q + i] += d_score * ref->qkv[k + i];
            ref->dqkv[k + i] += d_score * ref->qkv[q + i];
        }
    }
}

static void check_case(rig *r, int heads, int head_size, bool first_only, float rate) {
    const size_t width = (size_t)heads * head_size, in = ROWS * 3 * width,
                 out = (first_only ? TEXTS : ROWS) * width;
    const double *qkv = random_values(r, r->type, in, 1.5);
    const attention_op op = {.packing = {ROWS, TEXTS, LONGEST, starts},
                             .heads = heads,
                             .head_size = head_size,
                             .first_only = first_only,
                             .dropout = {rate, 5, rate > 0 ? &r->step : NULL},
                             .type = r->type,
                             .qkv = stored(r, r->type, qkv, in),
                             .y = unwritten(r, r->type, out),
                             .saved = unwritten(r, DTYPE_F32, (size_t)ROWS * heads)};
    const reference ref = {&op, qkv, random_values(r, r->type, out, 1),
                           rig_array(r, out, sizeof(double)), rig_array(r, in, sizeof(double))};
    for (int text = 0; text < TEXTS; text++)
        for (int row = starts[text]; row < starts[text + 1]; row++)
            for (int head = 0; head < heads && (!first_only || row == starts[text]); head++)
                attend(&ref, text, row, head);
    void *dqkv = unwritten(r, r->type, in);
    r->ops->attention(r->stream, &op);
    r->ops->attention_backward(r->stream, &op, stored(r, r->type, ref.dy, out), dqkv);
    assert_values(r, r->type, op.y, ref.y, out);
    assert_values(r, r->type, dqkv, ref.dqkv, in);
}

static void check_all_rows(rig *r) {
    check_case(r, 1, 64, false, 0);
    check_case(r, 2, 32, false, 0.25F);
    check_case(r, 3, 5, false, 0.1F);
}

static void check_first_rows(rig *r) {
    check_case(r, 2, 64, true, 0.25F);
    check_case(r, 3, 21, true, 0);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        RIG_TEST(check_all_rows, PRECISION_BF16),
        RIG_TEST(check_first_rows, PRECISION_BF16),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
