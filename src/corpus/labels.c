#include "corpus/labels.h"

#include "corpus/cell.h"
#include "corpus/names.h"

bool labels_complete(const grid *cells, label_form form, size_t row) {
    const bool empty_means_none = form_is_list(form) || form == FORM_TICKS;
    const int32_t *ids = grid_row(cells, row);
    for (size_t c = 0; c < cells->columns->count; c++)
        if (ids[c] == GRID_MISSING || (!empty_means_none && !*grid_value_at(cells, ids[c])->cell))
            return false;
    return true;
}

static emo_status bad_value(const grid *cells, const grid_value *value, const char *complaint,
                            emo_error *error) {
    g_autofree char *start =
        g_utf8_substring(value->cell, 0, MIN(g_utf8_strlen(value->cell, -1), 60));
    return FAIL(error, EMO_BAD_INPUT, "line %zu, column \"%s\": \"%s\" %s", value->line,
                cells->columns->names[value->column], start, complaint);
}

emo_status categories_build(const grid *cells, const char *nothing, category_set *out,
                            emo_error *error) {
    AUTO_FREE size_t *uses = NULL;
    AUTO_FREE const pooled_name **name_of = NULL;
    TRY(grid_count_values(cells, &uses, error));
    TRY_ALLOC(name_of, cells->values->len, error);
    TRY_ALLOC_DENSE(out->ids, cells->rows, error);
    if (!memory_has_room(cells->values->len, POOLED_NAME_BYTES))
        return FAIL_MEMORY(error, "the names in a column");
    g_autoptr(name_pool) pool = name_pool_new();
    for (size_t id = 0; id < cells->values->len; id++) {
        const char *cell = grid_value_at(cells, id)->cell;
        g_autofree char *key = nothing ? cell_key(cell) : NULL;
        if (uses[id] > 0 && *cell && (!nothing || strcmp(key, nothing) != 0))
            name_of[id] = name_pool_add(pool, cell, uses[id]);
    }
    out->count = name_pool_size(pool);
    out->names = name_pool_sort(pool);
    for (size_t r = 0; r < cells->rows; r++) {
        const int32_t id = *grid_row(cells, r);
        out->ids[r] = id != GRID_MISSING && name_of[id] ? name_of[id]->index : -1;
    }
    return EMO_OK;
}

static emo_status too_many_labels(const grid *cells, emo_error *error) {
    return FAIL(error, EMO_BAD_INPUT,
                "column \"%s\" has more labels than the limit of %d; pass another --label, or "
                "--label-type rating for numbers",
                cells->columns->names[0], MAX_LABELS);
}

static emo_status build_from_names(const grid *cells, label_set *out, emo_error *error) {
    category_set classes = {0};
    TRY(categories_build(cells, NULL, &classes, error));
    *out = (label_set){.task = TASK_SINGLE,
                       .count = classes.count,
                       .names = classes.names,
                       .classes = classes.ids};
    if (out->count > MAX_LABELS)
        return too_many_labels(cells, error);
    TRY_ALLOC_DENSE(out->values, cells->rows * out->count, error);
    for (size_t r = 0; r < cells->rows; r++)
        out->values[r * out->count + out->classes[r]] = 1;
    return EMO_OK;
}

/* Appends the cell's names to `pooled`. */
static emo_status pool_list(const grid *cells, label_form form, size_t id, size_t uses,
                            name_pool *pool, GPtrArray *pooled, emo_error *error) {
    const grid_value *value = grid_value_at(cells, id);
    g_autoptr(GPtrArray) names = label_list_split(value->cell, form);
    size_t bits = 0;
    for (size_t i = 0; i < names->len; i++) {
        const pooled_name *name = name_pool_add(pool, names->pdata[i], uses);
        g_ptr_array_add(pooled, (gpointer)name);
        bits += name->number == 0 || name->number == 1;
        if (name_pool_size(pool) > MAX_LABELS)
            return too_many_labels(cells, error);
    }
    if (bits > 2)
        return bad_value(cells, value,
                         "is a 0/1 vector; list the labels' names, or give each label a column",
                         error);
    return EMO_OK;
}

