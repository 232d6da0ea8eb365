#include <string.h>

#include "api/options.h"
#include "base/error.h"
#include "corpus/suggest.h"

static emo_status parse_text(const option *row, const char *text, const char **field,
                             emo_error *error) {
    *field = text;
    if (!*text)
        return FAIL(error, EMO_BAD_INPUT, "%s%s is empty", row->positional ? "" : "--",
                    row->positional ? row->value : row->name);
    g_auto(GStrv) parts = g_strsplit(row->value, "|", -1);
    const char *const *choices = (const char *const *)parts;
    /* Capitals, as in NAME|DIR, stand for what the user makes up. */
    if (strpbrk(row->value, G_CSET_A_2_Z) || g_strv_contains(choices, text))
        return EMO_OK;
    g_autofree char *advice = suggest(text, choices, g_strv_length(parts));
    return FAIL(error, EMO_BAD_INPUT, "%s%s cannot be \"%s\"; %s", row->positional ? "the " : "--",
                row->name, text, advice);
}

static emo_status parse_number(const option *row, const char *text, void *field, emo_error *error) {
    char *end;
    const double number = g_ascii_strtod(text, &end);
    const bool whole = row->type == OPTION_WHOLE;
    if (end == text || *end || !(number >= row->least && number <= row->most) ||
        (whole && number != (int)number)) {
        char least[G_ASCII_DTOSTR_BUF_SIZE], most[G_ASCII_DTOSTR_BUF_SIZE];
        return FAIL(error, EMO_BAD_INPUT, "--%s takes a %snumber from %s to %s, not \"%s\"",
                    row->name, whole ? "whole " : "",
                    g_ascii_formatd(least, sizeof least, "%.10g", row->least),
                    g_ascii_formatd(most, sizeof most, "%.10g", row->most), text);
    }
    if (whole)
        *(int *)field = (int)number;
    else
        *(double *)field = number;
    return EMO_OK;
}

emo_status option_parse(const option *row, const char *text, settings *into, emo_error *error) {
    void *field = (char *)into + row->field;
    if (!text)
        return EMO_OK;
    if (row->type == OPTION_TEXT)
        return parse_text(row, text, field, error);
    if (row->type == OPTION_WHOLE || row->type == OPTION_REAL)
        return parse_number(row, text, field, error);
    const bool on = strcmp(text, "true") == 0;
    if (!on && strcmp(text, "false") != 0)
        return FAIL(error, EMO_BAD_INPUT, "--%s is true or false, not \"%s\"", row->name, text);
    if (row->type == OPTION_SWITCH)
        *(bool *)field = on;
    return EMO_OK;
}
