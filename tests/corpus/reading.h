/* Reading a file that is given as a string, and comparing corpora as strings. */
#ifndef EMO_TESTS_CORPUS_READING_H
#define EMO_TESTS_CORPUS_READING_H

#include <glib.h>

#include "corpus/corpus.h"
#include "support/check.h"
#include "support/workspace.h"

#define OPTIONS(...) (&(const data_options){__VA_ARGS__})
#define NO_OPTIONS OPTIONS(0)

/* Writes `content` to the file `name` and reads it, with labels. */
emo_status try_read(const char *name, const char *content, const data_options *options,
                    corpus **out, emo_error *error);
corpus *read_ok(const char *name, const char *content, const data_options *options);

/* The task, then each row as `text=label+label` or `text=name:rating`, then the rows dropped. */
char *spell_out(const corpus *data);

void assert_reads_as(const char *name, const char *content, const data_options *options,
                     const char *expected);
void assert_refused(const char *name, const char *content, const data_options *options,
                    const char *message_part);

#endif
