#include "topics/stop_words.h"

#include <math.h>

/* In running text a language's own list covers a third to two thirds of the words, and another's
 * up to a sixth. */
static const double LISTED_SHARE = 0.2;

enum { FEWEST_WORDS = 5, COMMON_WORDS = 200, FEWEST_USES = 20 };

/* Of company_distance. Few words of running text pass it, and all those of lists of keywords do. */
static const double USUAL_COMPANY = 0.6;

typedef struct votes {
    double texts[LANGUAGE_COUNT], hits[LANGUAGE_COUNT];
    double all_texts, all_words; /* of the texts that are long enough to vote */
} votes;

/* A text votes for the language whose list has most of its words, if that is enough of them. */
static void vote(const word_bags *bags, size_t text, const uint32_t *lists, votes *sums) {
    const word_counts *matrix = bags->matrix;
    double hits[LANGUAGE_COUNT] = {0}, words = 0;
    for (size_t at = matrix->starts[text]; at < matrix->starts[text + 1]; at++) {
        words += matrix->counts[at];
        for (uint32_t left = lists[matrix->ids[at]]; left; left &= left - 1)
            hits[__builtin_ctz(left)] += matrix->counts[at];
    }
    if (words < FEWEST_WORDS)
        return;
    int best = ENGLISH;
    for (int other = 0; other < LANGUAGE_COUNT; other++)
        best = hits[other] > hits[best] ? other : best;
    sums->all_texts++;
    sums->all_words += words;
    if (hits[best] >= LISTED_SHARE * words) {
        sums->texts[best]++;
        sums->hits[best] += hits[best];
    }
}

emo_status languages_detect(const word_bags *bags, corpus_languages *out, emo_error *error) {
    AUTO_FREE uint32_t *lists = NULL; /* for each word, a bit for each language that lists it */
    g_autoptr(GString) word = g_string_new(NULL);
    TRY_ALLOC(lists, bags->matrix->words, error);
    for (int each = 0; each < LANGUAGE_COUNT; each++)
        for (word_scan scan = {.text = LANGUAGES[each].stop_words}; word_next(&scan, word);) {
            const int32_t id = word_bags_find(bags, word->str);
            if (id >= 0)
                lists[id] |= 1U << each;
        }
    votes sums = {0};
    for (size_t text = 0; text < bags->matrix->texts; text++)
        vote(bags, text, lists, &sums);

    *out = (corpus_languages){0};
    double covered = 0;
    for (int each = 0; each < LANGUAGE_COUNT; each++) {
        out->used[each] = sums.texts[each] > 0 && 10 * sums.texts[each] >= sums.all_texts;
        covered += out->used[each] ? sums.hits[each] : 0;
    }
    out->unlisted = covered < LISTED_SHARE * sums.all_words;
    out->mainly_english = 2 * sums.texts[ENGLISH] >= sums.all_texts;
    return EMO_OK;
}

static int by_falling_use(const void *first, const void *second, void *words) {
    const int32_t a = *(const int32_t *)first, b = *(const int32_t *)second;
    const size_t a_texts = ((const bag_word *)words)[a].texts;
    const size_t b_texts = ((const bag_word *)words)[b].texts;
    return a_texts != b_texts ? (a_texts < b_texts) - (a_texts > b_texts) : a - b;
}

/* together[a * COMMON_WORDS + b] receives the texts that have both of two common words. */
static emo_status count_company(const word_counts *matrix, const int32_t *common, size_t count,
                                uint32_t *together, emo_error *error) {
    AUTO_FREE uint8_t *ranks = NULL; /* from 1 */
    TRY_ALLOC(ranks, matrix->words, error);
    for (size_t rank = 0; rank < count; rank++)
        ranks[common[rank]] = (uint8_t)(rank + 1);
    for (size_t text = 0; text < matrix->texts; text++) {
        size_t present[COMMON_WORDS], found = 0;
        for (size_t at = matrix->starts[text]; at < matrix->starts[text + 1]; at++)
            if (ranks[matrix->ids[at]])
                present[found++] = ranks[matrix->ids[at]] - 1U;
        for (size_t a = 0; a < found; a++)
            for (size_t b = 0; b < found; b++)
                together[present[a] * COMMON_WORDS + present[b]]++;
    }
    return EMO_OK;
}

/* How far the words that stand with `word` are from the corpus's usual mix: the mean square
 * contingency, less what chance adds to it. */
static double company_distance(const uint32_t *together, size_t count, size_t word) {
    const uint32_t *own = together + word * COMMON_WORDS;
    double beside = 0, anywhere = 0, chi_square = 0;
    for (size_t other = 0; other < count; other++)
        if (other != word) {
            beside += own[other];
            anywhere += together[other * COMMON_WORDS + other];
        }
    if (beside == 0)
        return INFINITY;
    for (size_t other = 0; other < count; other++) {
        const double expected = beside * together[other * COMMON_WORDS + other] / anywhere;
        chi_square += other == word ? 0 : pow(own[other] - expected, 2) / expected - 1;
    }
    return chi_square / beside;
}

/* The share of texts from which a word is taken for a function word: lower for short words (Zipf's
 * law of abbreviation). A character of Chinese, Japanese or Korean is as long as three letters. */
static double function_share(const char *word) {
    int letters = 0;
    for (; *word; word = g_utf8_next_char(word))
        letters += g_unichar_iswide(g_utf8_get_char(word)) ? 3 : 1;
    return letters <= 3 ? 0.02 : letters == 4 ? 0.04 : 0.07;
}

/* In any language, a function word is frequent, short, and at home among all other words. */
static emo_status add_function_words(const word_bags *bags, word_set *stop_words,
                                     emo_error *error) {
    const word_counts *matrix = bags->matrix;
    const size_t count = MIN(matrix->words, COMMON_WORDS);
    AUTO_FREE int32_t *common = NULL;
    AUTO_FREE uint32_t *together = NULL;
    TRY_ALLOC(common, matrix->words, error);
    TRY_ALLOC(together, (size_t)COMMON_WORDS * COMMON_WORDS, error);
    for (size_t id = 0; id < matrix->words; id++)
        common[id] = (int32_t)id;
    qsort_r(common, matrix->words, sizeof *common, by_falling_use, bags->words);
    TRY(count_company(matrix, common, count, together, error));
    for (size_t rank = 0; rank < count; rank++) {
        const bag_word *word = &bags->words[common[rank]];
        const double fewest = function_share(word->spelling) * (double)matrix->texts;
        if ((double)word->texts >= fmax(fewest, FEWEST_USES) &&
            company_distance(together, count, rank) < USUAL_COMPANY)
            word_set_add(stop_words, word->spelling);
    }
    return EMO_OK;
}

emo_status stop_words_add(const word_bags *bags, const corpus_languages *languages,
                          word_set *stop_words, emo_error *error) {
    for (int each = 0; each < LANGUAGE_COUNT; each++)
        if (languages->used[each] ||
            (each == ENGLISH && (languages->mainly_english || languages->unlisted)))
            word_set_add(stop_words, LANGUAGES[each].stop_words);
    return languages->unlisted ? add_function_words(bags, stop_words, error) : EMO_OK;
}
