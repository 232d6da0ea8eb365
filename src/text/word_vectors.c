#include "text/word_vectors.h"

#include <math.h>
#include <string.h>

#include "store/packed_file.h"
#include "text/unicode.h"

enum { MAX_WIDTH = 4096, MAX_LINE_BYTES = 1 << 20, MAX_EXACT_DIGITS = 15 };

static const char FORMAT_ADVICE[] =
    "pass the text form of GloVe, word2vec or fastText vectors (.txt or .vec), not a binary one";

/* A later entry replaces an earlier one only if it matches better. */
typedef enum match { MATCH_NONE, MATCH_OTHER_CASE, MATCH_EXACT } match;

typedef struct reading {
    vector_request request;
    lexicon *words;
    GString *word, *unfinished;
    size_t lines, entries, promised; /* promised: by a header, or 0 */
    int width;
    float *vectors, *row;
    uint8_t *matches;
} reading;

static void reading_free(reading *self) {
    if (!self)
        return;
    g_string_free(self->word, TRUE);
    g_string_free(self->unfinished, TRUE);
    free(self->vectors);
    free(self->row);
    free(self->matches);
    free(self);
}
DEFINE_AUTO(reading)

static bool is_gap(char c) {
    return c == ' ' || c == '\t' || c == '\r';
}

/* Takes the next field off the line; it is empty at the line's end. */
static span next_field(span *line) {
    while (line->start < line->end && is_gap(*line->start))
        line->start++;
    span field = {line->start, line->start};
    while (field.end < line->end && !is_gap(*field.end))
        field.end++;
    line->start = field.end;
    return field;
}

static int count_fields(span line) {
    int count = 0;
    while (span_length(next_field(&line)))
        count++;
    return count;
}

static double parse_slowly(span field) {
    g_autofree char *text = g_strndup(field.start, span_length(field));
    char *end = NULL;
    const double value = g_ascii_strtod(text, &end);
    return end > text && end == text + span_length(field) ? value : NAN;
}

/* NaN unless it is a number. A plain decimal is the quotient of two exact doubles, which takes a
 * tenth of strtod's time and gives the same. */
static double parse_number(span field) {
    const bool negative = field.start < field.end && *field.start == '-';
    const char *point = NULL;
    uint64_t digits = 0, divisor = 1;
    int count = 0;
    for (const char *at = field.start + negative; at < field.end; at++) {
        if (*at == '.' && !point) {
            point = at;
            continue;
        }
        if (*at < '0' || *at > '9' || ++count > MAX_EXACT_DIGITS)
            return parse_slowly(field);
        digits = 10 * digits + (uint64_t)(*at - '0');
        divisor *= point ? 10 : 1;
    }
    return count ? (negative ? -1 : 1) * (double)digits / (double)divisor : NAN;
}

static emo_status refuse_line(const reading *self, emo_error *error) {
    if (self->entries == 1)
        return FAIL(error, EMO_BAD_INPUT, "%s, line %zu: this is not a word and its vector; %s",
                    self->request.path, self->lines, FORMAT_ADVICE);
    return FAIL(error, EMO_BAD_INPUT,
                "%s, line %zu: a word must be followed by %d finite numbers; the file is damaged "
                "or cut short",
                self->request.path, self->lines, self->width);
}

/* Parses what follows a line's first field into `row`. With more fields than a vector has, the
 * word goes on (GloVe 840B has "at name@domain.com"), and `whole` is false. */
static emo_status parse_vector(reading *self, span rest, bool *whole, emo_error *error) {
    bool finite = true;
    for (int i = 0; i < self->width; i++) {
        self->row[i] = (float)parse_number(next_field(&rest));
        finite &= isfinite(self->row[i]) != 0;
    }
    *whole = span_length(next_field(&rest)) == 0;
    return (*whole && finite) || (!*whole && self->entries > 1) ? EMO_OK : refuse_line(self, error);
}

static bool is_count(double value) {
    return value >= 1 && value < 1e15 && value == floor(value);
}

/* word2vec and fastText start with the number of words and the width; GloVe starts at once. */
static emo_status read_width(reading *self, span line, emo_error *error) {
    const int fields = count_fields(line);
    const double first = parse_number(next_field(&line)), second = parse_number(next_field(&line));
    const bool header = fields == 2 && is_count(first) && is_count(second);
    const double width = header ? second : fields - 1;
    if (width < 2 || width > MAX_WIDTH)
        return FAIL(error, EMO_BAD_INPUT, "%s, line %zu: expected vectors of 2 to %d numbers; %s",
                    self->request.path, self->lines, MAX_WIDTH, FORMAT_ADVICE);
    self->width = (int)width;
    self->promised = header ? (size_t)first : 0;
    const size_t most = (size_t)lexicon_size(self->words) + self->request.common;
    TRY_ALLOC(self->vectors, most * self->width, error);
    TRY_ALLOC(self->matches, most, error);
    TRY_ALLOC(self->row, self->width, error);
    return EMO_OK;
}

