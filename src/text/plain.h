/* The user's text, made safe to show. */
#ifndef EMO_TEXT_PLAIN_H
#define EMO_TEXT_PLAIN_H

/* Valid UTF-8 in which each control code, line break or change of direction has become a space.
 * Release it with g_free(). */
char *format_plain(const char *text);

#endif
