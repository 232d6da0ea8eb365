#include "corpus/subset.h"

#include <glib.h>
#include <string.h>

typedef struct selection {
    const int32_t *rows;
    size_t count;
} selection;

/* Points `*out` at the chosen rows of `values`, unless there are no `values`. */
static emo_status take_rows(const void *values, size_t row_bytes, selection chosen, void *out,
                            emo_error *error) {
    char *taken = NULL;
    if (values)
        TRY_ALLOC(taken, chosen.count * row_bytes, error);
    for (size_t i = 0; values && i < chosen.count; i++)
        memcpy(taken + i * row_bytes, (const char *)values + chosen.rows[i] * row_bytes, row_bytes);
    memcpy(out, &taken, sizeof taken);
    return EMO_OK;
}

static emo_status take_labels(const label_set *all, selection chosen, label_set *own,
                              emo_error *error) {
    *own = (label_set){all->task, all->count, g_strdupv(all->names), .low = all->low,
                       .high = all->high};
    TRY(take_rows(all->values, all->count * sizeof *all->values, chosen, &own->values, error));
    TRY(take_rows(all->votes, all->count * sizeof *all->votes, chosen, &own->votes, error));
    return take_rows(all->classes, sizeof *all->classes, chosen, &own->classes, error);
}

static emo_status take_categories(const category_set *all, selection chosen, category_set *own,
                                  emo_error *error) {
    *own = (category_set){.count = all->count, .names = g_strdupv(all->names)};
    return take_rows(all->ids, sizeof *all->ids, chosen, &own->ids, error);
}

/* Texts and units are numbered again as they first appear in canonical order. */
static emo_status arrange(const corpus *whole, selection chosen, corpus *part, emo_error *error) {
    AUTO_FREE int32_t *places = NULL, *units = NULL; /* from 1; 0 for what is left out */
    TRY_ALLOC(places, whole->rows, error);
    TRY_ALLOC(units, whole->unit_count, error);
    TRY_ALLOC(part->order, chosen.count, error);
    TRY_ALLOC(part->texts, chosen.count, error);
    TRY_ALLOC(part->text_ids, chosen.count, error);
    TRY_ALLOC(part->units, chosen.count, error);
    for (size_t i = 0; i < chosen.count; i++)
        places[chosen.rows[i]] = (int32_t)i + 1;
    for (size_t i = 0; i < whole->rows; i++) {
        const int32_t row = whole->order[i], place = places[row] - 1;
        if (place < 0)
            continue;
        if (!part->text_count || part->texts[part->text_count - 1] != corpus_text(whole, row))
            part->texts[part->text_count++] = corpus_text(whole, row);
        if (!units[whole->units[row]])
            units[whole->units[row]] = (int32_t)++part->unit_count;
        part->order[part->rows++] = place;
        part->text_ids[place] = (int32_t)part->text_count - 1;
        part->units[place] = units[whole->units[row]] - 1;
    }
    return EMO_OK;
}

emo_status corpus_subset(const corpus *whole, const int32_t *rows, size_t count, corpus **out,
                         emo_error *error) {
    const selection chosen = {rows, count};
    AUTO(corpus) part = NULL;
    TRY_ALLOC(part, 1, error);
    part->path = g_strdup(whole->path);
    TRY(arrange(whole, chosen, part, error));
    TRY(take_rows(whole->row_numbers, sizeof(int32_t), chosen, &part->row_numbers, error));
    TRY(take_labels(&whole->labels, chosen, &part->labels, error));
    TRY(take_labels(&whole->appraisals, chosen, &part->appraisals, error));
    TRY(take_categories(&whole->topics, chosen, &part->topics, error));
    TRY(take_categories(&whole->groups, chosen, &part->groups, error));
    TRY(take_categories(&whole->gold, chosen, &part->gold, error));
    *out = TAKE(part);
    return EMO_OK;
}
