/* A tokenizer's second stage: cutting the text into words, across which no piece may reach. */
#ifndef EMO_TEXT_PRETOKENIZER_H
#define EMO_TEXT_PRETOKENIZER_H

#include "text/tokenizer_files.h"

typedef struct pretokenizer pretokenizer;

/* `stage` is tokenizer.json's "pre_tokenizer", and may be missing or null. Release with g_free. */
emo_status pretokenizer_new(const json_t *stage, pretokenizer **made, emo_error *error);

/* Where one thread's words go. */
typedef struct word_sink {
    bool (*take)(void *user, span word); /* false when it wants no more */
    void *user;
    GString *buffers[TOKENIZER_MAX_STEPS][2]; /* start as NULL; released by word_sink_clear */
} word_sink;

void word_sink_clear(word_sink *sink);

/* Hands each word to the sink; none is empty. False if the sink stopped it. */
bool pretokenizer_apply(const pretokenizer *self, span text, word_sink *sink);

#endif
