/* What needs a running process: the bar on a terminal, and Ctrl-C. */
#include <poll.h>
#include <pty.h>
#include <signal.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "command.h"

typedef struct running {
    pid_t process;
    int rows;   /* its standard input */
    int screen; /* its standard error */
    GString *shown;
} running;

static running start_inspect(bool on_terminal) {
    int rows[2], screen[2];
    assert_int_equal(pipe(rows), 0);
    assert_int_equal(on_terminal ? openpty(&screen[0], &screen[1], NULL, NULL, NULL) : pipe(screen),
                     0);
    const pid_t process = fork();
    if (process == 0) {
        signal(SIGINT, SIG_DFL);
        setenv("TERM", "xterm", 1);
        dup2(rows[0], STDIN_FILENO);
        dup2(screen[1], STDERR_FILENO);
        close(rows[1]);
        execl(BUILD_DIR "/emotopic", "emotopic", "inspect", "-", NULL);
        _exit(127);
    }
    close(rows[0]);
    close(screen[1]);
    assert_true(write(rows[1], "text,label\n", 11) > 0);
    return (running){process, rows[1], screen[0], g_string_new("")};
}

/* Keeps it reading rows until its standard error shows `awaited`. */
static void feed_until(running *child, const char *awaited) {
    g_autoptr(GString) rows = g_string_new("");
    for (int i = 0; i < 1000; i++)
        g_string_append(rows, "a,b\n");
    for (int round = 0; round < 20000 && !strstr(child->shown->str, awaited); round++) {
        char block[256];
        const bool taken = write(child->rows, rows->str, rows->len) > 0;
        if (poll(&(struct pollfd){child->screen, POLLIN, 0}, 1, taken ? 1 : 100) <= 0)
            continue;
        const ssize_t size = read(child->screen, block, sizeof block);
        if (size <= 0)
            break;
        g_string_append_len(child->shown, block, size);
    }
    assert_contains(child->shown->str, awaited);
}

static void interrupt(running *child) {
    kill(child->process, SIGINT);
    feed_until(child, "interrupted");
    int outcome;
    waitpid(child->process, &outcome, 0);
    assert_true(WIFSIGNALED(outcome) && WTERMSIG(outcome) == SIGINT);
    close(child->rows);
    close(child->screen);
}

static void a_terminal_gets_a_bar_that_ctrl_c_clears(void **state) {
    (void)state;
    running child = start_inspect(true);
    feed_until(&child, "\rReading [");
    interrupt(&child);
    assert_contains(child.shown->str, "\r\033[Kemotopic: interrupted");
    g_string_free(child.shown, TRUE);
}

static void a_log_gets_plain_lines(void **state) {
    (void)state;
    running child = start_inspect(false);
    feed_until(&child, "Using");
    interrupt(&child);
    assert_null(strpbrk(child.shown->str, "\r\033"));
    g_string_free(child.shown, TRUE);
}

int main(void) {
    signal(SIGPIPE, SIG_IGN);
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_terminal_gets_a_bar_that_ctrl_c_clears),
        cmocka_unit_test(a_log_gets_plain_lines),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
