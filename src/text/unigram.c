/* The unigram language model (Kudo 2018, section 3.2): the likeliest pieces, by Viterbi search. */
#include "text/subword.h"

/* SentencePiece scores an unknown character this far below its rarest piece. */
static const double UNKNOWN_PENALTY = 10;

enum { BYTES_AHEAD = 12 };

/* The best way to reach a byte of the word. */
typedef struct path_end {
    double score;
    int32_t id;
    int32_t length; /* of the last piece; 0 while there is no way */
} path_end;

/* Of equal scores the first, with the longest last piece, stays. */
static void extend(path_end *from, const char *start, const char *end, int32_t id, double score) {
    path_end *to = from + (end - start);
    if (to->length == 0 || from->score + score > to->score)
        *to = (path_end){from->score + score, id, (int32_t)(end - start)};
}

static void extend_all(const subword_model *model, path_end *from, span rest) {
    const char *second = g_utf8_next_char(rest.start);
    const char *last = vocabulary_reach(model->pieces, rest).end;
    for (const char *end = second;; end = g_utf8_next_char(end)) {
        const int32_t id = vocabulary_find(model->pieces, (span){rest.start, end});
        if (id != NO_TOKEN)
            extend(from, rest.start, end, id, g_array_index(model->scores, double, id));
        else if (end == second)
            extend(from, rest.start, end, model->unknown, model->unknown_score);
        if (end >= last)
            break;
    }
}

/* A large vocabulary is not in the cache, and searches that wait one by one are slow. */
static void expect_all(const vocabulary *pieces, span rest) {
    const char *last = vocabulary_reach(pieces, rest).end;
    for (const char *end = g_utf8_next_char(rest.start); end < last;)
        vocabulary_expect(pieces, (span){rest.start, end = g_utf8_next_char(end)});
}

static void reverse(int32_t *ids, size_t count) {
    for (size_t i = 0; i < count / 2; i++) {
        const int32_t id = ids[i];
        ids[i] = ids[count - 1 - i];
        ids[count - 1 - i] = id;
    }
}

static void encode(const subword_model *model, span word, subword_work *work) {
    const size_t length = span_length(word);
    path_end *best = subword_nodes(work, (length + 1) * sizeof *best);
    for (size_t i = 0; i <= length; i++)
        best[i] = (path_end){0};
    for (const char *at = word.start, *ahead = at; at < word.end; at = g_utf8_next_char(at)) {
        for (; ahead < word.end && ahead - at < BYTES_AHEAD; ahead = g_utf8_next_char(ahead))
            expect_all(model->pieces, (span){ahead, word.end});
        extend_all(model, &best[at - word.start], (span){at, word.end});
    }

    const guint before = work->ids->len;
    int32_t following = NO_TOKEN;
    for (size_t end = length; end > 0; end -= (size_t)best[end].length) {
        if (best[end].id != model->unknown || following != model->unknown)
            g_array_append_val(work->ids, best[end].id); /* a run of unknowns is one token */
        following = best[end].id;
    }
    reverse(&g_array_index(work->ids, int32_t, before), work->ids->len - before);
}

emo_status unigram_init(subword_model *model, const json_t *step, GArray *scores,
                        emo_error *error) {
    if (step_flag(step, "byte_fallback", false))
        return FAIL(error, EMO_BAD_INPUT, "Unigram with byte_fallback is not supported");
    const json_t *unknown = json_object_get(step, "unk_id");
    if (!json_is_number(unknown) || json_number_value(unknown) < 0 ||
        json_number_value(unknown) >= scores->len)
        return FAIL(error, EMO_BAD_INPUT, "the Unigram model's unk_id is not in its vocabulary");
    double lowest = G_MAXDOUBLE;
    for (guint id = 0; id < scores->len; id++)
        lowest = MIN(lowest, g_array_index(scores, double, id));
    model->encode = encode;
    model->unknown = (int32_t)json_number_value(unknown);
    model->unknown_score = lowest - UNKNOWN_PENALTY;
    model->scores = g_array_ref(scores);
    return EMO_OK;
}
