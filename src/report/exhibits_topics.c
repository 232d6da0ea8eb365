#include "report/exhibits.h"
#include "report/figures/module.h"
#include "report/format.h"

/* Topics past those that a legend has room for are grey, like the outliers. */
static json_t *map_figure(const json_t *result, const json_t *map) {
    const json_t *points = json_object_get(map, "points");
    const size_t all = json_array_size(json_object_get(result, "topics"));
    const size_t named = MIN(all, MOST_FIGURE_ROWS - 1);
    json_t *series = json_array(), *rest = json_array();
    for (size_t id = 0; id < named && json_array_size(points); id++)
        json_array_append_new(series,
                              json_pack("{so sI s[]}", "name", topic_title(result, (json_int_t)id),
                                        "id", (json_int_t)id, "points"));
    for (size_t i = 0; i < json_array_size(points); i++) {
        json_t *point = json_array_get(points, i);
        const size_t id = (size_t)json_integer_value(json_array_get(point, 2));
        json_array_append(id < named ? json_object_get(json_array_get(series, id), "points") : rest,
                          point);
    }
    if (json_array_size(rest))
        json_array_append_new(series,
                              json_pack("{ss si sO}", "name", named < all ? "others" : "no topic",
                                        "id", -1, "points", rest));
    json_decref(rest);
    json_t *figure = json_pack("{ss so}", "kind", "map", "series", series);
    if (json_array_size(points) < member_count(map, "rows"))
        json_object_set_new(figure, "note",
                            json_sprintf("A sample of %s of the %s texts.",
                                         format_count(json_array_size(points)).text,
                                         format_count(member_count(map, "rows")).text));
    return figure;
}

#define TOPIC_COLUMNS                                                                              \
    COLUMNS({"id", "No.", AS_GIVEN, "topic"}, {"name", "Topic"}, {"size", "Texts"},                \
            {"emotion_words", "Feelings"}, {"words", "Top words"})

void exhibit_topics(exhibits *self, const json_t *result, const json_t *map) {
    json_auto_t *topics = titled_rows(result, json_object_get(result, "topics"), "id");
    const numeral outliers = format_count(member_count(result, "outliers"));
    exhibit_table(self, "topics", tabular_new(json_incref(topics), TOPIC_COLUMNS),
                  "The topics, and whether their top words name feelings. Texts in no topic: %s.",
                  outliers.text);
    exhibit_figure(self, "topic-sizes",
                   intervals_figure(topics, (interval_paths){"title", "size"},
                                    json_pack("{ss sb}", "x_title", "Texts", "bars", true)),
                   "The topics' sizes. Texts in no topic: %s.%s", outliers.text,
                   feelings_note(result));
    exhibit_figure(self, "map", map_figure(result, map),
                   "The texts, laid out by UMAP so that similar ones lie close together; the axes "
                   "have no meaning.%s",
                   feelings_note(result));
}

void exhibits_of_topics(exhibits *self, const json_t *result, const json_t *map) {
    json_t *other = json_object_get(result, "comparison");
    exhibit_topics(self, result, map);
    exhibit_table(self, "compared-topics",
                  tabular_new(json_incref(json_object_get(other, "topics")), TOPIC_COLUMNS),
                  "The topics of the other kind of model.");
    exhibit_table(
        self, "quality",
        tabular_new(json_pack("[OO*]", result, json_is_object(other) ? other : NULL),
                    COLUMNS({"topic_source", "Topics"}, {"topic_model", "Model"},
                            {"outlier_share", "Outliers (%)", 1}, {"coherence", "Coherence", 1},
                            {"diversity", "Diversity", 1},
                            {"stability.adjusted_rand", "Stability", 1, "stability"},
                            {"gold.v_measure", "V-measure", 1},
                            {"gold.homogeneity", "Homogeneity", 1}, {"gold.rand", "Rand", 1},
                            {"gold.adjusted_rand", "Adj. Rand", 1},
                            {"gold.pairwise_f1", "Pairwise F1", 1})),
        "The topics' quality, in points. Coherence is the mean NPMI of a topic's top "
        "words, and diversity the share of different words among all topics' top words.");
    json_t *corpora = json_deep_copy(json_object_get(result, "overview"));
    json_object_set_new(json_array_get(corpora, 0), "corpus", json_string("this corpus"));
    exhibit_table(
        self, "overview",
        tabular_new(corpora, COLUMNS({"corpus", "Corpus"}, {"rows", "Texts"},
                                     {"outliers", "Outliers"}, {"topics", "Topics"},
                                     {"mean_size", "Mean size", 1}, {"size_deviation", "SD", 1})),
        "The number and sizes of the topics.");
    exhibit_table(self, "matches",
                  tabular_new(json_incref(json_object_get(result, "matches")),
                              COLUMNS({"topic", "No.", AS_GIVEN}, {"name", "Topic"},
                                      {"corpus", "Other corpus"}, {"other_topic", "No.", AS_GIVEN},
                                      {"other_name", "Nearest topic"},
                                      {"similarity", "Similarity", 1}, {"matched", "Matched"})),
                  "Each topic's nearest in other corpora, by the cosine between the embeddings of "
                  "their top words, in points.");
}
