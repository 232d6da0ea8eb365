#include "events.h"

#include "base/memory.h"
#include "base/random.h"

void write_events(const char *path, size_t rows, uint64_t seed) {
    static const char *const cues[] = {"happy", "sad", "afraid"};
    static const char *const labels[] = {"joy", "sadness", "fear"};
    static const char *const topics[] = {"school", "hospital"};
    static const char *const fillers[] = {"my",  "friend", "was",  "at",   "the",  "when", "dog",
                                          "car", "today",  "very", "then", "with", "her",  "home"};
    rng draws = rng_derive(seed, "events", 0);
    g_autoptr(GString) table = g_string_new("text,label,pleasant,loss,valence,place\n");
    for (size_t row = 0; row < rows; row++) {
        const size_t kind = row % 3;
        const char *topic = topics[rng_below(&draws, 2)];
        for (int i = 0; i < 3; i++)
            g_string_append_printf(table, "%s ", fillers[rng_below(&draws, COUNT_OF(fillers))]);
        g_string_append_printf(table, "%s %s,%s,%d,%d,%d,%s\n", cues[kind], topic, labels[kind],
                               kind == 0, kind == 1, (int[]){90, 10, 40}[kind], topic);
    }
    workspace_write(path, table->str);
}

void assert_refused(int status, const char *script, const char *message) {
    g_auto(printed) text = shell(status, script);
    assert_contains(text.err, message);
}
