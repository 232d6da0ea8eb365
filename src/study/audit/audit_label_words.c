#include "study/audit/audit_label_words.h"

#include <math.h>

#include "store/json_value.h"

enum { LABEL_WORDS = 10, FEWEST_SHARED_TEXTS = 5 };

/* Thousands of words are tried, so each is judged this many standard errors below its share. */
#define CAUTION 3.0

typedef struct tied_word {
    int32_t id;
    size_t shared; /* texts with both the word and the label */
    double bound, pmi;
} tied_word;

/* Copies of a text count once, with the label that most of them have. */
typedef struct word_study {
    const audit_subject *subject;
    word_bags *bags;
    word_set *emotion_words;
    partition *copies;
    int32_t *topics; /* [texts]: of the first copy */
    size_t *shared;  /* [words], for the label in hand */
} word_study;

static void word_study_clear(word_study *study) {
    word_bags_free(study->bags);
    word_set_free(study->emotion_words);
    partition_free(study->copies);
    free(study->topics);
    free(study->shared);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(word_study, word_study_clear)

static bool text_has(const word_study *study, size_t text, int label) {
    const row_list rows = partition_class(study->copies, text);
    size_t with = 0;
    for (size_t i = 0; i < rows.count; i++)
        with += sample_has(&study->subject->data, (size_t)rows.rows[i], label);
    return 2 * with > rows.count;
}

/* Returns the label's share of the texts. */
static double count_shared(const word_study *study, int label) {
    const word_counts *matrix = study->bags->matrix;
    memset(study->shared, 0, matrix->words * sizeof *study->shared);
    size_t with = 0;
    for (size_t text = 0; text < matrix->texts; text++) {
        if (!text_has(study, text, label))
            continue;
        with++;
        for (size_t at = matrix->starts[text]; at < matrix->starts[text + 1]; at++)
            study->shared[matrix->ids[at]]++;
    }
    return (double)with / (double)matrix->texts;
}

/* Wilson 1927. By PMI alone, a word in five texts of five would beat one in 490 of 500. */
static double lower_bound(double share, double count) {
    const double pull = CAUTION * CAUTION / count;
    return (share + pull / 2 - sqrt(pull * (share * (1 - share) + pull / 4))) / (1 + pull);
}

static int highest_pmi_first(const void *left, const void *right) {
    const tied_word *a = left, *b = right;
    if (a->pmi != b->pmi)
        return a->pmi < b->pmi ? 1 : -1;
    return a->shared != b->shared ? (a->shared < b->shared ? 1 : -1) : a->id - b->id;
}

static size_t choose_words(const word_study *study, int label, tied_word best[LABEL_WORDS + 1]) {
    const double overall = count_shared(study, label);
    size_t count = 0;
    for (size_t id = 0; id < study->bags->matrix->words; id++) {
        if (study->shared[id] < FEWEST_SHARED_TEXTS)
            continue;
        const double texts = (double)study->bags->words[id].texts;
        const double share = (double)study->shared[id] / texts;
        const tied_word word = {(int32_t)id, study->shared[id], lower_bound(share, texts),
                                log2(share / overall)};
        if (word.bound <= overall)
            continue;
        size_t place = count;
        for (; place > 0 && best[place - 1].bound < word.bound; place--)
            best[place] = best[place - 1];
        best[place] = word;
        count = MIN(count + 1, LABEL_WORDS);
    }
    qsort(best, count, sizeof *best, highest_pmi_first);
    return count;
}

/* The topic that has most of the texts behind each word, or OUTLIER if none has over half. */
static emo_status find_homes(const word_study *study, int label, const tied_word *words,
                             size_t count, int32_t *homes, emo_error *error) {
    const word_counts *matrix = study->bags->matrix;
    const size_t topics = study->subject->topics.set->count;
    AUTO_FREE size_t *in_topic = NULL;
    TRY_ALLOC(in_topic, count * topics, error);
    for (size_t w = 0; w < count; w++)
        homes[w] = OUTLIER;
    for (size_t text = 0; text < matrix->texts; text++) {
        const int32_t id = study->topics[text];
        if (id == OUTLIER || !text_has(study, text, label))
            continue;
        for (size_t at = matrix->starts[text]; at < matrix->starts[text + 1]; at++)
            for (size_t w = 0; w < count; w++)
                if (matrix->ids[at] == words[w].id &&
                    2 * ++in_topic[w * topics + id] > words[w].shared)
                    homes[w] = id;
    }
    return EMO_OK;
}

static emo_status add_label(const word_study *study, int label, json_t *entry, emo_error *error) {
    tied_word words[LABEL_WORDS + 1];
    int32_t homes[LABEL_WORDS];
    const size_t count = choose_words(study, label, words);
    TRY(find_homes(study, label, words, count, homes, error));
    json_t *list = json_array();
    for (size_t w = 0; w < count; w++) {
        const bag_word *word = &study->bags->words[words[w].id];
        json_array_append_new(
            list, json_pack("{ss so sI sI sb so}", "word", word->spelling, "pmi",
                            json_float(words[w].pmi), "texts", (json_int_t)word->texts,
                            "with_label", (json_int_t)words[w].shared, "emotion_word",
                            word_set_has(study->emotion_words, word->spelling), "topic",
                            homes[w] == OUTLIER ? json_null() : json_integer(homes[w])));
    }
    json_object_set_new(entry, "words", list);
    return EMO_OK;
}

emo_status label_words_add(const audit_subject *subject, json_t *labels, emo_error *error) {
    const corpus *source = subject->source;
    g_auto(word_study) study = {.subject = subject};
    TRY(emotion_words_load(subject->options->emotion_words, &study.emotion_words, error));
    TRY(word_bags_new(source->texts, source->text_count, &study.bags, error));
    TRY(partition_new(subject->text_of, source->rows, source->text_count, &study.copies, error));
    TRY_ALLOC(study.topics, source->text_count, error);
    TRY_ALLOC(study.shared, study.bags->matrix->words, error);
    for (size_t row = source->rows; row-- > 0;)
        study.topics[subject->text_of[row]] = subject->listed->row_topics[row];
    for (int label = 0; label < subject->data.labels; label++)
        TRY(add_label(&study, label, json_array_get(labels, (size_t)label), error));
    return EMO_OK;
}
