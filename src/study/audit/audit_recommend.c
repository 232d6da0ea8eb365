#include "study/audit/audit_recommend.h"

#include <math.h>

#include "study/audit/audit_verdicts.h"
#include "study/estimate.h"

/* A few hundred validation rows hardly tell the balanced scores of good fixes apart. So a fix's
 * remaining reliance, of either sign, counts against it: this many points for each. */
static const double RELIANCE_COST = 0.25;

static finding reliance_of(const audit_state *state, size_t index) {
    return judge_method(state->subject, state->plan, state->scores[index]).reliance;
}

static double merit(const method_scores *scores) {
    const double reliance = scores->validation_reliance;
    return scores->validation_balanced - (isnan(reliance) ? 0 : RELIANCE_COST * fabs(reliance));
}

/* The valid fix that does best on validation rows; 0 if there is none. */
static size_t find_candidate(const audit_state *state) {
    size_t best = 0;
    for (size_t i = 1; i < state->methods.count; i++)
        if (!state->methods.methods[i]->is_control &&
            reliance_of(state, i).verdict != VERDICT_INVALID &&
            (best == 0 || merit(state->scores[i]) > merit(state->scores[best])))
            best = i;
    return best;
}

static bool tries_a_fix(const method_list *list) {
    for (size_t i = 1; i < list->count; i++)
        if (!list->methods[i]->is_control)
            return true;
    return false;
}

/* A fix may also gain by removing noise, such as words that distract. That is no cure for bias. */
static json_t *reasoning(const audit_state *state, size_t candidate, bool *taken) {
    *taken = false;
    if (!tries_a_fix(&state->methods))
        return json_string("No fix was tried.");
    if (candidate == 0)
        return json_string("Change nothing. No fix gave a valid classifier.");
    const method *fix = state->methods.methods[candidate];
    const estimate gain = state->scores[candidate]->balanced_gain;
    g_autofree char *change = change_text(gain);
    const verdict ruling = reliance_of(state, 0).verdict;
    if (ruling != VERDICT_FOUND)
        return json_sprintf("Change nothing. %s The most promising fix, %s (%s), changes the "
                            "balanced score by %s.",
                            ruling == VERDICT_NEGLIGIBLE
                                ? "No reliance on topics was found, so there is nothing to fix."
                                : "Reliance on topics could be neither shown nor ruled out.",
                            fix->title, fix->name, change);
    if (!(gain.value > gain.radius))
        return json_sprintf("Change nothing. The most promising fix, %s (%s), does not raise the "
                            "balanced score beyond noise: %s.",
                            fix->title, fix->name, change);
    *taken = true;
    return json_sprintf("Use %s (%s). It raises the balanced score beyond noise: %s.", fix->title,
                        fix->name, change);
}

json_t *recommendation_json(const audit_state *state) {
    const method *const *methods = state->methods.methods;
    const size_t candidate = find_candidate(state);
    bool taken;
    json_t *reason = reasoning(state, candidate, &taken);
    return json_pack("{ss ss? so}", "recommended", methods[taken ? candidate : 0]->name,
                     "candidate", candidate ? methods[candidate]->name : NULL, "recommendation",
                     reason);
}
