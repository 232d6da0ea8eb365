/* Data that the tiny encoder can learn, and ways to read what the commands make of it. */
#ifndef EMO_TESTS_CLI_EVENTS_H
#define EMO_TESTS_CLI_EVENTS_H

#include <stdint.h>

#include "command.h"

#define TINY "'" SOURCE_DIR "/tests/data/tiny-encoder'"
#define ENCODER " --quiet --threads 1 --encoder " TINY
#define FINETUNE ENCODER " --learning-rate 3e-3 --epochs 8"
#define FROZEN ENCODER " --classifier frozen"

/* One word of each text decides its label, its 0/1 columns and its rating; another is its topic. */
void write_events(const char *path, size_t rows, uint64_t seed);

void assert_refused(int status, const char *script, const char *message);

#endif
