/* Advice for a name that was mistyped. Release each `char *` with g_free. */
#ifndef EMO_CORPUS_SUGGEST_H
#define EMO_CORPUS_SUGGEST_H

#include <stddef.h>

/* The one of `names` that `typed` was probably meant to be, or NULL. */
const char *suggest_nearest(const char *typed, const char *const *names, size_t count);

/* "a, b, c", cut short when there are many. */
char *suggest_list(const char *const *names, size_t count);

/* `did you mean "b"? The choices are a, b, c`, or only the choices. */
char *suggest(const char *typed, const char *const *names, size_t count);

#endif
