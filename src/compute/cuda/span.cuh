/* Sharing out packed texts for attention: one warp to each tile of a text's rows, and each head. */
#ifndef EMO_COMPUTE_CUDA_SPAN_CUH
#define EMO_COMPUTE_CUDA_SPAN_CUH

#include "compute/cuda/kernel.cuh"

constexpr int SPAN_WARPS = 4;

/* How many adjacent slots go to adjacent warps, before the next head. Long texts share their keys
 * through the block's cache. Short ones gain more from a block whose warps all end together. */
__host__ __device__ inline int slots_together(const packing &texts) {
    return texts.rows / 64 > texts.texts ? SPAN_WARPS : 1;
}

/* Lengths are known only on the card, and a recorded grid must suit any. So text t owns the slots
 * from starts[t] / TILE + t on: enough for its tiles, and at least one. The filler is one more
 * text. */
template <int TILE> static unsigned span_blocks(const attention_op *op) {
    const size_t slots = op->packing.rows / TILE + op->packing.texts + 1;
    return blocks_for(round_up(slots, slots_together(op->packing)) * op->heads, SPAN_WARPS);
}

struct span {
    int head;
    int start, length; /* the text's rows */
    int offset;        /* of the warp's tile in the text; may lie past its end */
    int asking;        /* how many of the text's rows are queries */
    int y_length;      /* how many rows of y it has */
    size_t qkv_stride, y_stride;
    size_t q, k, v, y; /* where this head begins in the text's first row */
    dropout_mask mask;
    int heads;

    __device__ float kept(int query, int key) const {
        return mask.threshold
                   ? dropout_factor(mask, attention_mask_index(start + query, heads, head, key))
                   : 1;
    }

    /* `saved` holds the logarithm of each query's sum of exponentials. */
    __device__ size_t saved_index(int query) const {
        return (size_t)(start + query) * heads + head;
    }
};

/* The last text whose first slot is not past `slot`; the lanes try 32 texts at a time. */
template <int TILE> __device__ int text_of(const packing &texts, int slot) {
    int low = 0;
    for (int count = texts.texts + 1; count > 1;) {
        const int step = (count + WARP - 1) / WARP, ahead = lane_index() * step;
        const bool reached =
            ahead < count && texts.starts[low + ahead] / TILE + low + ahead <= slot;
        const int skipped = (__popc(__ballot_sync(ALL_LANES, reached)) - 1) * step;
        low += skipped;
        count = count - skipped < step ? count - skipped : step;
    }
    return low;
}

template <int TILE> __device__ span span_of(const attention_op &op) {
    const int together = slots_together(op.packing), group = warp_index() / together;
    const int slot = group / op.heads * together + warp_index() % together;
    const int text = text_of<TILE>(op.packing, slot);
    const bool filler = text == op.packing.texts;
    span s;
    s.heads = op.heads;
    s.head = group % op.heads;
    s.start = op.packing.starts[text];
    s.length = (filler ? op.packing.rows : op.packing.starts[text + 1]) - s.start;
    s.offset = (slot - s.start / TILE - text) * TILE;
    s.asking = filler ? 0 : op.first_only ? s.length > 0 : s.length;
    s.y_length = op.first_only ? !filler : s.length;
    s.y_stride = (size_t)op.heads * op.head_size;
    s.qkv_stride = 3 * s.y_stride;
    s.q = s.start * s.qkv_stride + s.head * op.head_size;
    s.k = s.q + s.y_stride;
    s.v = s.k + s.y_stride;
    s.y = (op.first_only ? text : s.start) * s.y_stride + s.head * op.head_size;
    s.mask = mask_of(op.dropout);
    return s;
}

#endif
