/* Column names that say what their column is for. Each list ends with NULL. */
#ifndef EMO_CORPUS_USUAL_NAMES_H
#define EMO_CORPUS_USUAL_NAMES_H

#include <stddef.h>

static const char *const usual_text_names[] = {"text",  "texts",     "sentence",
                                               "tweet", "utterance", NULL};

static const char *const usual_label_names[] = {"label", "labels",    "emotion", "emotions",
                                                "class", "sentiment", "stance",  NULL};

/* Columns of few values that are not labels. */
static const char *const usual_other_names[] = {"id",    "index",  "row",  "split", "fold", "topic",
                                                "group", "author", "user", "date",  NULL};

/* These show that a row is a header, but are too vague to choose a column by. */
static const char *const usual_vague_names[] = {
    "situation", "event", "description", "comment",  "review", "content", "body",
    "message",   "post",  "feeling",     "category", "target", "rating",  NULL};

#endif
