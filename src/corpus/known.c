#include "corpus/known.h"

#include <string.h>

#include "base/memory.h"
#include "corpus/suggest.h"

/* The common export of ISEAR's database marks old line breaks with "á", and writes "word" as
 * \word\" with a stray quote at the end of the text. */
static const text_repair isear_repairs[] = {
    {"á", " "}, {"|", " "}, {"\\\"", "\""}, {"\\", "\""}, {"\"", ""}, {NULL, NULL},
};

static const known_corpus corpora[] = {
    {
        .name = "isear",
        .text = "SIT",
        .label = "Field1",
        .group = "ID",
        .unquoted_with = '|',
        .repairs = isear_repairs,
    },
    {
        .name = "enisear",
        .text = "Sentence",
        .label = "Prior_Emotion",
        .appraisals = "Attention,Certainty,Effort,Pleasant,Responsibility,Control,Circumstance",
        .gold_suffix = "_majority",
        .majority = 2,
    },
};

emo_status known_corpus_find(const char *name, const known_corpus **out, emo_error *error) {
    const char *names[COUNT_OF(corpora)];
    for (size_t i = 0; i < COUNT_OF(corpora); i++) {
        names[i] = corpora[i].name;
        *out = &corpora[i];
        if (g_ascii_strcasecmp(name, names[i]) == 0)
            return EMO_OK;
    }
    g_autofree char *advice = suggest(name, names, COUNT_OF(names));
    return FAIL(error, EMO_BAD_INPUT, "--corpus \"%s\" is unknown; %s", name, advice);
}

const known_corpus *known_corpus_recognise(GPtrArray *names) {
    for (size_t i = 0; i < COUNT_OF(corpora); i++)
        if (corpora[i].repairs &&
            g_ptr_array_find_with_equal_func(names, corpora[i].text, g_str_equal, NULL) &&
            g_ptr_array_find_with_equal_func(names, corpora[i].label, g_str_equal, NULL))
            return &corpora[i];
    return NULL;
}

static void append_spaced(GString *out, char byte) {
    if (byte != ' ' || (out->len > 0 && out->str[out->len - 1] != ' '))
        g_string_append_c(out, byte);
}

void known_corpus_repair(const known_corpus *known, const char *text, GString *out) {
    g_string_truncate(out, 0);
    while (*text) {
        const text_repair *repair = known->repairs;
        while (repair->from &&
               (*text != *repair->from || strncmp(text, repair->from, strlen(repair->from)) != 0))
            repair++;
        if (!repair->from) {
            append_spaced(out, *text++);
            continue;
        }
        for (const char *to = repair->to; *to; to++)
            append_spaced(out, *to);
        text += strlen(repair->from);
    }
    if (out->len > 0 && out->str[out->len - 1] == ' ')
        g_string_truncate(out, out->len - 1);
}
