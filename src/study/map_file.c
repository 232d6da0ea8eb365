#include "study/map_file.h"

#include <math.h>
#include <string.h>

#include "store/file.h"
#include "store/sheet.h"

#define HEADER "row,x,y,topic"
enum { MOST_POINTS = 20000 };

void map_file_add(GString *sheet, size_t row_number, float x, float y, int topic) {
    if (!sheet->len)
        g_string_append(sheet, HEADER "\n");
    sheet_integer(sheet, (int64_t)row_number);
    sheet_real(sheet, x, 5);
    sheet_real(sheet, y, 5);
    sheet_integer(sheet, topic);
    sheet_end_row(sheet);
}

static json_t *parse_point(const char *line) {
    double cells[4];
    for (size_t i = 0; i < COUNT_OF(cells); i++) {
        char *end;
        cells[i] = g_ascii_strtod(line, &end);
        if (end == line || *end != (i + 1 < COUNT_OF(cells) ? ',' : '\0') ||
            !(fabs(cells[i]) < 1e12))
            return NULL;
        line = end + 1;
    }
    return json_pack("[ffI]", cells[1], cells[2], (json_int_t)cells[3]);
}

emo_status map_file_read(const char *folder_name, json_t **out, emo_error *error) {
    g_autofree char *path = g_build_filename(folder_name, MAP_FILE, NULL);
    g_autoptr(GMappedFile) file = NULL;
    *out = NULL;
    if (!file_exists(path))
        return EMO_OK;
    TRY(file_map(path, &file, error));
    const char *text = g_mapped_file_get_contents(file);
    const size_t size = g_mapped_file_get_length(file);
    size_t rows = 0;
    for (size_t i = 0; i + 1 < size; i++)
        rows += text[i] == '\n';
    json_auto_t *points = json_array();
    for (size_t line = 0, at = 0, length; at < size; line++, at += length + 1) {
        const char *end = memchr(text + at, '\n', size - at);
        length = end ? (size_t)(end - text) - at : size - at;
        if (line && (line - 1) * MOST_POINTS / MAX(rows, 1) < json_array_size(points))
            continue;
        g_autofree char *cells = g_strchomp(g_strndup(text + at, length));
        const bool known = line ? !*cells || json_array_append_new(points, parse_point(cells)) == 0
                                : g_str_has_suffix(cells, HEADER);
        if (!known)
            return FAIL(error, EMO_BAD_INPUT,
                        "%s, line %zu: this is not the " HEADER " that emotopic wrote; run the "
                        "command again, or delete the file to do without the map",
                        path, line + 1);
    }
    *out = json_pack("{sI sO}", "rows", (json_int_t)rows, "points", points);
    return EMO_OK;
}
