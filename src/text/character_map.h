/* SentencePiece's precompiled character map, with which XLM-R normalises its text. */
#ifndef EMO_TEXT_CHARACTER_MAP_H
#define EMO_TEXT_CHARACTER_MAP_H

#include "base/error.h"
#include "text/unicode.h"

typedef struct character_map character_map;

emo_status character_map_decode(const char *base64, character_map **map, emo_error *error);
void character_map_free(character_map *map);

/* Appends the mapped text to `out`. */
void character_map_apply(const character_map *map, span text, GString *out);

#endif
