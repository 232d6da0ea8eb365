/* The three ways to cut one word into pieces of a vocabulary. */
#ifndef EMO_TEXT_SUBWORD_H
#define EMO_TEXT_SUBWORD_H

#include "text/tokenizer_files.h"

/* One thread's output and working memory. */
typedef struct subword_work {
    GArray *ids;       /* int32_t; each word's pieces are appended */
    GByteArray *nodes; /* whatever the algorithm needs */
} subword_work;

typedef struct subword_model subword_model;
struct subword_model {
    void (*encode)(const subword_model *model, span word, subword_work *work);
    vocabulary *pieces;
    int32_t unknown; /* may be NO_TOKEN for BPE, which then drops what it does not know */

    char *prefix; /* WordPiece: marks a piece that continues a word */
    size_t longest_word;

    GArray *merges;    /* BPE */
    vocabulary *ranks; /* from the bytes of two ids to their place in `merges` */
    bool fuse_unknown;
    bool whole_words_first;

    GArray *scores; /* Unigram */
    double unknown_score;
};

/* Each sets `encode` and its own members, in a model that has its `pieces` already. */
emo_status wordpiece_init(subword_model *model, const json_t *step, emo_error *error);
emo_status bpe_init(subword_model *model, const json_t *step, GArray *merges, emo_error *error);
emo_status unigram_init(subword_model *model, const json_t *step, GArray *scores, emo_error *error);

static inline void *subword_nodes(subword_work *work, size_t bytes) {
    if (work->nodes->len < bytes)
        g_byte_array_set_size(work->nodes, (guint)bytes);
    return work->nodes->data;
}

#endif
