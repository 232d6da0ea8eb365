/* Each entry of the matrix holds shares of the topics, and is updated in turn from the counts of
 * its text and its word (Asuncion et al. 2009, "On Smoothing and Inference for Topic Models").
 *
 * Texts and words are each cut into blocks, which makes a grid of cells. Cells on one diagonal have
 * no text and no word in common, so threads can take them in any order. The grid depends on the
 * size of the matrix alone. */
#include "topics/lda_collapsed.h"

#include <omp.h>
#include <string.h>

#include "base/random.h"
#include "compute/cpu/contention.h"
#include "topics/vector.h"

enum { LANES = 8, SWEEPS = 100, COOLING_SWEEPS = 80, RECOUNT_EVERY = 25, ENTRIES_PER_RUN = 64 };
enum { MOST_BLOCKS = 64, LEAST_CELL = 2000, AHEAD = 16 };

typedef float lanes __attribute__((vector_size(LANES * sizeof(float)), aligned(4), may_alias));
typedef int32_t lane_bits __attribute__((vector_size(sizeof(lanes))));

/* Rounding can leave a count that should be 0 just below it. */
#define MAGNITUDE(value) ((lanes)((lane_bits)(value)&INT32_MAX))

typedef struct entry {
    int32_t text, word;
    float count;
} entry;

/* A row holds a float for each topic, padded to `width` vectors. */
typedef struct fitting {
    const word_counts *matrix;
    int topics;
    size_t width, blocks;
    float text_prior;
    size_t *cell_starts; /* cell (a, b) is number a * blocks + b */
    entry *entries;      /* by cell */
    int32_t *word_rows;  /* a block's words lie together, so that threads share no cache line */
    lanes *shares;       /* a row for each entry */
    lanes *in_text, *in_word, *in_all;
    lanes *scratch; /* SCRATCH_ROWS for each block of texts */
    contention cores;
} fitting;

enum { CHANGE, SCALE, FRESH, SCRATCH_ROWS = 8 };

static void fitting_free(fitting *self) {
    if (!self)
        return;
    free(self->cell_starts);
    free(self->entries);
    free(self->word_rows);
    free(self->shares);
    free(self->in_text);
    free(self->in_word);
    free(self->in_all);
    free(self->scratch);
    free(self);
}
DEFINE_AUTO(fitting)

static size_t entry_count(const fitting *self) {
    return self->matrix->starts[self->matrix->texts];
}

static lanes *scratch_row(const fitting *self, size_t block, size_t row) {
    return self->scratch + (block * SCRATCH_ROWS + row) * self->width;
}

static size_t cell_of(const fitting *self, size_t text, size_t at) {
    const word_counts *matrix = self->matrix;
    return text * self->blocks / matrix->texts * self->blocks +
           (size_t)matrix->ids[at] % self->blocks;
}

static void sort_into_cells(fitting *self) {
    const word_counts *matrix = self->matrix;
    int32_t row = 0;
    for (size_t block = 0; block < self->blocks; block++)
        for (size_t word = block; word < matrix->words; word += self->blocks)
            self->word_rows[word] = row++;
    for (size_t text = 0; text < matrix->texts; text++)
        for (size_t at = matrix->starts[text]; at < matrix->starts[text + 1]; at++)
            self->cell_starts[cell_of(self, text, at)]++;
    for (size_t cell = 0; cell < self->blocks * self->blocks; cell++)
        self->cell_starts[cell + 1] += self->cell_starts[cell];
    for (size_t text = 0; text < matrix->texts; text++)
        for (size_t at = matrix->starts[text]; at < matrix->starts[text + 1]; at++)
            self->entries[--self->cell_starts[cell_of(self, text, at)]] =
                (entry){(int32_t)text, self->word_rows[matrix->ids[at]], matrix->counts[at]};
}

static emo_status fitting_new(const word_counts *matrix, int topics, fitting **out,
                              emo_error *error) {
    AUTO(fitting) self = NULL;
    TRY_ALLOC(self, 1, error);
    *self = (fitting){matrix, topics, round_up((size_t)topics, LANES) / LANES, .blocks = 1};
    while (self->blocks < MOST_BLOCKS &&
           4 * self->blocks * self->blocks * LEAST_CELL <= entry_count(self))
        self->blocks *= 2;
    TRY_ALLOC(self->cell_starts, self->blocks * self->blocks + 1, error);
    TRY_ALLOC_DENSE(self->entries, entry_count(self) + AHEAD, error);
    TRY_ALLOC(self->word_rows, matrix->words, error);
    TRY_ALLOC_DENSE(self->shares, entry_count(self) * self->width, error);
    TRY_ALLOC_DENSE(self->in_text, matrix->texts * self->width, error);
    TRY_ALLOC(self->in_word, matrix->words * self->width, error);
    TRY_ALLOC(self->in_all, self->width, error);
    TRY_ALLOC(self->scratch, self->blocks * SCRATCH_ROWS * self->width, error);
    sort_into_cells(self);
    *out = TAKE(self);
    return EMO_OK;
}

static void start_at_random(fitting *self, uint64_t seed) {
    rng random = rng_derive(seed, "lda", 0);
    for (size_t at = 0; at < entry_count(self); at++)
        ((float *)(self->shares + at * self->width))[rng_below(&random, (size_t)self->topics)] = 1;
}

