#include "study/topics/topics_scores.h"

#include "stats/clusters.h"
#include "store/json_value.h"

static emo_status add_gold(const corpus *data, const int32_t *row_topics, json_t *object,
                           emo_error *error) {
    AUTO_FREE int32_t *gold = NULL;
    AUTO_FREE int32_t *found = NULL;
    TRY_ALLOC(gold, data->rows, error);
    TRY_ALLOC(found, data->rows, error);
    size_t count = 0;
    for (size_t row = 0; row < data->rows; row++)
        if (data->gold.ids[row] >= 0) {
            gold[count] = data->gold.ids[row];
            found[count++] = row_topics[row];
        }
    cluster_scores scores;
    TRY(clusters_compare(gold, found, count, &scores, error));
    json_object_set_new(
        object, "gold",
        json_pack("{sI sI so so so so so so}", "rows", (json_int_t)count, "groups",
                  (json_int_t)data->gold.count, "v_measure", json_float(scores.v_measure),
                  "homogeneity", json_float(scores.homogeneity), "completeness",
                  json_float(scores.completeness), "rand", json_float(scores.rand), "adjusted_rand",
                  json_float(scores.adjusted_rand), "pairwise_f1", json_float(scores.pairwise_f1)));
    return EMO_OK;
}

emo_status topic_scores_add(const corpus *data, const int32_t *row_topics, topic_quality quality,
                            json_t *object, emo_error *error) {
    json_object_update_new(object,
                           json_pack("{so so sn}", "coherence", json_float(quality.coherence),
                                     "diversity", json_float(quality.diversity), "gold"));
    return data->gold.ids ? add_gold(data, row_topics, object, error) : EMO_OK;
}
