#include "study/audit/audit_subject.h"

#include <math.h>
#include <string.h>

#include "base/arrays.h"

/* About this share of the clusters of planted feelings get past the list of emotion words. */
#define FEELINGS_MISSED 0.1

/* A unit is scored by models that saw none of it, and intervals come from how units differ. With
 * most texts in one, those models would learn from few, and the intervals be far too narrow. */
static emo_status check_largest_unit(const corpus *source, emo_error *error) {
    AUTO_FREE size_t *texts = NULL;
    TRY_ALLOC(texts, source->unit_count, error);
    size_t largest = 0;
    for (size_t i = 0; i < source->rows; i++) {
        const int32_t row = source->order[i];
        if (i == 0 || source->text_ids[row] != source->text_ids[source->order[i - 1]])
            texts[source->units[row]]++;
        largest = MAX(largest, texts[source->units[row]]);
    }
    if (2 * largest > source->text_count)
        return FAIL(error, EMO_BAD_INPUT,
                    "%s: %zu of the %zu different texts are in one group, or in groups that share "
                    "texts, and an audit needs that to be at most half; empty the cells that stand "
                    "for no group, remove the shared texts, or leave out --group",
                    source->path, largest, source->text_count);
    return EMO_OK;
}

emo_status audit_check_corpus(const corpus *source, emo_error *error) {
    if (source->text_count < FEWEST_AUDIT_UNITS)
        return FAIL(error, EMO_BAD_INPUT,
                    "%s: an audit needs at least %d different texts, and about a thousand for firm "
                    "verdicts; it has %zu",
                    source->path, FEWEST_AUDIT_UNITS, source->text_count);
    if (source->unit_count < FEWEST_AUDIT_UNITS)
        return FAIL(error, EMO_BAD_INPUT,
                    "%s: an audit needs at least %d groups that share no text, and it has %zu; "
                    "name a finer column with --group, or leave that out",
                    source->path, FEWEST_AUDIT_UNITS, source->unit_count);
    if (!rows_differ(source->labels.values, source->rows, source->labels.count))
        return FAIL(error, EMO_BAD_INPUT,
                    "%s: every row has the same label, and an audit needs at least two different "
                    "labels; name the right column with --label",
                    source->path);
    if (source->topics.count > MOST_GIVEN_TOPICS)
        return FAIL(error, EMO_BAD_INPUT,
                    "%s: column %s holds %zu different topics, and an audit takes at most %d; "
                    "merge them, or leave out --topic to have topics found",
                    source->path, source->columns.topic, source->topics.count, MOST_GIVEN_TOPICS);
    return check_largest_unit(source, error);
}

/* Copies are kept at even steps of the canonical order, and so in their labels' proportions. */
static emo_status mark_surplus(audit_subject *subject, emo_error *error) {
    const corpus *source = subject->source;
    const size_t limit = MAX(COPIES_KEPT, source->text_count / TEXTS_PER_COPY);
    AUTO(partition) copies = NULL;
    TRY_ALLOC(subject->surplus, source->rows, error);
    TRY(partition_new(subject->text_of, source->rows, source->text_count, &copies, error));
    for (size_t text = 0; text < source->text_count; text++) {
        const row_list rows = partition_class(copies, text);
        for (size_t i = 0; i < rows.count; i++) {
            const bool surplus = (i + 1) * limit / rows.count == i * limit / rows.count;
            subject->surplus[rows.rows[i]] = surplus;
            subject->surplus_count += surplus;
        }
    }
    return EMO_OK;
}

/* Each rating is scaled by its own range, and split at its mean wherever rows are counted. */
static void scale_rating(audit_subject *subject, int label) {
    sample *data = &subject->data;
    float *column = subject->truth + label;
    float lowest = INFINITY, highest = -INFINITY;
    for (size_t row = 0; row < data->rows; row++) {
        lowest = fminf(lowest, column[row * data->labels]);
        highest = fmaxf(highest, column[row * data->labels]);
    }
    double sum = 0, squares = 0;
    for (size_t row = 0; row < data->rows; row++) {
        float *value = &column[row * data->labels];
        *value = highest > lowest ? (*value - lowest) / (highest - lowest) : 0;
        sum += subject->surplus[row] ? 0 : *value;
        squares += subject->surplus[row] ? 0 : (double)*value * *value;
    }
    const double kept = (double)(data->rows - subject->surplus_count), mean = sum / kept;
    data->variance += (squares / kept - mean * mean) / data->labels;
    subject->lowest[label] = lowest;
    subject->highest[label] = highest;
    subject->present_above[label] = (float)mean;
}

