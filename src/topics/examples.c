#include "topics/examples.h"

#include <glib.h>
#include <math.h>
#include <string.h>

#include "topics/vector.h"

enum { MOST_EXAMPLES = 10000, EXAMPLES_PER_TOPIC = 100, VOTERS = 10 };
enum { GROUP = 4, TEXTS_PER_TASK = 32, TEXTS_PER_REPORT = 2048 };

emo_status topic_examples_new(size_t count, int width, topic_examples **out, emo_error *error) {
    AUTO(topic_examples) examples = NULL;
    TRY_ALLOC(examples, 1, error);
    *examples = (topic_examples){.count = count, .width = width};
    TRY_ALLOC(examples->vectors, count * width, error);
    TRY_ALLOC(examples->topics, count, error);
    *out = TAKE(examples);
    return EMO_OK;
}

void topic_examples_free(topic_examples *examples) {
    if (!examples)
        return;
    free(examples->vectors);
    free(examples->topics);
    free(examples);
}

emo_status topic_examples_sample(const point_set *embeddings, const int32_t *topics,
                                 size_t topic_count, topic_examples **out, emo_error *error) {
    const size_t all = embeddings->count;
    const size_t most = MIN(all, MAX(MOST_EXAMPLES, EXAMPLES_PER_TOPIC * topic_count));
    AUTO_FREE size_t *seen = NULL; /* the outliers first */
    TRY_ALLOC(seen, topic_count + 1, error);
    TRY(topic_examples_new(most + topic_count + 1, embeddings->width, out, error));
    topic_examples *kept = *out;
    kept->count = 0;
    for (size_t text = 0; text < all; text++) {
        if (seen[topics[text] + 1]++ * most % all >= most)
            continue;
        float *vector = kept->vectors + kept->count * kept->width;
        memcpy(vector, point_at(embeddings, text), kept->width * sizeof *vector);
        vector_normalise(vector, kept->width);
        kept->topics[kept->count++] = topics[text];
    }
    return EMO_OK;
}

/* The nearest examples so far, nearest first. */
typedef struct ballot {
    int count;
    float products[VOTERS];
    int32_t topics[VOTERS];
} ballot;

static void offer(ballot *self, float product, int32_t topic) {
    if (self->count == VOTERS && product <= self->products[VOTERS - 1])
        return;
    int slot = self->count < VOTERS ? self->count++ : VOTERS - 1;
    for (; slot > 0 && product > self->products[slot - 1]; slot--) {
        self->products[slot] = self->products[slot - 1];
        self->topics[slot] = self->topics[slot - 1];
    }
    self->products[slot] = product;
    self->topics[slot] = topic;
}

/* A voter weighs 1 over the root of its rank. */
static int32_t winner(const ballot *self) {
    int32_t best = OUTLIER;
    float most = 0;
    for (int candidate = 0; candidate < self->count; candidate++) {
        float weight = 0;
        for (int rank = 0; rank < self->count; rank++)
            weight += self->topics[rank] == self->topics[candidate] ? 1 / sqrtf(rank + 1.0F) : 0;
        if (weight > most) {
            most = weight;
            best = self->topics[candidate];
        }
    }
    return best;
}

VECTORISED static void multiply(const float *example, const float *const *texts, int width,
                                float *products) {
    float a = 0, b = 0, c = 0, d = 0;
#pragma omp simd reduction(+ : a, b, c, d)
    for (int i = 0; i < width; i++) {
        a += example[i] * texts[0][i];
        b += example[i] * texts[1][i];
        c += example[i] * texts[2][i];
        d += example[i] * texts[3][i];
    }
    memcpy(products, (float[GROUP]){a, b, c, d}, GROUP * sizeof *products);
}

/* A few texts share each reading of an example. */
static void vote_for_some(const topic_examples *examples, const point_set *embeddings,
                          const int32_t *wanted, size_t count, bool outliers_vote,
                          int32_t *topics) {
    const float *texts[TEXTS_PER_TASK];
    ballot ballots[TEXTS_PER_TASK] = {0};
    float products[TEXTS_PER_TASK] = {0};
    for (size_t i = 0; i < TEXTS_PER_TASK; i++)
        texts[i] = point_at(embeddings, (size_t)wanted[MIN(i, count - 1)]);
    for (size_t example = 0; example < examples->count; example++) {
        if (examples->topics[example] == OUTLIER && !outliers_vote)
            continue;
        for (size_t i = 0; i < count; i += GROUP)
            multiply(examples->vectors + example * examples->width, texts + i, examples->width,
                     products + i);
        for (size_t i = 0; i < count; i++)
            offer(&ballots[i], products[i], examples->topics[example]);
    }
    for (size_t i = 0; i < count; i++)
        topics[wanted[i]] = winner(&ballots[i]);
}

emo_status topic_examples_vote(const topic_examples *examples, const point_set *embeddings,
                               const int32_t *wanted, size_t wanted_count, bool outliers_vote,
                               const progress *listener, int32_t *topics, emo_error *error) {
    for (size_t first = 0; first < wanted_count; first += TEXTS_PER_REPORT) {
        const size_t end = MIN(first + TEXTS_PER_REPORT, wanted_count);
#pragma omp parallel for schedule(dynamic)
        for (size_t at = first; at < end; at += TEXTS_PER_TASK)
            vote_for_some(examples, embeddings, wanted + at, MIN(end - at, TEXTS_PER_TASK),
                          outliers_vote, topics);
        TRY(progress_report(listener, "Placing texts", (double)end, (double)wanted_count, error));
    }
    return EMO_OK;
}
