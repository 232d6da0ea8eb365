#include "command.h"

#include <string.h>
#include <sys/wait.h>

void printed_clear(printed *text) {
    g_free(text->out);
    g_free(text->err);
}

printed shell(int status, const char *script) {
    g_autofree char *path = g_strconcat(BUILD_DIR ":", g_getenv("PATH"), NULL);
    g_auto(GStrv) environment = g_environ_setenv(g_get_environ(), "PATH", path, TRUE);
    environment = g_environ_setenv(
        environment, "LSAN_OPTIONS",
        "print_suppressions=0:suppressions='" SOURCE_DIR "/tests/cli/leaks.supp'", FALSE);
    char *words[] = {"/bin/sh", "-c", (char *)script, NULL};
    printed text = {0};
    int outcome;
    assert_true(g_spawn_sync(NULL, words, environment, G_SPAWN_DEFAULT, NULL, NULL, &text.out,
                             &text.err, &outcome, NULL));
    const int actual = WIFEXITED(outcome) ? WEXITSTATUS(outcome) : 128 + WTERMSIG(outcome);
    if (actual != status)
        fail_msg("`%s` ended with %d, not %d:\n%s", script, actual, status, text.err);
    return text;
}

json_t *shell_json(const char *script) {
    g_auto(printed) text = shell(0, script);
    json_t *value = json_loads(text.out, 0, NULL);
    if (!value)
        fail_msg("`%s` printed no JSON:\n%s", script, text.out);
    return value;
}

void check_contains(const char *text, const char *part, const char *file, int line) {
    if (strstr(text, part))
        return;
    print_error("\"%s\" is not in:\n%s\n", part, text);
    _fail(file, line);
}

void assert_prints(const char *script, const char *expected) {
    g_auto(printed) text = shell(0, script);
    assert_string_equal(text.out, expected);
}
