/* The words that mattered, found by leaving each out in turn (Li, Monroe and Jurafsky 2016). */
#include <math.h>
#include <string.h>

#include "stats/metrics.h"
#include "store/json_value.h"
#include "study/classifiers/answers.h"
#include "study/tasks/explain.h"
#include "text/plain.h"
#include "text/words.h"

/* A longer text has its words left out several at a time. */
enum { MOST_SPANS = 64, WORDS_LISTED = 6, SPAN_CHARACTERS = 60 };

static const double LEAST_EFFECT = 0.01;

typedef struct span {
    size_t start, end;
    int label; /* what the weight is about */
    double weight;
    int answer;    /* without the span */
    int appraisal; /* the one that it moves most, for a model that reads them */
    double shift;
} span;

static size_t find_spans(const char *text, span spans[MOST_SPANS]) {
    g_autoptr(GString) word = g_string_new(NULL);
    size_t words = 0, count = 0;
    for (word_scan scan = {.text = text}; word_next(&scan, word);)
        words++;
    const size_t each = (words + MOST_SPANS - 1) / MOST_SPANS;
    word_scan scan = {.text = text};
    for (size_t i = 0; i < words && word_next(&scan, word); i++) {
        if (i % each == 0)
            spans[count++] = (span){.start = scan.start};
        spans[count - 1].end = scan.end;
    }
    return count;
}

/* Two spaces in a row would be a token of their own for some tokenizers. */
static char *text_without(const char *text, const span *gap) {
    const bool spaced = gap->start > 0 && text[gap->start - 1] == ' ';
    g_autofree char *before = g_strndup(text, gap->start - spaced);
    return g_strstrip(g_strconcat(before, text + gap->end, NULL));
}

static void weigh(const task_model *saved, const float *whole, const float *without, span *own) {
    const target_info *meaning = &saved->info.targets[0];
    own->label = argmax(whole, meaning->count);
    own->answer = argmax(without, meaning->count);
    for (int label = 0; meaning->task != TASK_SINGLE && label < meaning->count; label++)
        if (fabsf(whole[label] - without[label]) > fabsf(whole[own->label] - without[own->label]))
            own->label = label;
    own->weight =
        answer_strength(meaning, whole, own->label) - answer_strength(meaning, without, own->label);
    if (!saved->step)
        return;
    const target_info *appraisals = &saved->info.targets[1];
    for (int a = 0; a < appraisals->count; a++) {
        const double shift = answer_strength(appraisals, whole + meaning->count, a) -
                             answer_strength(appraisals, without + meaning->count, a);
        if (fabs(shift) > fabs(own->shift)) {
            own->appraisal = a;
            own->shift = shift;
        }
    }
}

/* A pipeline's answer moves only when an appraisal crosses its threshold, so many weights tie. */
static int by_effect(const void *left, const void *right) {
    const span *a = left, *b = right;
    const double lead = fabs(a->weight) != fabs(b->weight) ? fabs(a->weight) - fabs(b->weight)
                        : fabs(a->shift) != fabs(b->shift) ? fabs(a->shift) - fabs(b->shift)
                                                           : (double)b->start - (double)a->start;
    return (lead < 0) - (lead > 0);
}

static json_t *span_json(const task_model *saved, const char *text, const span *own) {
    const target_info *meaning = &saved->info.targets[0];
    g_autofree char *words = g_strndup(text + own->start, own->end - own->start);
    const glong length = g_utf8_strlen(words, -1);
    const glong start = g_utf8_pointer_to_offset(text, text + own->start);
    g_autofree char *shown = text_cut(words, SPAN_CHARACTERS, "…");
    const bool decisive = meaning->task == TASK_SINGLE && own->answer != own->label;
    const bool moves = own->shift != 0;
    return json_pack("{s:s, s:I, s:I, s:s, s:o, s:s*, s:s*, s:o*}", "word", shown, "start",
                     (json_int_t)start, "end", (json_int_t)start + length, "label",
                     meaning->labels[own->label], "weight", json_float(own->weight), "without",
                     decisive ? meaning->labels[own->answer] : NULL, "appraisal",
                     moves ? saved->info.targets[1].labels[own->appraisal] : NULL,
                     "appraisal_weight", moves ? json_float(own->shift) : NULL);
}

emo_status explain_words(task_model *saved, const char *text, json_t *explanation,
                         emo_error *error) {
    span spans[MOST_SPANS];
    const size_t count = find_spans(text, spans);
    /* The whole text runs again beside the others, so that all are rounded alike. */
    g_autoptr(GPtrArray) texts = g_ptr_array_new_with_free_func(g_free);
    g_ptr_array_add(texts, g_strdup(text));
    for (size_t i = 0; i < count; i++)
        g_ptr_array_add(texts, text_without(text, &spans[i]));
    AUTO_FREE float *logits = NULL;
    size_t cut = 0;
    const embed_request request = {(const char *const *)texts->pdata, texts->len, "Explaining",
                                   .transient = true};
    TRY(task_model_run(saved, request, NULL, &logits, NULL, &cut, error));

    for (size_t i = 0; i < count; i++)
        weigh(saved, logits, logits + (i + 1) * saved->outputs, &spans[i]);
    qsort(spans, count, sizeof *spans, by_effect);
    json_t *words = json_array();
    for (size_t i = 0; i < count && json_array_size(words) < WORDS_LISTED; i++)
        if (fmax(fabs(spans[i].weight), fabs(spans[i].shift)) >= LEAST_EFFECT)
            json_array_append_new(words, span_json(saved, text, &spans[i]));
    json_object_set_new(explanation, "words", words);
    return EMO_OK;
}
