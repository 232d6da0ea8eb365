#include "terminal.h"

#include <glib.h>
#include <sys/ioctl.h>
#include <unistd.h>

/* C0, C1, and the overrides that make text run the other way. */
static bool is_control(gunichar letter) {
    return (g_unichar_iscntrl(letter) && letter != '\n' && letter != '\t') ||
           (letter >= 0x202A && letter <= 0x202E) || (letter >= 0x2066 && letter <= 0x2069);
}

static void write_inert(FILE *stream, const char *text, gssize size, bool escape) {
    g_autofree char *valid = g_utf8_make_valid(text, size);
    g_autoptr(GString) inert = g_string_new("");
    for (const char *at = valid; *at; at = g_utf8_next_char(at)) {
        const gunichar letter = g_utf8_get_char(at);
        if (!is_control(letter))
            g_string_append_unichar(inert, letter);
        else if (escape)
            g_string_append_printf(inert, "\\u%04x", letter);
    }
    fputs(inert->str, stream);
}

void print_text(FILE *stream, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    write_inert(stream, text, -1, false);
}

bool print_json(const char *json, size_t size) {
    if (isatty(STDOUT_FILENO))
        write_inert(stdout, json, (gssize)size, true);
    else
        fwrite(json, 1, size, stdout);
    return fflush(stdout) == 0 && !ferror(stdout);
}

int terminal_width(FILE *stream) {
    struct winsize size;
    if (ioctl(fileno(stream), TIOCGWINSZ, &size) != 0 || g_strcmp0(g_getenv("TERM"), "dumb") == 0)
        return 0;
    return size.ws_col > 0 ? size.ws_col : 80;
}
