#include "study/estimate.h"

#include <glib.h>

#include "store/json_value.h"

json_t *estimate_json(estimate measured) {
    return json_pack("{so so so}", "value", json_float(measured.value), "low",
                     json_float(measured.value - measured.radius), "high",
                     json_float(measured.value + measured.radius));
}

typedef struct points_text {
    char digits[G_ASCII_DTOSTR_BUF_SIZE];
} points_text;

static points_text signed_points(double value) {
    points_text text;
    g_ascii_formatd(text.digits, sizeof text.digits, "%+.1f", value);
    return text;
}

char *change_text(estimate change) {
    return g_strdup_printf("%s points (%s to %s)", signed_points(change.value).digits,
                           signed_points(change.value - change.radius).digits,
                           signed_points(change.value + change.radius).digits);
}
