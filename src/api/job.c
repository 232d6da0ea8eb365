#include "api/job.h"

#include <omp.h>
#include <string.h>

#include "api/cores.h"
#include "base/memory.h"
#include "corpus/suggest.h"

const char *emo_version(void) {
    return EMO_VERSION;
}

emo_status emo_job_new(const char *name, emo_job **out, emo_error *error) {
    *out = NULL;
    const command *found;
    TRY(command_find(name ? name : "", &found, error));
    TRY_ALLOC(*out, 1, error);
    (*out)->command = found;
    (*out)->values = g_hash_table_new_full(g_str_hash, g_str_equal, NULL, g_free);
    return EMO_OK;
}

void emo_job_free(emo_job *job) {
    if (!job)
        return;
    g_hash_table_unref(job->values);
    memory_files_clear(&job->given);
    free(job);
}

emo_status job_copy(const emo_job *job, emo_job **out, emo_error *error) {
    TRY(emo_job_new(job->command->about.name, out, error));
    GHashTableIter each;
    gpointer name, value;
    g_hash_table_iter_init(&each, job->values);
    while (g_hash_table_iter_next(&each, &name, &value))
        g_hash_table_insert((*out)->values, name, g_strdup(value));
    return EMO_OK;
}

emo_status emo_job_give(emo_job *job, const char *name, const void *bytes, size_t size,
                        const char **path, emo_error *error) {
    return memory_files_add(&job->given, name, bytes, size, path, error);
}

static bool takes(const emo_job *job, const option *row) {
    return row->commands & job->command->bit;
}

static const option *find_option(const emo_job *job, const char *name) {
    for (const option *row = option_table; row->name; row++)
        if (takes(job, row) && g_strcmp0(row->name, name) == 0)
            return row;
    return NULL;
}

static emo_status no_such_option(const emo_job *job, const char *name, emo_error *error) {
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    for (const option *row = option_table; row->name; row++)
        if (takes(job, row))
            g_ptr_array_add(names, (gpointer)row->name);
    const char *nearest = suggest_nearest(name, (const char *const *)names->pdata, names->len);
    const char *asked = job->command->about.name;
    if (nearest)
        return FAIL(error, EMO_BAD_INPUT, "%s has no option --%s; did you mean --%s?", asked, name,
                    nearest);
    return FAIL(error, EMO_BAD_INPUT, "%s has no option --%s; `emotopic %s --help` lists them",
                asked, name, asked);
}

emo_status emo_job_set(emo_job *job, const char *name, const char *value, emo_error *error) {
    const option *row = find_option(job, name);
    if (!row)
        return no_such_option(job, name ? name : "", error);
    settings checked;
    TRY(option_parse(row, value, &checked, error));
    g_hash_table_insert(job->values, (gpointer)row->name, g_strdup(value));
    return EMO_OK;
}

static const char *value_of(const emo_job *job, const option *row) {
    const char *value = g_hash_table_lookup(job->values, row->name);
    return value ? value : row->default_value;
}

const char *emo_job_get(const emo_job *job, const char *name) {
    const option *row = find_option(job, name);
    return row ? value_of(job, row) : NULL;
}

void emo_job_on_progress(emo_job *job, emo_progress_fn callback, void *user) {
    job->listener = (progress){callback, user};
}

void emo_job_on_records(emo_job *job, emo_records_fn callback, void *user) {
    job->records = callback;
    job->records_user = user;
}

bool emo_job_option_at(const emo_job *job, size_t index, emo_option *out) {
    const char *section = NULL;
    for (const option *row = option_table; row->name; row++) {
        if (row->type == OPTION_HEADING)
            section = row->name;
        if (takes(job, row) && index-- == 0) {
            *out = (emo_option){row->name,       row->help,          section,
                                row->value,      row->default_value, row->letter,
                                row->positional, row->required,      row->several};
            return true;
        }
    }
    return false;
}

emo_status job_check_required(const emo_job *job, emo_error *error) {
    for (const option *row = option_table; row->name; row++) {
        if (!row->required || !takes(job, row) || value_of(job, row) || job->loaded)
            continue;
        g_autofree char *flag = row->positional ? g_strdup(row->value)
                                                : g_strdup_printf("--%s %s", row->name, row->value);
        return FAIL(error, EMO_BAD_INPUT, "%s needs %s: %s. For example: %s",
                    job->command->about.name, flag, row->help, job->command->about.example);
    }
    return EMO_OK;
}

emo_status job_settings(const emo_job *job, settings *out, emo_error *error) {
    *out = (settings){.loaded = job->loaded};
    /* Studies share code, so options of other commands get their defaults too. */
    for (const option *row = option_table; row->name; row++)
        if (takes(job, row) || !find_option(job, row->name))
            TRY(option_parse(row, value_of(job, row), out, error));
    return EMO_OK;
}

thread_scope threads_enter(settings *options) {
    const thread_scope scope = {omp_get_max_threads()};
    if (options->threads == 0)
        options->threads =
            g_getenv("OMP_NUM_THREADS") ? scope.callers : MIN(scope.callers, cores_in_quota("/"));
    omp_set_num_threads(options->threads);
    return scope;
}

void threads_leave(thread_scope *scope) {
    omp_set_num_threads(scope->callers);
}