static emo_status take_labels(audit_subject *subject, emo_error *error) {
    const corpus *source = subject->source;
    const size_t labels = source->labels.count;
    TRY_ALLOC(subject->truth, source->rows * labels, error);
    TRY_ALLOC(subject->present_above, labels, error);
    TRY_ALLOC(subject->lowest, labels, error);
    TRY_ALLOC(subject->highest, labels, error);
    TRY_ALLOC(subject->units, source->rows, error);
    TRY_ALLOC(subject->text_of, source->rows, error);
    subject->data = (sample){.task = source->labels.task,
                             .rows = source->rows,
                             .labels = (int)labels,
                             .truth = subject->truth,
                             .present_above = subject->present_above,
                             .units = subject->units,
                             .unit_count = source->unit_count};
    for (size_t i = 0; i < source->rows; i++) {
        const size_t row = (size_t)source->order[i];
        memcpy(subject->truth + i * labels, source->labels.values + row * labels,
               labels * sizeof *subject->truth);
        subject->units[i] = source->units[row];
        subject->text_of[i] = source->text_ids[row];
    }
    TRY(mark_surplus(subject, error));
    for (int label = 0; label < (int)labels; label++) {
        subject->highest[label] = 1;
        subject->present_above[label] = 0.5F;
        if (source->labels.task == TASK_RATING)
            scale_rating(subject, label);
    }
    return EMO_OK;
}

static emo_status take_view(const audit_subject *subject, const progress *listener,
                            topic_view *view, emo_error *error) {
    const sample *data = &subject->data;
    AUTO_FREE int32_t *row_topics = NULL;
    TRY_ALLOC(row_topics, data->rows, error);
    for (size_t i = 0; i < data->rows; i++)
        row_topics[i] =
            subject->surplus[i] ? OUTLIER : view->set->row_topics[subject->source->order[i]];
    TRY(topic_table_new(data, row_topics, view->set->count, &view->all, error));
    for (size_t i = 0; i < data->rows; i++)
        if (row_topics[i] != OUTLIER && view->set->topics[row_topics[i]].names_feelings)
            row_topics[i] = OUTLIER;
    TRY(topic_table_new(data, row_topics, view->set->count, &view->headline, error));
    return association_measure(view->headline, (uint64_t)subject->options->seed, listener,
                               &view->tie, NULL, error);
}

static emo_status list_cells(audit_subject *subject, const progress *listener, emo_error *error) {
    const topic_set *set = subject->topics.set;
    const sample *data = &subject->data;
    AUTO_FREE int32_t *row_topics = NULL;
    TRY_ALLOC(row_topics, data->rows, error);
    TRY_ALLOC(subject->significant, set->count * data->labels, error);
    for (size_t i = 0; i < data->rows; i++)
        row_topics[i] = set->row_topics[subject->source->order[i]];
    TRY(topic_table_new(data, row_topics, set->count, &subject->listed, error));
    association unused;
    return association_measure(subject->listed, (uint64_t)subject->options->seed, listener, &unused,
                               subject->significant, error);
}

emo_status audit_subject_measure(audit_subject *subject, const progress *listener,
                                 emo_error *error) {
    TRY(take_labels(subject, error));
    TRY(take_view(subject, listener, &subject->topics, error));
    if (subject->check.set) {
        TRY(take_view(subject, listener, &subject->check, error));
        TRY(association_sorting_radius(subject->topics.headline, subject->topics.all,
                                       FEELINGS_MISSED, &subject->sorting_radius, error));
    }
    TRY(list_cells(subject, listener, error));
    return topic_table_weights(subject->topics.headline, &subject->weights, error);
}

emo_status audit_subject_new(const topic_request *request, const progress *listener,
                             audit_subject **out, emo_error *error) {
    AUTO(audit_subject) subject = NULL;
    TRY_ALLOC(subject, 1, error);
    subject->options = request->options;
    subject->source = request->data;

    topic_request asked = *request;
    asked.map = true;
    TRY(topics_of_corpus(&asked, listener, &subject->topics.set, error));
    if (subject->topics.set->discovered) {
        asked.map = false;
        asked.erase_labels = true;
        TRY(topics_of_corpus(&asked, listener, &subject->check.set, error));
    }
    TRY(audit_subject_measure(subject, listener, error));
    *out = TAKE(subject);
    return EMO_OK;
}

static void clear_view(topic_view *view) {
    topic_set_free(view->set);
    topic_table_free(view->all);
    topic_table_free(view->headline);
}

void audit_subject_free(audit_subject *subject) {
    if (!subject)
        return;
    clear_view(&subject->topics);
    clear_view(&subject->check);
    topic_table_free(subject->listed);
    free(subject->surplus);
    free(subject->text_of);
    free(subject->lowest);
    free(subject->highest);
    free(subject->significant);
    free(subject->weights);
    free(subject->truth);
    free(subject->present_above);
    free(subject->units);
    free(subject);
}
