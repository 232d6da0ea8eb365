#include "topics/examples.h"

#include <glib.h>
#include <math.h>
#include <string.h>

#include "topics/cosines.h"
#include "topics/vector.h"

enum { MOST_EXAMPLES = 10000, EXAMPLES_PER_TOPIC = 100, VOTERS = 10 };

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

typedef struct election {
    const int32_t *voter_topics;
    point_list voters, texts;
    ballot *ballots; /* one for each of `texts` */
    int32_t *topics;
} election;

VECTORISED static void offer_tile(const void *context, const cosine_tile *tile) {
    const election *self = context;
    for (size_t row = 0; row < tile->rows.count; row++) {
        ballot *own = self->ballots + (tile->rows.ids - self->texts.ids) + row;
        const float *cosines = tile->values + row * tile->stride;
        for (size_t first = 0; first < tile->stride; first += RUN) {
            const float least = own->count < VOTERS ? -INFINITY : own->products[VOTERS - 1];
            uint32_t hits = run_hits(cosines + first, least, NULL);
            for (hits &= run_columns(tile, first); hits; hits &= hits - 1) {
                const size_t column = first + __builtin_ctz(hits);
                offer(own, cosines[column], self->voter_topics[tile->columns.ids[column]]);
            }
        }
    }
}

static emo_status vote_for_some(multiplier *own, size_t task, const void *context,
                                emo_error *error) {
    election part = *(const election *)context;
    AUTO_FREE ballot *ballots = NULL;
    part.texts = list_part(part.texts, task * POINTS_PER_TASK, POINTS_PER_TASK);
    TRY_ALLOC(ballots, part.texts.count, error);
    part.ballots = ballots;
    TRY(cosines_visit(own, part.texts, part.voters, offer_tile, &part, error));
    for (size_t i = 0; i < part.texts.count; i++)
        part.topics[part.texts.ids[i]] = winner(&ballots[i]);
    return EMO_OK;
}

emo_status topic_examples_vote(const topic_examples *examples, const point_set *embeddings,
                               const int32_t *wanted, size_t wanted_count, bool outliers_vote,
                               const progress *listener, int32_t *topics, emo_error *error) {
    AUTO(directions) known = NULL;
    AUTO(directions) texts = NULL;
    AUTO_FREE int32_t *voters = NULL;
    TRY(directions_new(&(point_set){examples->count, examples->width, examples->vectors}, &known,
                       error));
    TRY(directions_new(embeddings, &texts, error));
    TRY_ALLOC(voters, examples->count, error);
    election all = {
        examples->topics, {known, voters, 0}, {texts, wanted, wanted_count}, NULL, NULL};
    all.topics = topics;
    for (size_t example = 0; example < examples->count; example++)
        if (outliers_vote || examples->topics[example] != OUTLIER)
            voters[all.voters.count++] = (int32_t)example;
    const cosine_job job = {.tasks = round_up(wanted_count, POINTS_PER_TASK) / POINTS_PER_TASK,
                            .width = examples->width,
                            .run = vote_for_some,
                            .context = &all,
                            .listener = listener,
                            .stage = "Placing texts",
                            .share = 1};
    return cosines_run(&job, error);
}
