#include "corpus/cell.h"

#include <float.h>
#include <glib.h>
#include <math.h>
#include <string.h>

static bool is_space(const char *at) {
    return (*at & 0x80) ? g_unichar_isspace(g_utf8_get_char(at)) : g_ascii_isspace(*at);
}

void cell_trim(const char **bytes, size_t *size) {
    const char *start = *bytes, *end = start + *size;
    while (start < end && is_space(start))
        start = g_utf8_next_char(start);
    while (end > start) {
        const char *last = (end[-1] & 0x80) ? g_utf8_prev_char(end) : end - 1;
        if (!is_space(last))
            break;
        end = last;
    }
    *bytes = start;
    *size = end - start;
}

bool cell_number(const char *cell, double *number) {
    static const char minus_sign[] = "\xE2\x88\x92";
    const bool negated = g_str_has_prefix(cell, minus_sign);
    cell += negated ? strlen(minus_sign) : 0;
    char digits[64];
    const size_t size = strspn(cell, "0123456789+-.,eE");
    if (size == 0 || cell[size] || size >= sizeof digits)
        return false;
    memcpy(digits, cell, size + 1);
    char *end;
    *number = g_ascii_strtod(g_strdelimit(digits, ",", '.'), &end) * (negated ? -1 : 1);
    return !*end && fabs(*number) <= FLT_MAX;
}

bool cell_is_plain_number(const char *cell) {
    enum { EXACT_DIGITS = 15 };
    static const char DIGITS[] = "0123456789";
    const char *start = cell + (*cell == '-'), *end = start + strspn(start, DIGITS);
    if (end == start || (*start == '0' && end > start + 1) || strcmp(cell, "-0") == 0)
        return false;
    const bool fraction = *end == '.';
    end += fraction ? 1 + strspn(end + 1, DIGITS) : 0;
    const char *first = start + strspn(start, "0.");
    if ((fraction && strchr("0.", end[-1])) || end - first > EXACT_DIGITS + fraction)
        return false;
    if (*end == 'E' && end[1] == '-' && g_ascii_isdigit(end[2]))
        end += g_ascii_isdigit(end[3]) ? 4 : 3;
    return !*end;
}

bool cell_among(const char *cell, const char *const *words) {
    while (*words && g_ascii_strcasecmp(cell, *words) != 0)
        words++;
    return *words != NULL;
}

int cell_truth(const char *cell) {
    static const char *const yes[] = {"true", "yes", "y", "x", NULL};
    static const char *const no[] = {"false", "no", "n", NULL};
    double number;
    if (cell_number(cell, &number))
        return number == 0 || number == 1 ? (int)number : -1;
    if (cell_among(cell, yes))
        return 1;
    return cell_among(cell, no) ? 0 : -1;
}

bool cell_is_missing(const char *cell) {
    static const char *const marks[] = {"na", "n/a", "<na>", "nan", "null", NULL};
    static const char *const formula_errors[] = {"#n/a",  "#div/0!", "#name?", "#num!",
                                                 "#ref!", "#value!", NULL};
    return !cell || cell_among(cell, *cell == '#' ? formula_errors : marks);
}

bool cell_is_prose(const char *cell) {
    enum { WORDS = 3, UNSPACED_CHARACTERS = 6 };
    int words = 0, unspaced = 0;
    bool word_counted = false, flowing = false;
    if (cell[0] == '[' && cell[1] && strchr("\"'", cell[1]))
        return false; /* a list of labels */
    for (const char *at = cell; *at; at = g_utf8_next_char(at)) {
        const gunichar letter = g_utf8_get_char(at);
        const bool is_letter = g_unichar_isalpha(letter);
        words += is_letter && !word_counted;
        word_counted = letter != ' ' && (word_counted || is_letter);
        /* "joy, fear, anger" is a list: no word follows another directly. */
        flowing |= letter == ' ' && at > cell && !strchr(",;|", at[-1]) && !strchr(",;|", at[1]);
        unspaced += is_letter && (g_unichar_iswide(letter) ||
                                  g_unichar_break_type(letter) == G_UNICODE_BREAK_COMPLEX_CONTEXT);
        if ((flowing && words >= WORDS) || unspaced >= UNSPACED_CHARACTERS)
            return true;
    }
    return false;
}

/* pandas writes whole numbers as "3.0" once their column has a gap. */
static size_t without_zero_fraction(const char *cell, size_t size) {
    const size_t whole = (*cell == '-') + strspn(cell + (*cell == '-'), "0123456789");
    if (whole == 0 || whole + 1 >= size || cell[whole] != '.')
        return size;
    return whole + 1 + strspn(cell + whole + 1, "0") >= size ? whole : size;
}

char *cell_key(const char *cell) {
    size_t size = strlen(cell);
    cell_trim(&cell, &size);
    size = without_zero_fraction(cell, size);
    if (size > 1 && strchr(".,;|", cell[size - 1]) && !strchr(".,;|", cell[size - 2]))
        size--;
    if (g_str_is_ascii(cell) || !g_utf8_validate_len(cell, size, NULL))
        return g_ascii_strdown(cell, (gssize)size);
    g_autofree char *lower = g_utf8_strdown(cell, (gssize)size);
    return g_utf8_normalize(lower, -1, G_NORMALIZE_NFKC);
}
