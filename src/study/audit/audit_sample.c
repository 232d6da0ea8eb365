#include "study/audit/audit_sample.h"

#include <string.h>

#include "base/random.h"
#include "corpus/subset.h"

/* Selection sampling (Knuth's algorithm S), over the canonical order. Surplus copies would be set
 * aside again, so they take no places. */
static emo_status draw_rows(const audit_subject *whole, size_t count, int32_t *rows,
                            emo_error *error) {
    const corpus *source = whole->source;
    AUTO_FREE bool *drawn = NULL;
    TRY_ALLOC(drawn, source->rows, error);
    rng random = rng_derive((uint64_t)whole->options->seed, "audit sample", 0);
    for (size_t i = 0, left = source->rows - whole->surplus_count; i < source->rows; i++)
        if (!whole->surplus[i] && rng_below(&random, left--) < count) {
            drawn[source->order[i]] = true;
            count--;
        }
    for (size_t row = 0; row < source->rows; row++)
        if (drawn[row])
            *rows++ = (int32_t)row;
    return EMO_OK;
}

emo_status audit_sample_texts(const audit_sample *self, const float *values, int width, float **out,
                              emo_error *error) {
    const corpus *part = self->source, *whole = self->whole->source;
    TRY_ALLOC(*out, part->text_count * width, error);
    for (size_t row = 0; row < part->rows; row++)
        memcpy(*out + (size_t)part->text_ids[row] * width,
               values + (size_t)whole->text_ids[self->origins[row]] * width,
               width * sizeof *values);
    return EMO_OK;
}

/* The topics keep their ids and their words. Nothing comes of a set that is NULL. */
static emo_status take_topics(const audit_sample *self, const topic_set *all, topic_set **out,
                              emo_error *error) {
    if (!all)
        return EMO_OK;
    TRY_ALLOC(*out, 1, error);
    topic_set *set = *out;
    *set = (topic_set){.discovered = all->discovered, .by_lda = all->by_lda, .count = all->count};
    TRY_ALLOC(set->topics, set->count, error);
    TRY_ALLOC(set->row_topics, self->source->rows, error);
    for (size_t id = 0; id < set->count; id++) {
        topic *own = &set->topics[id];
        *own = all->topics[id];
        own->size = 0;
        own->name = g_strdup(own->name);
        for (size_t i = 0; i < own->word_count; i++)
            own->words[i] = g_strdup(own->words[i]);
    }
    for (size_t row = 0; row < self->source->rows; row++) {
        const int32_t id = set->row_topics[row] = all->row_topics[self->origins[row]];
        ++*(id == OUTLIER ? &set->outliers : &set->topics[id].size);
    }
    return all->map ? audit_sample_texts(self, all->map, 2, &set->map, error) : EMO_OK;
}

emo_status audit_sample_new(const audit_subject *whole, const progress *listener,
                            audit_sample **out, emo_error *error) {
    const size_t count = (size_t)whole->options->sample;
    if (!count || whole->source->rows - whole->surplus_count <= count)
        return EMO_OK;
    progress_note(listener, "The classifiers get a random %zu of the %zu rows; see --sample.",
                  count, whole->source->rows);
    AUTO(audit_sample) self = NULL;
    TRY_ALLOC(self, 1, error);
    self->whole = whole;
    TRY_ALLOC(self->origins, count, error);
    TRY(draw_rows(whole, count, self->origins, error));
    TRY(corpus_subset(whole->source, self->origins, count, &self->source, error));
    if (audit_check_corpus(self->source, NULL) != EMO_OK)
        return FAIL(error, EMO_BAD_INPUT,
                    "%s: a sample of %zu rows has too few different texts, groups or labels for an "
                    "audit; pass a larger --sample, or 0 for all rows",
                    whole->source->path, count);

    TRY_ALLOC(self->subject, 1, error);
    audit_subject *subject = self->subject;
    *subject = (audit_subject){.options = whole->options, .source = self->source};
    TRY(take_topics(self, whole->topics.set, &subject->topics.set, error));
    TRY(take_topics(self, whole->check.set, &subject->check.set, error));
    TRY(audit_subject_measure(subject, listener, error));
    *out = TAKE(self);
    return EMO_OK;
}

void audit_sample_free(audit_sample *self) {
    if (!self)
        return;
    audit_subject_free(self->subject);
    corpus_free(self->source);
    free(self->origins);
    free(self);
}

void audit_sample_detach(const audit_sample *self, audit_details *details) {
    for (size_t row = 0; self && row < details->row_count; row++)
        details->rows[row].truth =
            self->whole->source->labels.values + (size_t)self->origins[row] * details->labels;
}

json_t *audit_sample_json(const audit_sample *self) {
    if (!self)
        return json_null();
    return json_pack("{sI sI sI}", "rows", (json_int_t)self->source->rows, "distinct_texts",
                     (json_int_t)self->source->text_count, "units",
                     (json_int_t)self->source->unit_count);
}
