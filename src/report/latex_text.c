#include <string.h>

#include "report/format.h"
#include "report/latex.h"

#define MACRO "\\unicodetext"

typedef struct spelling {
    gunichar letter;
    const char *tex;
} spelling;

/* All work in the default font encoding and in T1. A row may not start with [ or *, which the \\
 * before it would take, and Babel gives " a meaning. */
// clang-format off
static const spelling SYMBOLS[] = {
    {'\\', "\\textbackslash{}"}, {'{', "\\{"}, {'}', "\\}"}, {'$', "\\$"}, {'&', "\\&"},
    {'#', "\\#"}, {'%', "\\%"}, {'_', "\\_"}, {'^', "\\^{}"}, {'~', "\\~{}"}, {'`', "\\`{}"},
    {'<', "\\textless{}"}, {'>', "\\textgreater{}"}, {'|', "\\textbar{}"}, {'[', "{[}"},
    {']', "{]}"}, {'*', "{*}"}, {'"', "\\texttt{\\char34}"},
    {U'\u00a0', "~"}, {U'ß', "{\\ss}"}, {U'æ', "{\\ae}"}, {U'Æ', "{\\AE}"}, {U'œ', "{\\oe}"},
    {U'Œ', "{\\OE}"}, {U'ø', "{\\o}"}, {U'Ø', "{\\O}"}, {U'ł', "{\\l}"}, {U'Ł', "{\\L}"},
    {U'ı', "{\\i}"}, {U'¿', "\\textquestiondown{}"}, {U'¡', "\\textexclamdown{}"},
    {U'–', "\\textendash{}"}, {U'—', "\\textemdash{}"}, {U'‘', "{`}"}, {U'’', "{'}"},
    {U'“', "{``}"}, {U'”', "{''}"}, {U'…', "\\dots{}"}, {U'−', "$-$"}, {U'×', "$\\times$"},
    {U'→', "$\\rightarrow$"}, {U'†', "$\\dagger$"}, {U'²', "$^2$"},
    {0xfeff, "{}"}, {0xfffd, "?"} /* which LuaTeX refuses */, {0, NULL}};

/* Only where they stand alone, and not within a Greek word. */
static const spelling GREEK[] = {{U'κ', "$\\kappa$"}, {U'λ', "$\\lambda$"}, {0, NULL}};

static const spelling ACCENTS[] = {
    {0x300, "`"}, {0x301, "'"}, {0x302, "^"}, {0x303, "~"}, {0x304, "="}, {0x306, "u"},
    {0x307, "."}, {0x308, "\""}, {0x30a, "r"}, {0x30b, "H"}, {0x30c, "v"}, {0x323, "d"},
    {0x327, "c"}, {0, NULL}};
// clang-format on

static const char *spell(const spelling *list, gunichar letter) {
    while (list->tex && list->letter != letter)
        list++;
    return list->tex;
}

/* Appends nothing, and returns false, if the standard fonts cannot make the letter. */
static bool append_letter(GString *tex, gunichar letter, bool alone) {
    const char *symbol = spell(SYMBOLS, letter);
    gunichar base, mark;
    if (symbol || (alone && (symbol = spell(GREEK, letter))))
        g_string_append(tex, symbol);
    else if (letter < 0x80)
        g_string_append_c(tex, (char)letter);
    else if (g_unichar_decompose(letter, &base, &mark) && base < 0x80 &&
             g_ascii_isalpha((char)base) && spell(ACCENTS, mark))
        g_string_append_printf(tex, "\\%s{%s%c}", spell(ACCENTS, mark),
                               base == 'i' && mark < 0x320 ? "\\" : "", (char)base);
    else
        return false;
    return true;
}

/* A run stays whole, so that scripts whose letters join are shaped. */
static void flush_run(GString *tex, GString *run) {
    if (!run->len)
        return;
    g_string_append_printf(tex, MACRO "{%s}{", run->str);
    for (const char *at = run->str; *at; at = g_utf8_next_char(at))
        g_string_append_printf(tex, "%s%04X", at == run->str ? "U+" : " ", g_utf8_get_char(at));
    g_string_append_c(tex, '}');
    g_string_truncate(run, 0);
}

void latex_text(GString *tex, const char *text) {
    enum { LONGEST_UNBROKEN = 24 };
    g_autofree char *plain = format_plain(text);
    g_autofree char *composed = g_utf8_normalize(plain, -1, G_NORMALIZE_NFC);
    g_autoptr(GString) run = g_string_new(NULL), spelt = g_string_new(NULL);
    gunichar before = ' ';
    int unbroken = 0;
    for (const char *at = composed; *at; at = g_utf8_next_char(at)) {
        const gunichar letter = g_utf8_get_char(at), after = g_utf8_get_char(g_utf8_next_char(at));
        g_string_truncate(spelt, 0);
        if (!append_letter(spelt, letter,
                           !g_unichar_isalpha(before) && !g_unichar_isalpha(after))) {
            g_string_append_unichar(run, letter);
        } else {
            flush_run(tex, run);
            unbroken = letter == ' ' ? 0 : unbroken + 1;
            if (unbroken % LONGEST_UNBROKEN == 0 && unbroken)
                g_string_append(tex, "\\allowbreak{}");
            else if (letter == before && letter < 0x80 && strchr("-',", (int)letter))
                g_string_append(tex, "{}"); /* two of these would become a dash or a quote */
            g_string_append(tex, spelt->str);
        }
        before = letter;
    }
    flush_run(tex, run);
}

bool latex_define_macros(GString *tex) {
    const bool used = strstr(tex->str, MACRO) != NULL;
    if (used)
        g_string_prepend(tex, "% Text that pdfLaTeX's standard fonts lack shows there as code "
                              "points.\n\\providecommand{" MACRO
                              "}[2]{\\ifdefined\\Umathcode#1\\else{\\scriptsize[#2]}\\fi}%\n");
    return used;
}
