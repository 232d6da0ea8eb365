/* Running the command as a user does, in a shell, inside support/workspace.h's folder. */
#ifndef EMO_TESTS_CLI_COMMAND_H
#define EMO_TESTS_CLI_COMMAND_H

#include <glib.h>
#include <jansson.h>

#include "support/result.h"
#include "support/workspace.h"

/* A test may want only the status checked, and leave this unread. */
typedef struct G_GNUC_UNUSED printed {
    char *out, *err;
} printed;

void printed_clear(printed *text);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(printed, printed_clear)

/* Runs `script` with the emotopic of this build, and checks that it ends with `status`. */
printed shell(int status, const char *script);

/* The same for a script that succeeds and prints one JSON value. */
json_t *shell_json(const char *script);

void assert_prints(const char *script, const char *expected);

#define assert_contains(text, part) check_contains((text), (part), __FILE__, __LINE__)
void check_contains(const char *text, const char *part, const char *file, int line);

#endif
