#include "topics/membership.h"

#include <string.h>

#include "topics/vector.h"

static int compare_pairs(const void *first, const void *second) {
    const uint64_t a = *(const uint64_t *)first, b = *(const uint64_t *)second;
    return (a > b) - (a < b);
}

emo_status membership_new(const int32_t *topics, const int32_t *texts, size_t count,
                          size_t topic_count, membership **out, emo_error *error) {
    AUTO(membership) members = NULL;
    AUTO_FREE uint64_t *pairs = NULL;
    TRY_ALLOC(members, 1, error);
    members->topic_count = topic_count;
    TRY_ALLOC(members->starts, topic_count + 1, error);
    TRY_ALLOC(members->texts, count, error);
    TRY_ALLOC(pairs, count, error);
    size_t pair_count = 0, kept = 0;
    for (size_t i = 0; i < count; i++)
        if (topics[i] != OUTLIER)
            pairs[pair_count++] = (uint64_t)topics[i] << 32 | (texts ? (uint64_t)texts[i] : i);
    qsort(pairs, pair_count, sizeof *pairs, compare_pairs);
    for (size_t i = 0; i < pair_count; i++)
        if (i == 0 || pairs[i] != pairs[i - 1]) {
            members->texts[kept++] = (int32_t)(pairs[i] & UINT32_MAX);
            members->starts[(pairs[i] >> 32) + 1]++;
        }
    for (size_t topic = 0; topic < topic_count; topic++)
        members->starts[topic + 1] += members->starts[topic];
    *out = TAKE(members);
    return EMO_OK;
}

void membership_free(membership *members) {
    if (!members)
        return;
    free(members->starts);
    free(members->texts);
    free(members);
}

void membership_sum(const membership *members, size_t topic, const point_set *embeddings,
                    float *sum) {
    memset(sum, 0, embeddings->width * sizeof *sum);
    for (size_t i = members->starts[topic]; i < members->starts[topic + 1]; i++)
        vector_add(sum, point_at(embeddings, members->texts[i]), embeddings->width);
}