static emo_status build_from_lists(const grid *cells, label_form form, label_set *out,
                                   emo_error *error) {
    AUTO_FREE size_t *uses = NULL;
    AUTO_FREE size_t *starts = NULL; /* of each value's names in `pooled` */
    TRY(grid_count_values(cells, &uses, error));
    TRY_ALLOC(starts, cells->values->len + 1, error);
    g_autoptr(name_pool) pool = name_pool_new();
    g_autoptr(GPtrArray) pooled = g_ptr_array_new();
    for (size_t id = 0; id < cells->values->len; id++) {
        if (uses[id] > 0)
            TRY(pool_list(cells, form, id, uses[id], pool, pooled, error));
        starts[id + 1] = pooled->len;
    }
    *out = (label_set){
        .task = TASK_MULTI, .count = name_pool_size(pool), .names = name_pool_sort(pool)};
    if (out->count == 0)
        return FAIL(error, EMO_BAD_INPUT, "every list in column \"%s\" is empty",
                    cells->columns->names[0]);
    TRY_ALLOC_DENSE(out->values, cells->rows * out->count, error);
    for (size_t r = 0; r < cells->rows; r++) {
        const int32_t id = *grid_row(cells, r);
        for (size_t i = starts[id]; i < starts[id + 1]; i++)
            out->values[r * out->count + ((const pooled_name *)pooled->pdata[i])->index] = 1;
    }
    return EMO_OK;
}

static emo_status parse_value(const grid *cells, label_form form, size_t id, float *out,
                              emo_error *error) {
    const grid_value *value = grid_value_at(cells, id);
    double number = 0;
    if (*value->cell && (form == FORM_TRUTHS || form == FORM_TICKS)) {
        number = cell_truth(value->cell);
        if (number < 0)
            return bad_value(cells, value,
                             "is neither 0 nor 1; for ratings, pass --label-type rating", error);
    } else if (*value->cell && !cell_number(value->cell, &number)) {
        return bad_value(cells, value,
                         "is not a number; a rating must be one, and so must every cell when "
                         "there are several label columns",
                         error);
    }
    /* Adding 0 turns -0 into 0, so that equal values have equal bytes. */
    *out = (float)number + 0.0F;
    return EMO_OK;
}

static emo_status take_majority(const grid *cells, label_set *out, emo_error *error) {
    const float majority = (float)cells->columns->majority;
    TRY_ALLOC_DENSE(out->votes, cells->rows * out->count, error);
    for (size_t i = 0; i < cells->rows * out->count; i++) {
        out->votes[i] = out->values[i] / (2 * majority - 1);
        out->values[i] = (float)(out->values[i] >= majority);
    }
    return EMO_OK;
}

static emo_status build_from_columns(const grid *cells, label_form form, label_set *out,
                                     emo_error *error) {
    AUTO_FREE float *numbers = NULL;
    TRY_ALLOC(numbers, cells->values->len, error);
    for (size_t id = 0; id < cells->values->len; id++)
        TRY(parse_value(cells, form, id, &numbers[id], error));
    *out = (label_set){.task = form == FORM_RATINGS ? TASK_RATING : TASK_MULTI,
                       .count = cells->columns->count,
                       .names = g_strdupv(cells->columns->names)};
    TRY_ALLOC_DENSE(out->values, cells->rows * out->count, error);
    const int32_t *ids = grid_row(cells, 0);
    for (size_t i = 0; i < cells->rows * out->count; i++)
        out->values[i] = numbers[ids[i]];
    return form == FORM_VOTES ? take_majority(cells, out, error) : EMO_OK;
}

emo_status labels_build(const grid *cells, label_form form, label_set *out, emo_error *error) {
    if (form == FORM_NAME)
        TRY(build_from_names(cells, out, error));
    else if (form_is_list(form))
        TRY(build_from_lists(cells, form, out, error));
    else
        TRY(build_from_columns(cells, form, out, error));
    out->low = form == FORM_RATINGS ? out->values[0] : 0;
    out->high = form == FORM_RATINGS ? out->values[0] : 1;
    for (size_t i = 0; form == FORM_RATINGS && i < cells->rows * out->count; i++) {
        out->low = MIN(out->low, out->values[i]);
        out->high = MAX(out->high, out->values[i]);
    }
    return EMO_OK;
}

const char *task_name(task_kind task) {
    static const char *const names[] = {
        [TASK_SINGLE] = "single", [TASK_MULTI] = "multi", [TASK_RATING] = "rating"};
    return names[task];
}
