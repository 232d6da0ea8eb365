/* The emotopic command: a job from the command line, its progress, and its result. */
#include <emotopic.h>
#include <errno.h>
#include <signal.h>
#include <string.h>
#include <unistd.h>

#include "arguments.h"
#include "help.h"
#include "meter.h"
#include "terminal.h"

enum { EXIT_DONE = 0, EXIT_FAILED = 1, EXIT_BAD_INPUT = 2, EXIT_GATE_TRIPPED = 3 };

G_DEFINE_AUTOPTR_CLEANUP_FUNC(emo_job, emo_job_free)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(emo_result, emo_result_free)

typedef struct console {
    meter display;
    int write_error; /* the errno of a failed write to standard output */
} console;

static volatile sig_atomic_t stop_signal;

static void on_signal(int number) {
    stop_signal = number;
}

/* The first signal asks the job to stop; the handler is then gone, so a second one kills. Reads are
 * not restarted, or a job that waits on a pipe would never be asked. A signal that the parent
 * ignores, as a shell does for a background job, stays ignored. */
static void catch_signal(int number) {
    struct sigaction action = {.sa_handler = on_signal, .sa_flags = SA_RESETHAND}, inherited;
    if (sigaction(number, NULL, &inherited) == 0 && inherited.sa_handler != SIG_IGN)
        sigaction(number, &action, NULL);
}

static bool on_progress(void *user, const char *stage, double done, double total) {
    meter_update(&((console *)user)->display, stage, done, total);
    return !stop_signal;
}

static bool on_records(void *user, const char *lines, size_t size) {
    console *screen = user;
    if (isatty(STDOUT_FILENO))
        meter_hide(&screen->display);
    if (!print_json(lines, size))
        screen->write_error = errno;
    return !screen->write_error && !stop_signal;
}

static int fail(const emo_error *error) {
    print_text(stderr, "emotopic: %s\n", error->message);
    return error->status == EMO_BAD_INPUT ? EXIT_BAD_INPUT : EXIT_FAILED;
}

/* A reader such as `head` leaves on purpose, so that gets no message. */
static int fail_to_write(int cause) {
    if (cause != EPIPE)
        print_text(stderr, "emotopic: cannot write to standard output: %s\n", g_strerror(cause));
    return EXIT_FAILED;
}

static int finish_output(void) {
    return fflush(stdout) == 0 && !ferror(stdout) ? EXIT_DONE : fail_to_write(errno);
}

static bool is_on(const emo_job *job, const char *name) {
    return g_strcmp0(emo_job_get(job, name), "true") == 0;
}

/* Standard output holds one thing only: the records, the JSON or the summary. */
static int print_result(const emo_command *command, const emo_job *job, const emo_result *result) {
    if (command->streams) {
        if (!is_on(job, "quiet"))
            print_text(stderr, "%s", emo_result_summary(result));
    } else if (is_on(job, "json")) {
        print_json(emo_result_json(result), strlen(emo_result_json(result)));
        putchar('\n');
    } else {
        print_text(stdout, "%s", emo_result_summary(result));
    }
    if (finish_output() != EXIT_DONE)
        return EXIT_FAILED;
    if (!emo_result_tripped(result))
        return EXIT_DONE;
    fputs("emotopic: the gate tripped\n", stderr);
    return EXIT_GATE_TRIPPED;
}

static int run(const emo_command *command, emo_job *job) {
    console screen = {.display = meter_new(is_on(job, "quiet"))};
    emo_job_on_progress(job, on_progress, &screen);
    emo_job_on_records(job, on_records, &screen);
    if (is_on(job, "explain") && !is_on(job, "json") && isatty(STDOUT_FILENO))
        emo_job_set(job, "bars", "true", &(emo_error){0});
    catch_signal(SIGINT);
    catch_signal(SIGTERM);
    g_autoptr(emo_result) result = NULL;
    emo_error error = {0};
    const emo_status status = emo_job_run(job, &result, &error);
    meter_clear(&screen.display);
    if (status == EMO_OK)
        return print_result(command, job, result);
    if (stop_signal) {
        fputs("emotopic: interrupted\n", stderr);
        raise(stop_signal); /* so that a shell's loop stops too */
    }
    return screen.write_error ? fail_to_write(screen.write_error) : fail(&error);
}

static int start(const char *name, char **words) {
    g_autoptr(emo_job) job = NULL;
    emo_error error = {0};
    if (emo_job_new(name, &job, &error) != EMO_OK || arguments_parse(job, words, &error) != EMO_OK)
        return fail(&error);
    emo_command command = {0};
    size_t index = 0;
    while (emo_command_at(index, &command) && strcmp(command.name, name) != 0)
        index++;
    if (!is_on(job, "help"))
        return run(&command, job);
    help_command(&command, job);
    return finish_output();
}

/* The library checks its large arrays, but GLib would abort over a small one. Files appear whole or
 * not at all, so leaving at once harms none. */
static void on_glib_error(const char *domain, GLogLevelFlags level, const char *text, void *user) {
    if (strstr(text, "failed to allocate")) {
        fputs("emotopic: not enough memory\n", stderr);
        _exit(EXIT_FAILED);
    }
    g_log_default_handler(domain, level, text, user);
}

int main(int count, char **words) {
    /* A write then fails, and is reported like any other. */
    signal(SIGPIPE, SIG_IGN);
    signal(SIGXFSZ, SIG_IGN);
    g_log_set_handler("GLib", G_LOG_LEVEL_ERROR | G_LOG_FLAG_FATAL, on_glib_error, NULL);
    if (count < 2) {
        help_overview(stderr);
        return EXIT_BAD_INPUT;
    }
    const char *first = words[1];
    const bool asks_help = g_strv_contains((const char *[]){"help", "--help", "-h", NULL}, first);
    if (asks_help && count > 2)
        return start(words[2], (char *[]){"--help", NULL});
    if (asks_help)
        help_overview(stdout);
    else if (strcmp(first, "--version") == 0)
        printf("emotopic %s\n", emo_version());
    else
        return start(first, words + 2);
    return finish_output();
}
