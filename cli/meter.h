/* Progress and notes on standard error: a bar on a terminal, and a line now and then in a log. */
#ifndef EMO_CLI_METER_H
#define EMO_CLI_METER_H

#include <glib.h>
#include <stdbool.h>

typedef struct meter {
    bool quiet;
    bool bar_shown;
    double next_draw; /* seconds */
    GHashTable *stages;
} meter;

meter meter_new(bool quiet);

/* Takes what an emo_progress_fn is given. */
void meter_update(meter *display, const char *stage, double done, double total);

/* Clears the bar, so that something else can be printed. */
void meter_hide(meter *display);

void meter_clear(meter *display);

#endif
