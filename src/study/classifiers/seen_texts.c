#include "study/classifiers/seen_texts.h"

#include <math.h>
#include <string.h>

#include "base/random.h"
#include "corpus/canonical.h"

/* The filter's bits follow this line. */
static const char HEADER[] = "emotopic seen texts 1\n";

enum { HEADER_BYTES = sizeof HEADER - 1, BYTES_PER_TEXT = 2, FEWEST_BYTES = 256, PROBES = 11 };

/* Of a text that was not seen, at that size and number of probes. */
#define FALSE_MATCH_RATE 5e-4

static void probe(const char *text, size_t bytes, GString *room, size_t bits[PROBES]) {
    rng draws = {wording_hash(text, room)};
    for (int i = 0; i < PROBES; i++)
        bits[i] = rng_below(&draws, 8 * bytes);
}

emo_status seen_texts_save(const folder *place, const corpus *data, emo_error *error) {
    const size_t bytes = MAX(FEWEST_BYTES, BYTES_PER_TEXT * data->text_count);
    AUTO_FREE uint8_t *contents = NULL;
    TRY_ALLOC(contents, HEADER_BYTES + bytes, error);
    memcpy(contents, HEADER, HEADER_BYTES);
    g_autoptr(GString) room = g_string_new(NULL);
    for (size_t text = 0; text < data->text_count; text++) {
        size_t bits[PROBES];
        probe(data->texts[text], bytes, room, bits);
        for (int i = 0; i < PROBES; i++)
            contents[HEADER_BYTES + bits[i] / 8] |= 1 << bits[i] % 8;
    }
    g_autofree char *path = folder_file(place, SEEN_TEXTS_FILE);
    return file_write(path, FILE_DURABLE, contents, HEADER_BYTES + bytes, error);
}

static bool holds(const uint8_t *filter, size_t bytes, const char *text, GString *room) {
    size_t bits[PROBES];
    probe(text, bytes, room, bits);
    for (int i = 0; i < PROBES; i++)
        if (!(filter[bits[i] / 8] >> bits[i] % 8 & 1))
            return false;
    return true;
}

emo_status seen_texts_count(const char *path, const corpus *data, int64_t *rows, emo_error *error) {
    g_autofree char *file = g_build_filename(path, SEEN_TEXTS_FILE, NULL);
    g_autoptr(GMappedFile) map = NULL;
    *rows = -1;
    if (!file_exists(file))
        return EMO_OK;
    TRY(file_map(file, &map, error));
    const uint8_t *contents = (const uint8_t *)g_mapped_file_get_contents(map);
    const size_t size = g_mapped_file_get_length(map);
    if (size < HEADER_BYTES + FEWEST_BYTES || memcmp(contents, HEADER, HEADER_BYTES) != 0)
        return FAIL(error, EMO_BAD_INPUT,
                    "%s is damaged or from another version; the model works without it, so "
                    "delete it",
                    file);
    g_autoptr(GString) room = g_string_new(NULL);
    double texts = 0;
    bool seen = false;
    *rows = 0;
    for (size_t i = 0; i < data->rows; i++) {
        const int32_t text = data->text_ids[data->order[i]];
        if (i == 0 || text != data->text_ids[data->order[i - 1]]) {
            seen = holds(contents + HEADER_BYTES, size - HEADER_BYTES, data->texts[text], room);
            texts += seen;
        }
        *rows += seen;
    }
    const double by_chance = FALSE_MATCH_RATE * (double)data->text_count;
    if (texts <= 2 + by_chance + 5 * sqrt(by_chance))
        *rows = 0;
    return EMO_OK;
}
