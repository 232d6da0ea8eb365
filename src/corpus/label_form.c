#include "corpus/label_form.h"

#include <math.h>

#include "corpus/cell.h"
#include "corpus/json_cell.h"

static bool is_bracketed(const char *cell) {
    return cell[0] == '[' && g_str_has_suffix(cell, "]");
}

static void add_name(GPtrArray *names, const char *name, bool quoted) {
    size_t size = strlen(name);
    cell_trim(&name, &size);
    if (quoted && size >= 2 && strchr("'\"", name[0]) && name[size - 1] == name[0]) {
        name++;
        size -= 2;
    }
    if (size > 0)
        g_ptr_array_add(names, g_strndup(name, size));
}

GPtrArray *label_list_split(const char *cell, label_form form) {
    GPtrArray *names = g_ptr_array_new_with_free_func(g_free);
    const bool bracketed = is_bracketed(cell);
    json_auto_t *array = bracketed ? json_loads(cell, 0, NULL) : NULL;
    for (size_t i = 0; i < json_array_size(array); i++) {
        AUTO_FREE char *name = json_cell(json_array_get(array, i));
        add_name(names, name ? name : "", false);
    }
    if (!array) {
        g_autofree char *inner = g_strndup(cell + bracketed, strlen(cell) - 2 * bracketed);
        g_auto(GStrv) parts = g_strsplit_set(inner, form == FORM_WORDS ? " +/" : ",;|", -1);
        for (char **part = parts; *part; part++)
            add_name(names, *part, bracketed);
    }
    return names;
}

/* Counts over the distinct values that are not empty. */
typedef struct value_census {
    size_t values, numbers, fractions, yeses, noes;
    bool has_point;
    bool must_be_decimal;   /* some number with a comma cannot be a list of two ids */
    const grid_value *pair; /* a number with a comma */
    const grid_value *object;
} value_census;

static value_census take_census(const grid *cells) {
    value_census census = {0};
    for (size_t id = 0; id < cells->values->len; id++) {
        const grid_value *value = grid_value_at(cells, id);
        const char *cell = value->cell, *comma = strchr(cell, ',');
        double number;
        const int truth = cell_truth(cell);
        census.values += *cell != '\0';
        census.yeses += truth == 1;
        census.noes += truth == 0;
        if (!census.object && g_str_has_prefix(cell, "{\""))
            census.object = value;
        if (!cell_number(cell, &number))
            continue;
        census.numbers++;
        census.fractions += number != trunc(number);
        census.has_point |= !comma && number != trunc(number);
        if (comma) {
            census.pair = value;
            census.must_be_decimal |= number < 0 || comma[1] == '0' ||
                                      (double)strtol(comma + 1, NULL, 10) == trunc(number);
        }
    }
    return census;
}

/* A comma may be part of a label. In a list, the same names come back in different company. */
static bool has_lists(const grid *cells) {
    bool separated = false;
    for (size_t id = 0; id < cells->values->len; id++) {
        const char *cell = grid_value_at(cells, id)->cell;
        if (is_bracketed(cell))
            return true;
        separated |= strpbrk(cell, ",;|") != NULL;
    }
    g_autoptr(GPtrArray) wholes = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GHashTable) whole_of = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (size_t id = 0; separated && id < cells->values->len; id++) {
        const char *cell = grid_value_at(cells, id)->cell;
        g_autoptr(GPtrArray) names = label_list_split(cell, FORM_LIST);
        char *whole = cell_key(cell);
        g_ptr_array_add(wholes, whole);
        for (size_t i = 0; i < names->len && i < MAX_LABELS; i++) {
            char *key = cell_key(names->pdata[i]);
            const char *earlier = g_hash_table_lookup(whole_of, key);
            g_hash_table_insert(whole_of, key, whole);
            if (earlier && earlier != whole && strcmp(earlier, whole) != 0)
                return true;
        }
    }
    return false;
}

/* Many labels have a space in them. So every word of every cell must be some cell's whole label. */
static bool has_word_lists(const grid *cells) {
    g_autoptr(GHashTable) wholes = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (size_t id = 0; id < cells->values->len; id++)
        g_hash_table_add(wholes, cell_key(grid_value_at(cells, id)->cell));
    bool several = false;
    for (size_t id = 0; id < cells->values->len; id++) {
        g_autoptr(GPtrArray) words = label_list_split(grid_value_at(cells, id)->cell, FORM_WORDS);
        several |= words->len > 1;
        for (size_t i = 0; i < words->len; i++) {
            g_autofree char *key = cell_key(words->pdata[i]);
            if (!g_hash_table_contains(wholes, key))
                return false;
        }
    }
    return several;
}

static emo_status one_column_form(const grid *cells, form_hints hints, const value_census *census,
                                  label_form *out, emo_error *error) {
    const bool numeric = census->numbers == census->values;
    *out = FORM_RATINGS;
    if (census->has_point && 2 * census->numbers > census->values)
        return EMO_OK;
    if (numeric && census->pair && (hints.decimal_comma || census->must_be_decimal))
        return EMO_OK;
    if (numeric && census->pair)
        return FAIL(error, EMO_BAD_INPUT,
                    "\"%s\" on line %zu may be a rating or a list of two labels; pass --label-type "
                    "rating or --label-type multi",
                    census->pair->cell, census->pair->line);
    if (census->object)
        return FAIL(error, EMO_BAD_INPUT,
                    "the label on line %zu is a JSON object; list the labels' names, or give each "
                    "label a key of its own",
                    census->object->line);
    *out = has_lists(cells) ? FORM_LIST : has_word_lists(cells) ? FORM_WORDS : FORM_NAME;
    return EMO_OK;
}

/* A stray 2 among 0s and 1s is a fault to report, not a reason to take them all as ratings. */
static emo_status several_columns_form(const grid *cells, bool multi, const value_census *census,
                                       label_form *out, emo_error *error) {
    AUTO_FREE size_t *uses = NULL;
    TRY(grid_count_values(cells, &uses, error));
    size_t filled = 0, truths = 0;
    for (size_t id = 0; id < cells->values->len; id++) {
        const char *cell = grid_value_at(cells, id)->cell;
        filled += *cell ? uses[id] : 0;
        truths += cell_truth(cell) >= 0 ? uses[id] : 0;
    }
    if (multi || cells_are_mostly(truths, filled))
        *out = census->noes > 0 ? FORM_TRUTHS : FORM_TICKS;
    else
        *out = FORM_RATINGS;
    return EMO_OK;
}

emo_status label_form_find(const grid *cells, form_hints hints, label_form *out, emo_error *error) {
    const bool single = g_strcmp0(hints.type, "single") == 0;
    const bool multi = g_strcmp0(hints.type, "multi") == 0;
    const size_t columns = cells->columns->count;
    const value_census census = take_census(cells);
    const bool binary = census.yeses + census.noes == census.values;
    if (single && columns > 1)
        return FAIL(error, EMO_BAD_INPUT, "--label-type single takes one column, not %zu", columns);
    if (single)
        *out = FORM_NAME;
    else if (hints.type && !multi)
        *out = FORM_RATINGS;
    else if (cells->columns->majority > 0 && !binary)
        *out = FORM_VOTES;
    else if (columns == 1 && !hints.per_column && !multi)
        return one_column_form(cells, hints, &census, out, error);
    else if (columns == 1 && !hints.per_column && !binary)
        *out = has_word_lists(cells) ? FORM_WORDS : FORM_LIST;
    else
        return several_columns_form(cells, multi, &census, out, error);
    return EMO_OK;
}
