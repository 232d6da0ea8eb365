/* Reads each layout of tokenizer files into one description, in tokenizer.json's terms. */
#ifndef EMO_TEXT_TOKENIZER_FILES_H
#define EMO_TEXT_TOKENIZER_FILES_H

#include <jansson.h>

#include "base/memory.h"
#include "store/json_value.h"
#include "text/vocabulary.h"

/* The stated limits, all far above real use. */
enum {
    TOKENIZER_MAX_BYTES = 128 << 20,
    TOKENIZER_MAX_ID = 1 << 24,
    TOKENIZER_MAX_STEPS = 16, /* in one stage */
    TOKEN_MAX_BYTES = 4096,
    REPLACEMENT_MAX_BYTES = 64, /* what a normalizer puts in place of a match */
    NORMALIZER_MAX_GROWTH = 16, /* NFKC, at its worst, makes a text 11 times as long */
};

typedef struct merge_rule {
    int32_t left;
    int32_t right;
    int32_t merged;
} merge_rule;

typedef struct tokenizer_files {
    char *path;    /* of the main file, for messages */
    json_t *steps; /* tokenizer.json without its vocabulary and merges */
    vocabulary *pieces;
    size_t id_count; /* one more than the largest id in `pieces` */
    GArray *scores;  /* Unigram: a log probability (double) for each id */
    GArray *merges;  /* BPE: merge_rule, the most urgent first */
} tokenizer_files;

emo_status tokenizer_files_read(const char *folder, tokenizer_files **files, emo_error *error);
void tokenizer_files_free(tokenizer_files *files);
DEFINE_AUTO(tokenizer_files)

/* The default stands for a member that is missing or null. */
static inline bool step_flag(const json_t *step, const char *key, bool otherwise) {
    const json_t *value = json_object_get(step, key);
    return json_is_boolean(value) ? json_is_true(value) : otherwise;
}

static inline bool step_is(const json_t *step, const char *type) {
    return g_str_equal(json_text_or(step, "type", ""), type);
}

/* The steps of a stage in order, with each Sequence opened; `members` names a Sequence's list. */
GPtrArray *steps_flatten(const json_t *stage, const char *members);

/* `return STEP_REFUSE("normalizer", step, error)`. */
#define STEP_REFUSE(stage, step, error)                                                            \
    FAIL((error), EMO_BAD_INPUT,                                                                   \
         "the %s \"%.60s\" is not supported; choose a model of the BERT or RoBERTa families",      \
         (stage), json_text_or((step), "type", "(without a type)"))

#endif
