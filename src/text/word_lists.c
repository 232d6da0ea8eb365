/* The two built-in word lists, both English and model-written, and the files that replace them. */
#include "text/words.h"

#include <string.h>

/* Function words, and the verbs and adverbs that any story uses whatever it is about. */
static const char STOP_WORDS[] =
    "a an the this that these those some any no none each every either neither both all few many "
    "much more most less least other others another such same own several enough lot lots "
    "i me my mine myself we us our ours ourselves you your yours yourself yourselves he him his "
    "himself she her hers herself it its itself they them their theirs themselves one ones oneself "
    "who whom whose which what whatever whoever when whenever where wherever why how "
    "someone somebody something somewhere anyone anybody anything anywhere everyone everybody "
    "everything everywhere nobody nothing nowhere thing things "
    "am is are was were be been being have has had having do does did done doing "
    "can cannot could may might must shall should will would ought "
    "i'm i've i'd i'll you're you've you'd you'll he'd he'll she'd she'll it'd it'll we're we've "
    "we'd we'll they're they've they'd they'll isn't aren't wasn't weren't hasn't haven't hadn't "
    "don't doesn't didn't can't couldn't won't wouldn't shouldn't mustn't ain't could've would've "
    "should've im ive dont doesnt didnt isnt wasnt cant couldnt wouldnt thats youre "
    "about above across after against along among around as at before behind below beside between "
    "beyond by despite down during except for from in inside into near of off on onto out outside "
    "over per since than through throughout till to toward towards under until up upon via with "
    "within without "
    "and or but nor so yet if because although though while whilst whereas whether unless "
    "not yes very too also just only even still already again ever never always often sometimes "
    "usually once then now here there thus therefore however else quite rather really almost "
    "actually maybe perhaps away back ago well etc oh ok okay "
    "get gets got gotten getting go goes went gone going come comes came make makes made making "
    "say says said let like take took taken put "
    "feel feels felt feeling";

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

static emo_status add_file(word_set *set, const char *path, emo_error *error) {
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

static emo_status load(const char *path, const char *built_in, word_set **words, emo_error *error) {
    AUTO(word_set) set = word_set_new();
    if (path)
        TRY(add_file(set, path, error));
    else
        word_set_add(set, built_in);
    *words = TAKE(set);
    return EMO_OK;
}

emo_status stop_words_load(const char *path, word_set **words, emo_error *error) {
    return load(path, STOP_WORDS, words, error);
}

emo_status emotion_words_load(const char *path, word_set **words, emo_error *error) {
    return load(path, EMOTION_WORDS, words, error);
}
