#include "arguments.h"

#include <glib.h>
#include <string.h>

static emo_status refuse(emo_error *error, const char *word, const char *complaint) {
    g_snprintf(error->message, sizeof error->message, "%s %s", word, complaint);
    return error->status = EMO_BAD_INPUT;
}

static emo_status set_positional(emo_job *job, const char *word, emo_error *error) {
    emo_option option;
    for (size_t i = 0; emo_job_option_at(job, i, &option); i++) {
        const char *earlier = emo_job_get(job, option.name);
        if (!option.positional || (earlier && !option.several))
            continue;
        g_autofree char *value = earlier ? g_strjoin("\n", earlier, word, NULL) : g_strdup(word);
        return emo_job_set(job, option.name, value, error);
    }
    g_autofree char *quoted = g_strdup_printf("\"%s\"", word);
    return refuse(error, quoted,
                  "is one argument too many; quote a name that has spaces, and join "
                  "columns with commas");
}

static bool find_flag(const emo_job *job, const char *flag, emo_option *out) {
    for (size_t i = 0; emo_job_option_at(job, i, out); i++)
        if (flag[1] == '-' ? strcmp(flag + 2, out->name) == 0 : flag[1] == out->letter && !flag[2])
            return true;
    return false;
}

/* Moves `*word` on to the flag's value, if that is a word of its own. */
static emo_status set_flag(emo_job *job, char ***word, emo_error *error) {
    g_auto(GStrv) halves = g_strsplit(**word, "=", 2);
    const char *flag = halves[0], *value = halves[1];
    emo_option option;
    if (!find_flag(job, flag, &option)) {
        /* The library knows the nearest name. It accepts one that lacks only a dash. */
        const emo_status status = emo_job_set(job, flag + strspn(flag, "-"), NULL, error);
        return status != EMO_OK ? status : refuse(error, flag, "needs two dashes");
    }
    if (!value && !option.value)
        value = "true";
    if (!value) {
        value = *++*word;
        if (!value || (g_str_has_prefix(value, "--") && !strstr(option.value, "--"))) {
            g_autofree char *complaint = g_strdup_printf("needs a value: %s", option.value);
            return refuse(error, flag, complaint);
        }
    }
    return emo_job_set(job, option.name, value, error);
}

emo_status arguments_parse(emo_job *job, char **words, emo_error *error) {
    emo_status status = EMO_OK;
    bool flags_ended = false;
    for (char **word = words; status == EMO_OK && *word; word++) {
        if (flags_ended || (*word)[0] != '-' || !(*word)[1])
            status = set_positional(job, *word, error);
        else if (strcmp(*word, "--") == 0)
            flags_ended = true;
        else
            status = set_flag(job, &word, error);
    }
    return status;
}
