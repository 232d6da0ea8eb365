#include "corpus/text_hash.h"

#include <string.h>

#include "base/random.h"

_Static_assert(G_BYTE_ORDER == G_LITTLE_ENDIAN, "a word's first byte must be its lowest");

static uint64_t word_at(const char *bytes) {
    uint64_t word;
    memcpy(&word, bytes, sizeof word);
    return word;
}

static void mix(rng *mixer, uint64_t word) {
    mixer->state = (mixer->state ^ word) * 0x9FB21C651E98DF25U;
    mixer->state ^= mixer->state >> 29;
}

/* `mixer` started from the size, and has had the words before `at`. */
static inline uint64_t finish_hash(rng mixer, const char *text, size_t size, size_t at) {
    const size_t rest = size % sizeof(uint64_t);
    for (; at < size - rest; at += sizeof(uint64_t))
        mix(&mixer, word_at(text + at));
    if (rest > 0 && size > rest) {
        mix(&mixer, word_at(text + size - sizeof(uint64_t)) >> (64 - 8 * rest));
    } else if (rest > 0) {
        char padded[sizeof(uint64_t)] = {0};
        mix(&mixer, word_at(memcpy(padded, text, rest)));
    }
    return rng_next(&mixer);
}

uint64_t canonical_hash(const char *text, size_t size) {
    return finish_hash((rng){size}, text, size, 0);
}

/* Sixteen bytes, as they are and as two words. A comparison gives -1 where it holds. */
typedef signed char bytes __attribute__((vector_size(16)));
typedef uint64_t words __attribute__((vector_size(16)));

/* Lowers ASCII and closes its gaps without a branch: each byte moves down by the number of gaps
 * before it, one bit of that number at a time (Warren, Hacker's Delight, 7-4). */
static inline char *append_ascii_wording(char *end, bytes text) {
    const bytes kept = text > ' ';
    words letters = (words)((text | ((text >= 'A') & (text <= 'Z') & 0x20)) & kept);
    words gaps = (words)(~kept & 1);
    gaps += gaps << 8;
    gaps += gaps << 16;
    gaps += gaps << 32;
#pragma GCC unroll 3
    for (signed char step = 1; step < 8; step *= 2) {
        const words moved = letters & (words)(((bytes)gaps & step) == step);
        letters = (letters ^ moved) | moved >> 8 * step;
    }
    for (int half = 0; half < 2; half++) {
        memcpy(end, &(uint64_t){letters[half]}, sizeof(uint64_t));
        end += sizeof(uint64_t) - (gaps[half] >> 56);
    }
    return end;
}

/* How many bytes at the start are ASCII. */
static int ascii_run(bytes text) {
    const words wide = (words)(text < 0);
    return wide[0] ? __builtin_ctzll(wide[0]) / 8 : wide[1] ? 8 + __builtin_ctzll(wide[1]) / 8 : 16;
}

static const char *wording_of(const char *text, size_t size, GString *room, size_t *its_size) {
    static const bytes PLACES = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15};
    /* The text with zeros after it, then its wording: lower case is never twice as long. */
    const size_t padded = size + sizeof(bytes);
    if (room->len < 3 * padded)
        g_string_set_size(room, 3 * padded);
    memset(room->str + size, 0, sizeof(bytes));
    const char *at = memcpy(room->str, text, size);
    char *const start = room->str + padded, *end = start;
    for (const char *last = at + size; at < last;) {
        bytes some;
        memcpy(&some, at, sizeof some);
        const int run = ascii_run(some);
        if (run == sizeof some) {
            end = append_ascii_wording(end, some);
            at += sizeof some;
            continue;
        }
        end = append_ascii_wording(end, some & (PLACES < (signed char)run));
        for (at += run; *at & 0x80 || *at == ' '; at = g_utf8_next_char(at)) {
            const gunichar letter = *at == ' ' ? ' ' : g_utf8_get_char(at);
            if (letter != ' ' && !g_unichar_isspace(letter))
                end += g_unichar_to_utf8(g_unichar_tolower(letter), end);
        }
    }
    *its_size = (size_t)(end - start);
    return start;
}

/* Each step of a hash waits for the one before, so two side by side take the time of one. */
hashed_text hash_text(const char *text, size_t size, GString *room) {
    size_t wording_size, at = 0;
    const char *wording = wording_of(text, size, room, &wording_size);
    rng of_text = {size}, of_wording = {wording_size};
    for (; at + sizeof(uint64_t) <= MIN(size, wording_size); at += sizeof(uint64_t)) {
        mix(&of_text, word_at(text + at));
        mix(&of_wording, word_at(wording + at));
    }
    return (hashed_text){text, finish_hash(of_text, text, size, at),
                         finish_hash(of_wording, wording, wording_size, at)};
}

uint64_t wording_hash(const char *text, GString *room) {
    return hash_text(text, strlen(text), room).wording;
}
