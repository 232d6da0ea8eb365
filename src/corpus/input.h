/* The bytes of a file or a pipe, unpacked if they are gzipped. Errors do not name the file. */
#ifndef EMO_CORPUS_INPUT_H
#define EMO_CORPUS_INPUT_H

#include "base/memory.h"
#include "base/progress.h"

typedef struct byte_input byte_input;

/* A NULL `path` is standard input. */
emo_status byte_input_open(const char *path, const progress *listener, byte_input **out,
                           emo_error *error);
void byte_input_free(byte_input *input);

/* Waits for at least one byte; `got` is 0 only at the end. */
emo_status byte_input_read(byte_input *input, char *into, size_t room, size_t *got,
                           emo_error *error);

/* False for a pipe. */
bool byte_input_can_rewind(const byte_input *input);
emo_status byte_input_rewind(byte_input *input, emo_error *error);

/* Whether a pipe has more to give at once. */
bool byte_input_ready(const byte_input *input);

/* The share of the file that has been read, but for the last `unused` bytes; negative for a pipe.
 */
double byte_input_share(const byte_input *input, size_t unused);

#endif
