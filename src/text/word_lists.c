/* The built-in emotion words, English and model-written, and the files that replace word lists. */
#include "text/words.h"

#include <string.h>

/* Words whose main sense is a feeling, grouped by family. Words that mostly mean something else
 * ("blue", "content", "down", "moved") are left out, since a hit casts doubt on a topic. */
static const char EMOTION_WORDS[] =
    /* anger */
    "anger angers angered angering angry angrier angriest angrily annoy annoys annoyed annoying "
    "annoyance enrage enraged rage raged raging fury furious furiously infuriate infuriates "
    "infuriated infuriating irritate irritates irritated irritating irritation irritable mad livid "
    "irate outrage outraged indignant indignation resent resents resented resentful resentment "
    "frustrate frustrates frustrated frustrating frustration exasperated exasperation pissed "
    "hate hates hated hating hatred hateful wrath "
    /* fear */
    "fear fears feared fearing fearful afraid scare scares scared scaring scary scarier scariest "
    "fright frighten frightens frightened frightening terrify terrifies terrified terrifying "
    "terror panic panics panicked panicking dread dreads dreaded dreading horror horrified "
    "horrifying anxious anxiously anxiety nervous nervously nervousness worry worries worried "
    "worrying apprehensive apprehension uneasy unease petrified alarmed "
    /* joy */
    "joy joys joyful joyfully joyous overjoyed happy happier happiest happily happiness glad "
    "gladly gladness delight delights delighted delightful pleased pleasure cheerful elated "
    "elation ecstatic euphoric euphoria thrilled excite excites excited exciting excitement enjoy "
    "enjoys enjoyed enjoying enjoyment bliss blissful rejoice rejoiced contented contentment "
    "satisfied satisfaction amused amusement "
    /* sadness */
    "sad sadder saddest sadly sadness sadden saddens saddened saddening unhappy unhappiness sorrow "
    "sorrows sorrowful grief grieve grieves grieved grieving miserable misery depressed depressing "
    "despair desperate heartbroken heartbreaking devastated gloomy melancholy upset upsets "
    "upsetting distress distressed disappoint disappoints disappointed disappointing "
    "disappointment lonely loneliness hopeless hopelessness "
    /* disgust */
    "disgust disgusts disgusted disgusting revolted revolting revulsion repulsed repulsive "
    "repulsion repelled sickened sickening loathe loathes loathed loathing detest detested despise "
    "despised contempt appalled appalling grossed "
    /* shame and guilt */
    "shame shamed shameful ashamed embarrass embarrasses embarrassed embarrassing embarrassment "
    "humiliate humiliated humiliating humiliation mortified guilt guilty guiltily remorse "
    "remorseful regret regrets regretted regretting regretful sorry "
    /* surprise */
    "surprise surprises surprised surprising astonish astonished astonishing astonishment amaze "
    "amazed amazement astounded shocked shocking startled stunned awe "
    /* others */
    "love loves loved loving adore adores adored affection pride proud prouder proudest proudly "
    "relief relieved bored boring boredom trust trusts trusted trusting distrust hopeful "
    "optimistic optimism grateful gratitude thankful admire admires admired admiration envy "
    "envied envious jealous jealousy pity compassion confused confusion curious curiosity "
    "emotion emotions emotional";

emo_status word_set_add_file(word_set *set, const char *path, emo_error *error) {
    g_autofree char *contents = NULL;
    g_autoptr(GError) failure = NULL;
    gsize length = 0;
    if (!g_file_get_contents(path, &contents, &length, &failure))
        return FAIL(error, EMO_BAD_INPUT, "cannot read the word list: %s", failure->message);

    char *line = contents + (g_str_has_prefix(contents, "\uFEFF") ? strlen("\uFEFF") : 0);
    for (size_t number = 1; line < contents + length; number++) {
        char *end = memchr(line, '\n', (size_t)(contents + length - line));
        end = end ? end : contents + length;
        if (!g_utf8_validate(line, end - line, NULL))
            return FAIL(error, EMO_BAD_INPUT, "%s, line %zu: not UTF-8; save the list as UTF-8",
                        path, number);
        *end = '\0';
        if (*line != '#')
            word_set_add(set, line);
        line = end + 1;
    }
    return EMO_OK;
}

emo_status emotion_words_load(const char *path, word_set **words, emo_error *error) {
    AUTO(word_set) set = word_set_new();
    if (path)
        TRY(word_set_add_file(set, path, error));
    else
        word_set_add(set, EMOTION_WORDS);
    *words = TAKE(set);
    return EMO_OK;
}
