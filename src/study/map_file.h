/* map.csv: each row's place on the map, and its topic. */
#ifndef EMO_STUDY_MAP_FILE_H
#define EMO_STUDY_MAP_FILE_H

#include <glib.h>
#include <jansson.h>

#include "base/error.h"

#define MAP_FILE "map.csv"

/* Adds one row, and the header before the first. */
void map_file_add(GString *sheet, size_t row_number, float x, float y, int topic);

/* {rows, points: [[x, y, topic]]}, with as many evenly spread rows as a figure can show; NULL if
 * the folder has no map. */
emo_status map_file_read(const char *folder_name, json_t **out, emo_error *error);

#endif
