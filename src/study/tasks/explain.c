#include "study/tasks/explain.h"

#include "store/json_value.h"
#include "study/classifiers/answers.h"

typedef struct appraisal_role {
    const char *name, *note;
} appraisal_role;

static appraisal_role role_of(const task_model *saved) {
    if (!saved->text)
        return (appraisal_role){"given", "The label follows from the given appraisals alone."};
    if (saved->task == JOINT)
        return (appraisal_role){"informed",
                                "The text decided, and these appraisals shifted its scores."};
    if (saved->step)
        return (appraisal_role){"decided", "The label follows from these appraisals alone."};
    if (saved->info.target_count > 1)
        return (appraisal_role){"alongside", "These appraisals are only predicted alongside the "
                                             "label, and did not decide it."};
    if (saved->task == TEXT_TO_APPRAISAL)
        return (appraisal_role){"answer", "The appraisals are this model's answer."};
    return (appraisal_role){"none", "This model knows no appraisals."};
}

static json_t *profile_json(const task_model *saved, answer_case given) {
    const int last = saved->info.target_count - 1;
    const target_info *meaning = saved->text ? &saved->info.targets[last] : &saved->appraisals;
    g_autofree float *predicted = g_new(float, 2 * (size_t)meaning->count);
    const float *scores = saved->text ? predicted : given.grounds;
    const float *values = given.grounds ? given.grounds : predicted + meaning->count;
    if (saved->text)
        answer_row(meaning, target_logits(&saved->info, last, given.logits, 1).first, predicted,
                   predicted + meaning->count);
    json_t *profile = json_array();
    for (int a = 0; a < meaning->count; a++)
        json_array_append_new(profile,
                              json_pack("{s:s, s:o, s:o}", "name", meaning->labels[a], "score",
                                        json_float(scores[a]), "value", json_float(values[a])));
    return profile;
}

emo_status explain(task_model *saved, answer_case given, json_t *explanation, emo_error *error) {
    const appraisal_role role = role_of(saved);
    json_object_update_new(explanation, json_pack("{s:s*, s:s, s:s}", "text", given.text,
                                                  "appraisal_role", role.name, "note", role.note));
    if (!g_str_equal(role.name, "none"))
        json_object_update_new(explanation, json_pack("{s:o, s:o, s:o}", "appraisals",
                                                      profile_json(saved, given), "low",
                                                      json_float(saved->scale.low), "high",
                                                      json_float(saved->scale.high)));
    if (given.text)
        TRY(explain_words(saved, given.text, explanation, error));
    if (saved->step && saved->info.targets[0].task == TASK_SINGLE)
        TRY(explain_second_step(saved, given, explanation, error));
    return EMO_OK;
}
