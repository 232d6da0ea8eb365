/* The format: a trie's size in bytes (32 bits, little-endian), the trie as a double array of 32-bit
 * units (Darts-clone's), then the NUL-terminated replacements that its leaves point at. */
#include "text/character_map.h"

#include <string.h>

#include "text/tokenizer_files.h"

struct character_map {
    guchar *bytes;
    const guint32 *units;
    size_t unit_count;
    span replacements;
};
DEFINE_AUTO(character_map)

static guint32 unit_at(const character_map *map, size_t node) {
    return node < map->unit_count ? GUINT32_FROM_LE(map->units[node]) : 0;
}

static size_t children_offset(guint32 unit) {
    return (size_t)(unit >> 10) << ((unit & 1U << 9) >> 6);
}

static const char *replacement_at(const character_map *map, size_t offset) {
    if (offset >= span_length(map->replacements))
        return NULL;
    const char *replacement = map->replacements.start + offset;
    return (*replacement & 0xC0) == 0x80 ? NULL : replacement;
}

/* The replacement for the shortest known prefix of `key`, or NULL. */
static const char *find(const character_map *map, span key) {
    size_t node = children_offset(unit_at(map, 0));
    for (const char *at = key.start; at < key.end; at++) {
        node ^= (guchar)*at;
        const guint32 unit = unit_at(map, node);
        if ((unit & 0x800000FFU) != (guchar)*at)
            return NULL;
        node ^= children_offset(unit);
        if (unit & 1U << 8)
            return replacement_at(map, unit_at(map, node) & 0x7FFFFFFFU);
    }
    return NULL;
}

static const char *grapheme_end(span text) {
    utf8proc_int32_t state = 0;
    gunichar previous = unicode_at(text.start);
    const char *at = g_utf8_next_char(text.start);
    for (; at < text.end; at = g_utf8_next_char(at)) {
        const gunichar c = unicode_at(at);
        if ((previous < 0x80 && c < 0x80 && previous != '\r') ||
            utf8proc_grapheme_break_stateful((int32_t)previous, (int32_t)c, &state))
            break;
        previous = c;
    }
    return at;
}

/* SentencePiece itself replaces the longest match. Hugging Face's tokenizers, whose ids we must
 * equal, replace a whole grapheme of under 6 bytes if any prefix matches, else each character. */
void character_map_apply(const character_map *map, span text, GString *out) {
    while (text.start < text.end) {
        const span grapheme = {text.start, grapheme_end(text)};
        const bool several = g_utf8_next_char(grapheme.start) < grapheme.end;
        const char *whole = several && span_length(grapheme) < 6 ? find(map, grapheme) : NULL;
        if (whole)
            g_string_append(out, whole);
        for (const char *at = grapheme.start; !whole && at < grapheme.end;
             at = g_utf8_next_char(at)) {
            const char *replacement = find(map, (span){at, g_utf8_next_char(at)});
            if (replacement)
                g_string_append(out, replacement);
            else
                unicode_append(out, unicode_at(at));
        }
        text.start = grapheme.end;
    }
}

static bool are_strings(span text) {
    if (text.start < text.end && text.end[-1] != '\0')
        return false;
    for (const char *at = text.start; at < text.end; at += strlen(at) + 1)
        if (!g_utf8_validate(at, -1, NULL) || strlen(at) > REPLACEMENT_MAX_BYTES)
            return false;
    return true;
}

emo_status character_map_decode(const char *base64, character_map **map, emo_error *error) {
    AUTO(character_map) decoded = g_new0(character_map, 1);
    gsize length = 0;
    decoded->bytes = g_base64_decode(base64, &length);
    const guint32 *words = (const guint32 *)decoded->bytes;
    const size_t trie_bytes = length < sizeof *words ? 0 : GUINT32_FROM_LE(words[0]);
    if (trie_bytes == 0 || trie_bytes > length - sizeof *words)
        return FAIL(error, EMO_BAD_INPUT, "its precompiled character map is cut short");
    decoded->units = words + 1;
    decoded->unit_count = trie_bytes / sizeof *words;
    decoded->replacements =
        (span){(const char *)decoded->units + trie_bytes, (const char *)words + length};
    if (!are_strings(decoded->replacements))
        return FAIL(error, EMO_BAD_INPUT, "its precompiled character map is damaged");
    *map = TAKE(decoded);
    return EMO_OK;
}

void character_map_free(character_map *map) {
    if (!map)
        return;
    g_free(map->bytes);
    g_free(map);
}