/* Sums the counts afresh, so that rounding errors do not pile up in them. */
VECTORISED static void recount(fitting *self) {
    const size_t width = self->width;
    memset(self->in_text, 0, self->matrix->texts * width * sizeof(lanes));
    memset(self->in_word, 0, self->matrix->words * width * sizeof(lanes));
    memset(self->in_all, 0, width * sizeof(lanes));
    for (size_t at = 0; at < entry_count(self); at++)
        for (size_t i = 0; i < width; i++) {
            const entry *own = &self->entries[at];
            const lanes part = self->shares[at * width + i] * own->count;
            self->in_text[own->text * width + i] += part;
            self->in_word[own->word * width + i] += part;
        }
    for (size_t word = 0; word < self->matrix->words; word++)
        for (size_t i = 0; i < width; i++)
            self->in_all[i] += self->in_word[word * width + i];
}

/* A topic's total moves slowly, so one division by it serves a short run of entries. */
VECTORISED static void update_run(const fitting *self, size_t block, size_t first, size_t end) {
    const size_t width = self->width;
    lanes *change = scratch_row(self, block, CHANGE), *scale = scratch_row(self, block, SCALE);
    lanes *fresh = scratch_row(self, block, FRESH);
    lanes *const all_shares = self->shares, *const texts = self->in_text;
    lanes *const words = self->in_word;
    const float priors = (float)self->matrix->words * LDA_WORD_PRIOR, text_prior = self->text_prior;
    for (size_t i = 0; i < width; i++)
        scale[i] = 1 / (MAGNITUDE(self->in_all[i] + change[i]) + priors);
    for (size_t unused = (size_t)self->topics; unused < width * LANES; unused++)
        ((float *)scale)[unused] = 0;

    for (size_t at = first; at < end; at++) {
        /* A cell of a large corpus has few entries of each text, whose counts then lie far apart.
         */
        const lanes *later = texts + self->entries[at + AHEAD].text * width;
        for (size_t i = 0; i <= width; i += 2)
            __builtin_prefetch(later + i);
        const entry own = self->entries[at];
        lanes *shares = all_shares + at * width;
        lanes *in_text = texts + own.text * width, *in_word = words + own.word * width;
        lanes sums = {0};
        for (size_t i = 0; i < width; i++) {
            fresh[i] = (MAGNITUDE(in_text[i] - shares[i]) + text_prior) *
                       (MAGNITUDE(in_word[i] - shares[i]) + LDA_WORD_PRIOR) * scale[i];
            sums += fresh[i];
        }
        sums += __builtin_shufflevector(sums, sums, 4, 5, 6, 7, 0, 1, 2, 3);
        sums += __builtin_shufflevector(sums, sums, 2, 3, 0, 1, 6, 7, 4, 5);
        sums += __builtin_shufflevector(sums, sums, 1, 0, 3, 2, 5, 4, 7, 6);
        const lanes inverse = 1 / sums;
        for (size_t i = 0; i < width; i++) {
            const lanes updated = fresh[i] * inverse, moved = (updated - shares[i]) * own.count;
            shares[i] = updated;
            in_text[i] += moved;
            in_word[i] += moved;
            change[i] += moved;
        }
    }
}

static void update_diagonal(fitting *self, size_t diagonal) {
    const double start = omp_get_wtime();
    const bool shared = self->blocks > 1 && start >= self->cores.alone_until;
    double busy = 0;
#pragma omp parallel for schedule(static) reduction(+ : busy) if (shared)
    for (size_t block = 0; block < self->blocks; block++) {
        const double arrival = omp_get_wtime();
        const size_t cell = block * self->blocks + (block + diagonal) % self->blocks;
        const size_t end = self->cell_starts[cell + 1];
        for (size_t at = self->cell_starts[cell]; at < end; at += ENTRIES_PER_RUN)
            update_run(self, block, at, MIN(at + ENTRIES_PER_RUN, end));
        busy += omp_get_wtime() - arrival;
    }
    if (shared)
        contention_note(&self->cores, start, omp_get_wtime(), busy);
    for (size_t block = 0; block < self->blocks; block++)
        for (size_t i = 0; i < self->width; i++) {
            self->in_all[i] += scratch_row(self, block, CHANGE)[i];
            scratch_row(self, block, CHANGE)[i] = (lanes){0};
        }
}

emo_status lda_fit_collapsed(const word_counts *matrix, uint64_t seed, const progress *listener,
                             lda_model *model, emo_error *error) {
    AUTO(fitting) self = NULL;
    TRY(fitting_new(matrix, model->topics, &self, error));
    start_at_random(self, seed);
    for (int sweep = 0; sweep < SWEEPS; sweep++) {
        if (sweep % RECOUNT_EVERY == 0)
            recount(self);
        /* A prior that starts high keeps short texts from settling before the topics have. */
        self->text_prior = LDA_TEXT_PRIOR + (float)MAX(COOLING_SWEEPS - sweep, 0) / COOLING_SWEEPS;
        for (size_t diagonal = 0; diagonal < self->blocks; diagonal++)
            update_diagonal(self, diagonal);
        TRY(progress_report(listener, "Fitting LDA", sweep + 1, SWEEPS, error));
    }
    recount(self);
    for (size_t word = 0; word < model->words; word++) {
        const float *counts = (const float *)(self->in_word + self->word_rows[word] * self->width);
        for (int topic = 0; topic < model->topics; topic++)
            model->weights[word * model->topics + topic] = counts[topic] + LDA_WORD_PRIOR;
    }
    return EMO_OK;
}
