/* Fits LDA to texts given as words between spaces, for bench/lda.py. It prints JSON: the words,
 * each topic's weights for them, and the seconds of the fit. */
#include <stdio.h>

#include "store/json_file.h"
#include "topics/lda_words.h"

static emo_status run(char **arguments, emo_error *error) {
    json_auto_t *list = NULL;
    AUTO_FREE const char **texts = NULL;
    AUTO(word_bags) bags = NULL;
    AUTO(lda_words) words = NULL;
    AUTO(word_counts) matrix = NULL;
    AUTO(lda_model) model = NULL;
    const bool thesis = g_str_equal(arguments[3], "thesis");
    const int topics = (int)strtol(arguments[1], NULL, 10);
    TRY(json_file_load(arguments[0], &list, error));
    TRY_ALLOC(texts, json_array_size(list), error);
    for (size_t i = 0; i < json_array_size(list); i++)
        texts[i] = json_string_value(json_array_get(list, i));
    TRY(word_bags_new(texts, json_array_size(list), &bags, error));
    TRY(lda_words_choose(bags, thesis, &words, error));
    TRY(lda_words_count(words, bags, &matrix, error));

    const double start = clock_seconds();
    TRY(lda_model_new(thesis ? LDA_VARIATIONAL : LDA_COLLAPSED, topics, words->count, &model,
                      error));
    TRY(lda_fit(matrix, strtoul(arguments[2], NULL, 10), NULL, model, error));
    const double seconds = clock_seconds() - start;

    json_t *weights = json_object();
    json_auto_t *result = json_pack("{sf so}", "seconds", seconds, "weights", weights);
    for (size_t word = 0; word < words->count; word++) {
        json_t *row = json_array();
        for (int topic = 0; topic < topics; topic++)
            json_array_append_new(row, json_real(model->weights[word * topics + topic]));
        json_object_set_new(weights, words->spellings[word], row);
    }
    json_dumpf(result, stdout, JSON_REAL_PRECISION(7));
    return EMO_OK;
}

int main(int argc, char **argv) {
    emo_error error = {0};
    if (argc != 5) {
        fputs("bench_lda TEXTS.json TOPICS SEED counts|thesis\n", stderr);
        return 2;
    }
    if (run(argv + 1, &error) == EMO_OK)
        return 0;
    fprintf(stderr, "%s\n", error.message);
    return 1;
}
