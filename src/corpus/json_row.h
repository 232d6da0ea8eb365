/* Parsing the rows of a JSON file with Jansson. */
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

/* Lines that are in memory already are parsed ahead, on all threads. */
typedef struct parsed_lines {
    size_t first, count; /* the number of the first line */
    struct parsed_line *lines;
} parsed_lines;

/* Parses the lines that follow the last one read, unless that has been done. */
emo_status parsed_lines_fill(parsed_lines *ahead, const line_reader *reader, const GPtrArray *names,
                             emo_error *error);

/* Makes `row` the line `number`. False if that is no object, or was not parsed. */
bool parsed_lines_take(const parsed_lines *ahead, size_t number, record *row);

void parsed_lines_clear(parsed_lines *ahead);

#endif
