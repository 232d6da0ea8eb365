#include "topics/adjust.h"

#include <math.h>

#include "topics/membership.h"
#include "topics/vector.h"

/* The sum of each topic's embeddings, whose direction is the topic's embedding. */
typedef struct centres {
    size_t count;
    int width;
    float *sums;
} centres;

static float *centre_at(const centres *self, size_t topic) {
    return self->sums + topic * self->width;
}

/* The topic other than `except` whose embedding has the greatest cosine with `vector`. */
static size_t nearest_centre(const centres *self, const float *lengths, const float *vector,
                             size_t except) {
    size_t nearest = except == 0;
    float best = -INFINITY;
    for (size_t topic = 0; topic < self->count; topic++) {
        const float along =
            vector_dot(vector, centre_at(self, topic), self->width) / lengths[topic];
        if (topic != except && along > best) {
            best = along;
            nearest = topic;
        }
    }
    return nearest;
}

static float centre_length(const centres *self, size_t topic) {
    return sqrtf(vector_dot(centre_at(self, topic), centre_at(self, topic), self->width));
}

/* Joins the lightest topic to its nearest, and gives its number to the last topic. */
static void merge_lightest(centres *self, float *lengths, int32_t *topics, size_t text_count) {
    size_t lightest = 0;
    for (size_t topic = 1; topic < self->count; topic++)
        lightest = lengths[topic] < lengths[lightest] ? topic : lightest;
    const size_t into = nearest_centre(self, lengths, centre_at(self, lightest), lightest);
    vector_add(centre_at(self, into), centre_at(self, lightest), self->width);
    lengths[into] = centre_length(self, into);

    const size_t last = --self->count;
    for (int i = 0; i < self->width; i++)
        centre_at(self, lightest)[i] = centre_at(self, last)[i];
    lengths[lightest] = lengths[last];
    for (size_t text = 0; text < text_count; text++) {
        if (topics[text] == (int32_t)lightest)
            topics[text] = (int32_t)into;
        if (topics[text] == (int32_t)last)
            topics[text] = (int32_t)lightest;
    }
}

emo_status topics_adjust(const discovery_request *request, int32_t *topics, size_t *count,
                         emo_error *error) {
    const point_set *embeddings = &request->embeddings;
    AUTO(membership) members = NULL;
    AUTO_FREE float *sums = NULL;
    AUTO_FREE float *lengths = NULL;
    TRY(membership_new(topics, NULL, embeddings->count, *count, &members, error));
    TRY_ALLOC(sums, *count * embeddings->width, error);
    TRY_ALLOC(lengths, *count, error);
    centres all = {*count, embeddings->width, sums};
    for (size_t topic = 0; topic < all.count; topic++) {
        membership_sum(members, topic, embeddings, centre_at(&all, topic));
        lengths[topic] = centre_length(&all, topic);
    }
    while (request->wish.topics && all.count > (size_t)request->wish.topics)
        merge_lightest(&all, lengths, topics, embeddings->count);
    *count = all.count;
    if (!request->assign_outliers || !all.count)
        return EMO_OK;
#pragma omp parallel for
    for (size_t text = 0; text < embeddings->count; text++)
        if (topics[text] == OUTLIER)
            topics[text] =
                (int32_t)nearest_centre(&all, lengths, point_at(embeddings, text), SIZE_MAX);
    return EMO_OK;
}
