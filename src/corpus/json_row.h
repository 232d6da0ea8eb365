/* The rows of a JSON file: usual lines by a quick scan, and all else with Jansson. */
#ifndef EMO_CORPUS_JSON_ROW_H
#define EMO_CORPUS_JSON_ROW_H

#include <jansson.h>

#include "corpus/lines.h"
#include "corpus/record.h"

/* As json_loadb, but a bare NaN, which Python writes for a missing value, reads as null, and an
 * integer past 64 bits as a string. */
json_t *json_row_parse(const char *bytes, size_t size, size_t flags, json_error_t *fault);

/* Adds to `row` the object's value for each of `names`. */
emo_status json_row_fill(const json_t *object, const GPtrArray *names, record *row,
                         emo_error *error);

/* Makes `row` of a trimmed line that has just the keys `names`, in order, as most lines have. False
 * for any other line, and for one with a fault: those take json_row_parse. */
bool json_row_take_usual(const input_line *line, const GPtrArray *names, record *row);

#endif
