#include "corpus/suggest.h"

#include <glib.h>
#include <string.h>

enum { MAX_NAME = 63, LIST_BYTES = 400 };

/* Insertions, deletions, changes and swaps of neighbours (optimal string alignment). */
static size_t edit_distance(const char *a, size_t a_size, const char *b, size_t b_size) {
    unsigned char cost[MAX_NAME + 1][MAX_NAME + 1];
    for (size_t i = 0; i <= a_size; i++) {
        for (size_t j = 0; j <= b_size; j++) {
            size_t best = i + j;
            if (i > 0 && j > 0) {
                best = cost[i - 1][j - 1] + (g_ascii_strncasecmp(a + i - 1, b + j - 1, 1) != 0);
                best = MIN(best, MIN(cost[i - 1][j], cost[i][j - 1]) + 1U);
            }
            if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1])
                best = MIN(best, cost[i - 2][j - 2] + 1U);
            cost[i][j] = best;
        }
    }
    return cost[a_size][b_size];
}

const char *suggest_nearest(const char *typed, const char *const *names, size_t count) {
    const size_t size = strnlen(typed, MAX_NAME);
    const size_t tolerated = 1 + size / 5;
    const char *nearest = NULL;
    size_t least = tolerated + 1;
    for (size_t i = 0; i < count; i++) {
        size_t distance = edit_distance(typed, size, names[i], strnlen(names[i], MAX_NAME));
        if (size >= 3 && g_ascii_strncasecmp(typed, names[i], size) == 0)
            distance = MIN(distance, tolerated);
        if (distance < least && distance < size) {
            least = distance;
            nearest = names[i];
        }
    }
    return nearest;
}

char *suggest_list(const char *const *names, size_t count) {
    GString *list = g_string_new("");
    size_t shown = 0;
    for (; shown < count && list->len < LIST_BYTES; shown++) {
        g_autofree char *name = g_strndup(names[shown], MAX_NAME);
        g_autofree char *whole = g_utf8_make_valid(name, -1);
        g_string_append_printf(list, "%s%s", shown ? ", " : "", whole);
    }
    if (shown < count)
        g_string_append_printf(list, " and %zu more", count - shown);
    return g_string_free(list, FALSE);
}

char *suggest(const char *typed, const char *const *names, size_t count) {
    const char *nearest = suggest_nearest(typed, names, count);
    g_autofree char *list = suggest_list(names, count);
    return nearest ? g_strdup_printf("did you mean \"%s\"? The choices are %s", nearest, list)
                   : g_strdup_printf("the choices are %s", list);
}
