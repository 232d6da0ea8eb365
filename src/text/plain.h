/* The user's text, made safe to show. */
#ifndef EMO_TEXT_PLAIN_H
#define EMO_TEXT_PLAIN_H

#include <stddef.h>

/* Valid UTF-8 in which each control code, line break or change of direction has become a space.
 * Release it with g_free(). */
char *format_plain(const char *text);

/* The first `characters` of valid UTF-8, and then `mark` if there were more. For g_free(). */
char *text_cut(const char *text, size_t characters, const char *mark);

#endif
