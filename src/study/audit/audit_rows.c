#include "study/audit/audit_rows.h"

#include <math.h>

static audit_row describe_row(const audit_subject *subject, const audit_plan *plan, size_t i) {
    const corpus *source = subject->source;
    const size_t row = (size_t)source->order[i];
    const float *place = subject->topics.set->map + 2 * (size_t)subject->text_of[i];
    return (audit_row){.number = (size_t)source->row_numbers[row],
                       .text = corpus_text(source, row),
                       .truth = source->labels.values + row * source->labels.count,
                       .topic = subject->listed->row_topics[i],
                       .unseen_model = plan->runs ? plan->columns[i] : MODEL_SEEN,
                       .x = place[0],
                       .y = place[1],
                       .tested = plan_tests(plan, i),
                       .against_topic = topic_table_is_against(subject->topics.headline, i)};
}

/* Scaling back could round across a rating that equals the mean, so the bound is a rating itself.
 */
static float highest_absent(const audit_subject *subject, const audit_details *details, int label) {
    float highest = subject->lowest[label];
    for (size_t i = 0; i < subject->data.rows; i++)
        if (!sample_has(&subject->data, i, label))
            highest = fmaxf(highest, details->rows[subject->source->order[i]].truth[label]);
    return highest;
}

emo_status audit_rows_new(const audit_subject *subject, const audit_plan *plan, size_t methods,
                          audit_details **out, emo_error *error) {
    const sample *data = &subject->data;
    AUTO(audit_details) details = NULL;
    TRY_ALLOC(details, 1, error);
    *details = (audit_details){.task = data->task,
                               .row_count = data->rows,
                               .labels = data->labels,
                               .methods = (int)methods,
                               .held_out = (int)plan->held_out};
    TRY_ALLOC(details->rows, data->rows, error);
    TRY_ALLOC(details->present_above, data->labels, error);
    TRY_ALLOC(details->lowest, data->labels, error);
    TRY_ALLOC(details->highest, data->labels, error);
    TRY_ALLOC(details->answers, details_index(details, (int)methods, MODEL_SEEN, 0), error);
    for (size_t i = 0; i < data->rows; i++)
        details->rows[subject->source->order[i]] = describe_row(subject, plan, i);
    for (int label = 0; label < data->labels; label++) {
        details->lowest[label] = subject->lowest[label];
        details->highest[label] = subject->highest[label];
        details->present_above[label] = data->task == TASK_RATING
                                            ? highest_absent(subject, details, label)
                                            : data->present_above[label];
    }
    *out = TAKE(details);
    return EMO_OK;
}

void audit_rows_answer(audit_details *details, const audit_subject *subject, size_t method_index,
                       int which_model, const float *answers) {
    for (size_t i = 0; i < details->row_count; i++) {
        const size_t row = (size_t)subject->source->order[i];
        uint8_t *steps =
            details->answers + details_index(details, (int)method_index, which_model, row);
        for (int label = 0; label < details->labels; label++)
            steps[label] = (uint8_t)lrintf(answers[i * details->labels + label] * ANSWER_STEPS);
    }
}
