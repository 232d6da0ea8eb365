#include "store/json_scan.h"

#include <math.h>
#include <stdint.h>
#include <string.h>

char scan_peek(json_scan *scan) {
    for (; !scan->failed && scan->at < scan->end; scan->at++)
        if (*scan->at != ' ' && *scan->at != '\n' && *scan->at != '\r' && *scan->at != '\t')
            return *scan->at;
    return '\0';
}

static bool take(json_scan *scan, char wanted) {
    const bool there = scan_peek(scan) == wanted;
    scan->at += there;
    return there;
}

void scan_expect(json_scan *scan, char wanted) {
    scan->failed = !take(scan, wanted);
}

bool scan_open(json_scan *scan, char bracket) {
    scan_expect(scan, bracket);
    return !take(scan, bracket == '[' ? ']' : '}') && !scan->failed;
}

bool scan_more(json_scan *scan, char bracket) {
    if (take(scan, ','))
        return true;
    scan_expect(scan, bracket);
    return false;
}

/* A UTF-16 unit written \uXXXX. */
static gunichar read_unit(json_scan *scan) {
    scan->failed |= scan->end - scan->at < 6 || strncmp(scan->at, "\\u", 2) != 0;
    gunichar unit = 0;
    for (int i = 2; i < 6 && !scan->failed; i++) {
        scan->failed = !g_ascii_isxdigit(scan->at[i]);
        unit = unit * 16 + (gunichar)g_ascii_xdigit_value(scan->at[i]);
    }
    scan->at += scan->failed ? 0 : 6;
    return unit;
}

static gunichar read_escape(json_scan *scan) {
    static const char letters[] = "\"\\/bfnrt";
    static const char meanings[] = "\"\\/\b\f\n\r\t";
    const char *letter =
        scan->end - scan->at > 1 ? memchr(letters, scan->at[1], sizeof letters - 1) : NULL;
    if (letter) {
        scan->at += 2;
        return (gunichar)meanings[letter - letters];
    }
    gunichar c = read_unit(scan);
    if (c >= 0xD800 && c < 0xDC00) {
        const gunichar low = read_unit(scan);
        scan->failed |= low < 0xDC00 || low > 0xDFFF;
        c = 0x10000 + ((c - 0xD800) << 10) + (low - 0xDC00);
    }
    scan->failed |= !g_unichar_validate(c);
    return scan->failed ? '?' : c;
}

/* Where the bytes of a string that stand for themselves end. */
static const char *plain_end(const char *at, const char *end) {
    typedef guchar bytes __attribute__((vector_size(16)));
    typedef uint64_t halves __attribute__((vector_size(16)));
    for (bytes some; end - at >= (ptrdiff_t)sizeof some; at += sizeof some) {
        memcpy(&some, at, sizeof some);
        const halves stops = (halves)((some == '"') | (some == '\\') | (some < ' '));
        if (stops[0] | stops[1])
            return at + (stops[0] ? 0 : 8) +
                   __builtin_ctzll(GUINT64_FROM_LE(stops[0] ? stops[0] : stops[1])) / 8;
    }
    while (at < end && *at != '"' && *at != '\\' && (guchar)*at >= ' ')
        at++;
    return at;
}

const char *scan_text(json_scan *scan, GString *room, size_t *size) {
    scan_expect(scan, '"');
    const char *const first = scan->at;
    for (const char *start = first; !scan->failed; start = scan->at) {
        scan->at = plain_end(start, scan->end);
        const bool closed = scan->at < scan->end && *scan->at == '"';
        *size = (size_t)(scan->at - start);
        scan->at += closed;
        if (closed && start == first)
            return first;
        g_string_append_len(start == first ? g_string_truncate(room, 0) : room, start,
                            (gssize)*size);
        *size = room->len;
        if (closed)
            return room->str;
        scan->failed = scan->at == scan->end || *scan->at != '\\';
        if (!scan->failed)
            g_string_append_unichar(room, read_escape(scan));
    }
    *size = 0;
    return "";
}

double scan_number(json_scan *scan) {
    char *end = NULL;
    const double value = g_ascii_strtod(scan->at, &end);
    scan->failed |= end == scan->at || !isfinite(value);
    if (scan->failed)
        return 0;
    scan->at = end;
    return value;
}

const char *scan_skip(json_scan *scan) {
    scan_peek(scan);
    const char *start = scan->at;
    const char *at = start;
    bool quoted = false;
    for (size_t depth = 0; at < scan->end && !scan->failed; at++) {
        if (quoted) {
            quoted = *at != '"';
            at += *at == '\\' && at + 1 < scan->end;
        } else if (*at == '"') {
            quoted = true;
        } else if (*at == '[' || *at == '{') {
            depth++;
        } else if (*at == ']' || *at == '}' || *at == ',') {
            if (depth == 0)
                break;
            depth -= *at != ',';
        }
    }
    scan->at = at;
    scan->failed |= at == scan->end;
    return start;
}
