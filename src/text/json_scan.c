#include "text/json_scan.h"

#include <math.h>
#include <string.h>

char scan_peek(json_scan *scan) {
    if (scan->failed)
        return '\0';
    while (g_ascii_isspace(*scan->at))
        scan->at++;
    return *scan->at;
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
    scan->failed |= strncmp(scan->at, "\\u", 2) != 0;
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
    const char *letter = scan->at[1] ? strchr(letters, scan->at[1]) : NULL;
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

void scan_string(json_scan *scan, GString *out) {
    scan_expect(scan, '"');
    while (!scan->failed) {
        const char *start = scan->at;
        while (*scan->at && *scan->at != '"' && *scan->at != '\\')
            scan->at++;
        span_append(out, (span){start, scan->at});
        if (*scan->at != '\\')
            break;
        unicode_append(out, read_escape(scan));
    }
    scan_expect(scan, '"');
}

void scan_key(json_scan *scan, GString *key) {
    g_string_truncate(key, 0);
    scan_string(scan, key);
    scan_expect(scan, ':');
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

span scan_skip(json_scan *scan) {
    scan_peek(scan);
    const char *start = scan->at;
    const char *at = start;
    bool quoted = false;
    for (size_t depth = 0; *at && !scan->failed; at++) {
        if (quoted) {
            quoted = *at != '"';
            at += *at == '\\' && at[1];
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
    scan->failed |= !*at;
    return (span){start, at};
}
