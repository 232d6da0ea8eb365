#include "topics/twins.h"

#include <glib.h>
#include <string.h>

emo_status distinct_points_new(const point_set *embeddings, distinct_points **out,
                               emo_error *error) {
    const size_t width = embeddings->width, bytes = width * sizeof(float);
    AUTO(distinct_points) points = NULL;
    g_autoptr(GHashTable) seen =
        g_hash_table_new_full(g_bytes_hash, g_bytes_equal, (GDestroyNotify)g_bytes_unref, NULL);
    TRY_ALLOC(points, 1, error);
    points->width = embeddings->width;
    TRY_ALLOC_DENSE(points->values, embeddings->count * width, error);
    TRY_ALLOC(points->of_text, embeddings->count, error);
    for (size_t text = 0; text < embeddings->count; text++) {
        g_autoptr(GBytes) key = g_bytes_new_static(point_at(embeddings, text), bytes);
        const int32_t *twin = g_hash_table_lookup(seen, key);
        points->of_text[text] = twin ? *twin : (int32_t)points->count;
        if (twin)
            continue;
        memcpy(points->values + points->count++ * width, point_at(embeddings, text), bytes);
        g_hash_table_insert(seen, TAKE(key), &points->of_text[text]);
    }
    *out = TAKE(points);
    return EMO_OK;
}

void distinct_points_free(distinct_points *points) {
    if (!points)
        return;
    free(points->values);
    free(points->of_text);
    free(points);
}
