#include "report/figures/canvas.h"

void axis_include(axis *span, double value) {
    span->low = fmin(span->low, value);
    span->high = fmax(span->high, value);
}

void axis_include_estimate(axis *span, const json_t *estimate) {
    axis_include(span, number_at(estimate, "low"));
    axis_include(span, number_at(estimate, "value"));
    axis_include(span, number_at(estimate, "high"));
}

void axis_fit(axis *span, double start, double end) {
    if (!isfinite(span->high - span->low))
        *span = (axis){0, 1, 0, 0};
    const double room = span->high > span->low ? 0.06 * (span->high - span->low) : 1;
    *span = (axis){span->low == 0 ? 0 : span->low - room, span->high + room, start, end};
}

enum { MOST_TICKS = 16, TICK = 2 };

typedef struct tick {
    double place;
    char text[G_ASCII_DTOSTR_BUF_SIZE];
} tick;

/* At multiples of 1, 2 or 5 times a power of ten, at least `spacing` points apart. */
static int choose_ticks(const axis *span, double spacing, tick ticks[MOST_TICKS]) {
    const double least = (span->high - span->low) * spacing / fabs(span->end - span->start);
    const double power = pow(10, floor(log10(least))), lead = least / power;
    const double step = power * (lead <= 2 ? 2 : lead <= 5 ? 5 : 10);
    const double first = ceil(span->low / step);
    char format[16], digits[sizeof ticks->text - 4];
    g_snprintf(format, sizeof format, "%%.%df", (int)fmin(6, fmax(0, -floor(log10(step)))));
    int count = 0;
    for (; count < MOST_TICKS && (first + count) * step <= span->high; count++) {
        const double value = (first + count) * step;
        ticks[count].place = axis_place(span, value);
        g_snprintf(ticks[count].text, sizeof ticks->text, "%s%s", value < 0 ? "−" : "",
                   g_ascii_formatd(digits, sizeof digits, format, fabs(value)));
    }
    return count;
}

void draw_x_axis(canvas *page, const axis *span, double near, double far, const char *title) {
    tick ticks[MOST_TICKS];
    const int count = choose_ticks(span, span->high < 1e4 && span->high > 1 ? 19 : 26, ticks);
    for (int i = 0; i < count; i++) {
        draw_line(page, ticks[i].place, near, ticks[i].place, far, 0.3, RULE);
        draw_line(page, ticks[i].place, near, ticks[i].place, near + TICK, 0.5, INK);
        draw_text(page, ticks[i].place, near + 7, ticks[i].text, STYLE(.align = 0.5));
    }
    draw_line(page, span->start, near, span->end, near, 0.5, INK);
    const double half = text_width(page, title, STYLE(0)) / 2;
    draw_text(page, fmin((span->start + span->end) / 2, COLUMN_WIDTH - EDGE - half), near + 17,
              title, STYLE(.align = 0.5));
}

void draw_y_axis(canvas *page, const axis *span, double near, double far, const char *title) {
    tick ticks[MOST_TICKS];
    const int count = choose_ticks(span, 16, ticks);
    for (int i = 0; i < count; i++) {
        draw_line(page, near, ticks[i].place, far, ticks[i].place, 0.3, RULE);
        draw_line(page, near, ticks[i].place, near - TICK, ticks[i].place, 0.5, INK);
        draw_text(page, near - TICK - 1, ticks[i].place, ticks[i].text, STYLE(.align = 1));
    }
    draw_line(page, near, span->start, near, span->end, 0.5, INK);
    draw_text(page, EDGE + 4, (span->start + span->end) / 2, title,
              STYLE(.align = 0.5, .degrees = 90));
}
