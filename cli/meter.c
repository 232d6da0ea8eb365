#include "meter.h"

#include "terminal.h"

enum { BAR_CELLS = 20 };

/* Seconds. Short jobs show nothing. */
static const double FIRST_DRAW = 0.3, BAR_PERIOD = 0.1, FIRST_LOG = 2, LOG_PERIOD = 10;

/* Where a stage stood when it was first seen: a resumed job starts part of the way through. */
typedef struct stage_start {
    double time, done, latest;
} stage_start;

static double now(void) {
    return (double)g_get_monotonic_time() / G_USEC_PER_SEC;
}

meter meter_new(bool quiet) {
    return (meter){.quiet = quiet,
                   .next_draw = now() + (terminal_width(stderr) ? FIRST_DRAW : FIRST_LOG),
                   .stages = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free)};
}

void meter_hide(meter *display) {
    if (display->bar_shown)
        fputs("\r\033[K", stderr);
    display->bar_shown = false;
}

void meter_clear(meter *display) {
    meter_hide(display);
    g_hash_table_unref(display->stages);
}

static const stage_start *track(meter *display, const char *stage, double done) {
    stage_start *start = g_hash_table_lookup(display->stages, stage);
    if (!start || done < start->latest) {
        start = g_new(stage_start, 1);
        *start = (stage_start){now(), done, done};
        g_hash_table_insert(display->stages, g_strdup(stage), start);
    }
    start->latest = done;
    return start;
}

static void append_time_left(GString *line, const stage_start *start, double total) {
    const double spent = now() - start->time, gained = start->latest - start->done;
    if (gained <= 0 || spent < BAR_PERIOD || start->latest >= total)
        return;
    const long left = (long)MIN(spent * (total - start->latest) / gained + 1, 1e9);
    if (left >= 3600)
        g_string_append_printf(line, ", %ld h %ld min left", left / 3600, left / 60 % 60);
    else if (left >= 60)
        g_string_append_printf(line, ", %ld min %ld s left", left / 60, left % 60);
    else
        g_string_append_printf(line, ", %ld s left", left);
}

static void draw(meter *display, const char *stage, const stage_start *start, double total) {
    const int width = terminal_width(stderr);
    const double share = CLAMP(start->latest / total, 0, 1);
    g_autoptr(GString) line = g_string_new(stage);
    g_string_append(line, width ? " [" : ":");
    for (int cell = 0; width && cell < BAR_CELLS; cell++)
        g_string_append_c(line, cell < (int)(share * BAR_CELLS) ? '#' : '.');
    g_string_append_printf(line, "%s %d%%", width ? "]" : "", (int)(100 * share));
    append_time_left(line, start, total);
    display->next_draw = now() + (width ? BAR_PERIOD : LOG_PERIOD);
    if (!width) {
        print_text(stderr, "%s\n", line->str);
        return;
    }
    /* A line that wraps cannot be redrawn, so a long one loses its start. */
    const size_t excess = line->len >= (size_t)width ? line->len - width + 1 : 0;
    fputc('\r', stderr);
    print_text(stderr, "%s", line->str + excess);
    fputs("\033[K", stderr);
    display->bar_shown = true;
}

void meter_update(meter *display, const char *stage, double done, double total) {
    if (display->quiet)
        return;
    if (total <= 0) {
        meter_hide(display);
        print_text(stderr, "%s\n", stage);
        return;
    }
    const stage_start *start = track(display, stage, done);
    if (now() >= display->next_draw)
        draw(display, stage, start, total);
}