static match match_of(reading *self, span token) {
    if (self->request.exact && span_length(token) == strlen(ELLIPSIS) &&
        memcmp(token.start, ELLIPSIS, strlen(ELLIPSIS)) == 0)
        g_string_assign(self->word, ELLIPSIS);
    else if (!word_alone(token.start, span_length(token), self->word))
        return MATCH_NONE;
    if (self->word->len == span_length(token) &&
        memcmp(self->word->str, token.start, self->word->len) == 0)
        return MATCH_EXACT;
    return self->request.exact ? MATCH_NONE : MATCH_OTHER_CASE;
}

/* Only the first entry, the wanted ones and one that may be cut off are parsed. */
static emo_status read_entry(reading *self, span line, bool suspect, emo_error *error) {
    const match quality = match_of(self, next_field(&line));
    int32_t id = quality ? lexicon_find(self->words, self->word->str) : UNKNOWN_WORD;
    const bool wanted =
        (id != UNKNOWN_WORD || self->request.common > 0) && quality > self->matches[id];
    if (++self->entries > 1 && !wanted && !suspect)
        return EMO_OK;
    bool whole = false;
    TRY(parse_vector(self, line, &whole, error));
    if (!wanted || !whole)
        return EMO_OK;
    id = lexicon_add(self->words, self->word->str);
    self->request.common -= self->request.common > 0 && self->matches[id] == MATCH_NONE;
    self->matches[id] = (uint8_t)quality;
    memcpy(self->vectors + (size_t)id * self->width, self->row, self->width * sizeof *self->row);
    return EMO_OK;
}

static emo_status read_line(reading *self, span line, bool suspect, emo_error *error) {
    static const char MARK[] = "\uFEFF";
    if (++self->lines == 1 && span_length(line) >= strlen(MARK) &&
        memcmp(line.start, MARK, strlen(MARK)) == 0)
        line.start += strlen(MARK);
    span rest = line;
    if (span_length(next_field(&rest)) == 0)
        return EMO_OK;
    if (!self->width) {
        TRY(read_width(self, line, error));
        if (self->promised)
            return EMO_OK;
    }
    return read_entry(self, line, suspect, error);
}

static emo_status read_block(reading *self, span block, emo_error *error) {
    for (const char *end; (end = memchr(block.start, '\n', span_length(block)));
         block.start = end + 1) {
        span line = {block.start, end};
        if (self->unfinished->len) {
            span_append(self->unfinished, line);
            line = span_of(self->unfinished);
        }
        TRY(read_line(self, line, false, error));
        g_string_truncate(self->unfinished, 0);
    }
    span_append(self->unfinished, block);
    if (self->unfinished->len > MAX_LINE_BYTES)
        return FAIL(error, EMO_BAD_INPUT, "%s, line %zu is over 1 MB long; %s", self->request.path,
                    self->lines + 1, FORMAT_ADVICE);
    return EMO_OK;
}

static emo_status read_end(reading *self, emo_error *error) {
    TRY(read_line(self, span_of(self->unfinished), true, error));
    if (self->entries == 0)
        return FAIL(error, EMO_BAD_INPUT, "%s holds no word vectors", self->request.path);
    if (self->entries < self->promised)
        return FAIL(error, EMO_BAD_INPUT,
                    "%s holds %zu of the %zu vectors that its first line promises; download it "
                    "again, or remove that line if you shortened the file",
                    self->request.path, self->entries, self->promised);
    return EMO_OK;
}

emo_status word_vectors_read(vector_request request, lexicon *words, const progress *listener,
                             float **vectors, int *width, emo_error *error) {
    static const char STAGE[] = "Reading word vectors";
    AUTO(packed_file) file = NULL;
    AUTO(reading) self = NULL;
    TRY(packed_file_open(request.path, &file, error));
    TRY_ALLOC(self, 1, error);
    *self = (reading){request, words, .word = g_string_new(NULL), .unfinished = g_string_new(NULL)};
    while (true) {
        const char *block = NULL;
        size_t bytes = 0;
        TRY(packed_file_read(file, &block, &bytes, error));
        if (bytes == 0)
            break;
        TRY(read_block(self, (span){block, block + bytes}, error));
        TRY(progress_report(listener, STAGE, floor(999 * packed_file_share(file)), 1000, error));
    }
    TRY(read_end(self, error));
    TRY(progress_report(listener, STAGE, 1000, 1000, error));
    *vectors = TAKE(self->vectors);
    *width = self->width;
    return EMO_OK;
}
