#include "model/word_batch.h"

#include "compute/arena.h"

static sparse_matrix take_matrix(arena *memory, int rows, const word_batch_size *size) {
    sparse_matrix m = {.rows = rows};
    /* One start more than a matrix needs, for word_batch_transpose. */
    m.starts = arena_take(memory, rows + 2, sizeof *m.starts);
    m.sources = arena_take(memory, size->most_entries, sizeof *m.sources);
    if (size->weighted)
        m.weights = arena_take(memory, size->most_entries, sizeof *m.weights);
    return m;
}

word_batch word_batch_at(void *block, word_batch_size size) {
    arena memory = {block, 0};
    word_batch batch = {.size = size};
    batch.words = arena_take(&memory, size.words, sizeof *batch.words);
    batch.text_starts = arena_take(&memory, size.texts + 1, sizeof *batch.text_starts);
    batch.forward = take_matrix(&memory, size.rows, &size);
    if (size.training)
        batch.backward = take_matrix(&memory, size.sources, &size);
    batch.bytes = memory.used;
    return batch;
}

/* A counting sort. Counted two places on, the starts move into place as the rows fill. */
void word_batch_transpose(const word_batch *batch) {
    const sparse_matrix *from = &batch->forward, *to = &batch->backward;
    for (int entry = 0; entry < from->starts[from->rows]; entry++)
        to->starts[from->sources[entry] + 2]++;
    for (int row = 1; row < to->rows; row++)
        to->starts[row + 1] += to->starts[row];
    for (int row = 0; row < from->rows; row++)
        for (int entry = from->starts[row]; entry < from->starts[row + 1]; entry++) {
            const int32_t place = to->starts[from->sources[entry] + 1]++;
            to->sources[place] = row;
            if (from->weights)
                to->weights[place] = from->weights[entry];
        }
}
