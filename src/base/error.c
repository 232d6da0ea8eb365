#include "base/error.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

/* A message that was cut to fit must not end inside a UTF-8 sequence. */
static void drop_cut_character(emo_error *error) {
    size_t length = strlen(error->message);
    if (length + 1 < sizeof error->message)
        return;
    while (length > 0 && (error->message[length - 1] & 0xC0) == 0x80)
        length--;
    if (length > 0 && (error->message[length - 1] & 0x80))
        length--;
    error->message[length] = '\0';
}

void error_set(emo_error *error, emo_status status, const char *format, ...) {
    if (!error)
        return;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(error->message, sizeof error->message, format, arguments);
    va_end(arguments);
    error->status = status;
    drop_cut_character(error);
}

void error_prefix(emo_error *error, const char *format, ...) {
    if (!error)
        return;
    const emo_error inner = *error;
    char context[sizeof error->message];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(context, sizeof context, format, arguments);
    va_end(arguments);
    error_set(error, inner.status, "%s: %s", context, inner.message);
}
