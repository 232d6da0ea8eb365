/* emotopic: does a labelled corpus, or a classifier trained on it, confuse topic with emotion?
 *
 * A job is one command with its options, which have the names of the command line's flags:
 *
 *     emo_job_new("audit", &job, &error);
 *     emo_job_set(job, "data", "reviews.csv", &error);
 *     emo_job_set(job, "output", "out", &error);
 *     emo_job_run(job, &result, &error);
 *     puts(emo_result_json(result));
 *
 * Strings are UTF-8. `error` may be NULL. The library never prints or exits, and handles share
 * nothing: each may be used by one thread at a time. */
#ifndef EMOTOPIC_H
#define EMOTOPIC_H

#include <stdbool.h>
#include <stddef.h>

#ifdef __cplusplus
extern "C" {
#endif

#define EMO_VERSION "0.1.0"
#define EMO_API __attribute__((visibility("default")))

typedef enum emo_status {
    EMO_OK = 0,
    EMO_FAILED,      /* the machine let us down: disk, network, device, a diverged model */
    EMO_BAD_INPUT,   /* an option, a data file or a model file is wrong */
    EMO_NO_MEMORY,   /* the job does not fit */
    EMO_INTERRUPTED, /* the progress callback asked to stop */
} emo_status;

/* Filled in by a call that fails. The message names the file, row and value, and the remedy. */
typedef struct emo_error {
    emo_status status;
    char message[1024];
} emo_error;

/* Told that `done` of `total` units of `stage` are finished. A `total` of 0 makes `stage` a
 * one-line note for the user. Calls may come from any thread, but never two of one job at once.
 * Returning false stops the job with EMO_INTERRUPTED. */
typedef bool (*emo_progress_fn)(void *user, const char *stage, double done, double total);

/* Given `size` bytes of whole JSON lines by a command that streams. Returning false stops it. */
typedef bool (*emo_records_fn)(void *user, const char *lines, size_t size);

/* Jobs */

typedef struct emo_job emo_job;
typedef struct emo_result emo_result;

/* A job for `command`, with every option at its default. */
EMO_API emo_status emo_job_new(const char *command, emo_job **out, emo_error *error);

/* Checks and copies `value`. A switch takes "true" or "false"; NULL restores the default. */
EMO_API emo_status emo_job_set(emo_job *job, const char *name, const char *value, emo_error *error);

/* Copies `size` bytes into a file in memory, which never reaches a disk. Any option that takes a
 * file takes `*path`, until the job is freed or given that `name` again. The name, such as
 * "rows.csv", shows the format and stands for the data in messages. */
EMO_API emo_status emo_job_give(emo_job *job, const char *name, const void *bytes, size_t size,
                                const char **path, emo_error *error);

/* The option's value or default; NULL if it has neither. Valid until the option is set again. */
EMO_API const char *emo_job_get(const emo_job *job, const char *name);

EMO_API void emo_job_on_progress(emo_job *job, emo_progress_fn callback, void *user);

/* Without this, what a command streams is gathered in its result, as the array "records". */
EMO_API void emo_job_on_records(emo_job *job, emo_records_fn callback, void *user);

/* Runs the command. The job may be changed and run again. */
EMO_API emo_status emo_job_run(const emo_job *job, emo_result **out, emo_error *error);

/* One JSON object, and a few lines for people. Both last as long as the result. They quote the
 * user's data as it is, control codes included. */
EMO_API const char *emo_result_json(const emo_result *result);
EMO_API const char *emo_result_summary(const emo_result *result);

/* Whether an audit's gate ("fail-on", "against") tripped. The JSON's "gate" says on what. */
EMO_API bool emo_result_tripped(const emo_result *result);

/* Both take NULL. */
EMO_API void emo_job_free(emo_job *job);
EMO_API void emo_result_free(emo_result *result);

/* Models: a classifier or an encoder that stays loaded, and answers into the caller's arrays */

typedef struct emo_model emo_model;

typedef struct emo_output {
    const char *name;   /* such as "joy" */
    const char *target; /* "label" or "appraisal" */
    const char *task;   /* "single", "multi" or "rating" */
} emo_output;

/* Loads the model that a job for "predict" or "embed" would use. The job needs no data or output,
 * and may be freed afterwards. */
EMO_API emo_status emo_model_open(const emo_job *job, emo_model **out, emo_error *error);

/* The numbers that it gives for each text: a classifier's outputs, or an embedding's values. */
EMO_API size_t emo_model_width(const emo_model *model);

/* What a classifier's output means; false past the last. The strings last as long as the model. */
EMO_API bool emo_model_output_at(const emo_model *model, size_t index, emo_output *out);

/* The output for a label, however the training data spelt it ("Joy", "joy"; "1", "1.0"); or -1. */
EMO_API int emo_model_find(const emo_model *model, const char *label);

EMO_API void emo_model_on_progress(emo_model *model, emo_progress_fn callback, void *user);

/* Fills [count, width] `scores` with probabilities, ratings or embeddings. A classifier fills
 * `answers`, unless NULL, with 1 for each label that it chooses and 0 for the others, or with the
 * ratings. Row i is always that of texts[i]; for a NULL or blank text it is all NaN. */
EMO_API emo_status emo_model_run(emo_model *model, const char *const *texts, size_t count,
                                 float *scores, float *answers, emo_error *error);

/* As emo_job_run for a "predict" job, such as one that explains, but this classifier answers. The
 * job needs no "model", and its options for loading one are ignored. */
EMO_API emo_status emo_model_predict(emo_model *model, const emo_job *job, emo_result **out,
                                     emo_error *error);

EMO_API void emo_model_free(emo_model *model); /* takes NULL */

/* What there is, for help texts and bindings. These strings are never freed. */

typedef struct emo_command {
    const char *name, *summary, *example;
    bool streams; /* its answers go to the records callback */
} emo_command;

typedef struct emo_option {
    const char *name, *help, *section;
    const char *value;         /* what it takes, such as "N" or "yes|no"; NULL for a switch */
    const char *default_value; /* or NULL */
    char letter;               /* its short flag, or 0 */
    bool positional, required;
    bool several; /* it takes any number of values, joined by line feeds */
} emo_option;

/* Each counts from 0, and returns false past the end. */
EMO_API bool emo_command_at(size_t index, emo_command *out);
EMO_API bool emo_job_option_at(const emo_job *job, size_t index, emo_option *out);

/* The version of the library that is loaded; EMO_VERSION is that of this header. */
EMO_API const char *emo_version(void);

#ifdef __cplusplus
}
#endif

#endif
