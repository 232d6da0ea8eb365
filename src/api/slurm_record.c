#include "api/slurm_record.h"

#include <errno.h>

#include "api/run_folder.h"
#include "store/json_file.h"

#define RECORD_FILE "jobs.json"

enum { RECORD_FORMAT = 1, QUOTED_BYTES = 400 };

static emo_status take_members(json_t *stored, const char *path, slurm_record *out,
                               emo_error *error) {
    const char *study, *step;
    json_t *fits, *arrays, *item;
    json_int_t summary, id;
    size_t i;
    TRY(json_check_format(stored, RECORD_FORMAT, path, error));
    bool sound =
        json_unpack(stored, "{ss ss si so so sI}", "study", &study, "step", &step, "shards",
                    &out->shards, "fits", &fits, "arrays", &arrays, "summary", &summary) == 0 &&
        out->shards > 0 && (size_t)out->shards <= json_array_size(fits);
    for (i = 0; sound && (item = json_array_get(fits, i)); i++)
        if ((sound = json_is_string(item)))
            g_ptr_array_add(out->fits, g_strdup(json_string_value(item)));
    for (i = 0; sound && (item = json_array_get(arrays, i)); i++) {
        int first;
        if ((sound = json_unpack(item, "{sI si}", "id", &id, "first", &first) == 0 && first >= 0))
            g_array_append_vals(out->arrays, &(slurm_array){(long)id, first}, 1);
    }
    if (!sound)
        return FAIL(error, EMO_BAD_INPUT, "%s is damaged; run `scancel --name=%s`, and delete it",
                    path, out->name);
    g_strlcpy(out->study.hex, study, sizeof out->study.hex);
    g_strlcpy(out->step.hex, step, sizeof out->step.hex);
    out->summary = (long)summary;
    return EMO_OK;
}

emo_status slurm_record_load(const char *output, slurm_record *out, emo_error *error) {
    AUTO_FREE char *real = realpath(output, NULL);
    if (!real)
        return FAIL_FILE(error, "read", output, errno);
    g_autofree char *hash = g_compute_checksum_for_string(G_CHECKSUM_SHA256, real, -1);
    *out = (slurm_record){.output = output,
                          .directory = g_build_filename(real, SLURM_FOLDER, NULL),
                          .logs = g_build_filename(real, SLURM_FOLDER, "logs", NULL),
                          .name = g_strdup_printf("emotopic-%.10s", hash),
                          .fits = g_ptr_array_new_with_free_func(g_free),
                          .arrays = g_array_new(FALSE, FALSE, sizeof(slurm_array))};
    g_autofree char *path = g_build_filename(out->directory, RECORD_FILE, NULL);
    json_auto_t *stored = NULL;
    folder_refresh(out->directory);
    TRY(json_file_load_optional(out->directory, RECORD_FILE, &stored, error));
    return stored ? take_members(stored, path, out, error) : EMO_OK;
}

emo_status slurm_record_save(const slurm_record *record, emo_error *error) {
    json_t *fits = json_strings((char **)record->fits->pdata, record->fits->len);
    json_t *arrays = json_array();
    for (guint i = 0; i < record->arrays->len; i++) {
        const slurm_array *array = &g_array_index(record->arrays, slurm_array, i);
        json_array_append_new(
            arrays, json_pack("{sI si}", "id", (json_int_t)array->id, "first", array->first));
    }
    json_auto_t *stored =
        json_pack("{si ss ss si so sI so}", "format", RECORD_FORMAT, "study", record->study.hex,
                  "step", record->step.hex, "shards", record->shards, "arrays", arrays, "summary",
                  (json_int_t)record->summary, "fits", fits);
    g_autofree char *path = g_build_filename(record->directory, RECORD_FILE, NULL);
    return json_file_save(path, FILE_DURABLE, stored, error);
}

void slurm_record_clear(slurm_record *record) {
    g_clear_pointer(&record->directory, g_free);
    g_clear_pointer(&record->logs, g_free);
    g_clear_pointer(&record->name, g_free);
    g_clear_pointer(&record->fits, g_ptr_array_unref);
    g_clear_pointer(&record->arrays, g_array_unref);
}

char *slurm_outcome_path(const slurm_record *record, long id) {
    return g_strdup_printf("%s/%ld.json", record->logs, id);
}

bool slurm_record_has_outcome(const slurm_record *record) {
    g_autofree char *path = slurm_outcome_path(record, record->summary);
    folder_refresh(record->logs);
    return record->summary && file_exists(path);
}

emo_status slurm_record_queue(const slurm_record *record, slurm_queue *out, emo_error *error) {
    if (!record->shards || slurm_record_has_outcome(record))
        return EMO_OK;
    return slurm_queue_read(record->name, out, error);
}

/* NULL if the shard never started. */
static char *latest_log(const slurm_record *record, int index) {
    for (guint i = record->arrays->len; i-- > 0;) {
        const slurm_array *array = &g_array_index(record->arrays, slurm_array, i);
        g_autofree char *path =
            g_strdup_printf("%s/%ld_%d.log", record->logs, array->id, index - array->first);
        if (file_exists(path))
            return TAKE(path);
    }
    return NULL;
}

static char *last_line(const char *path) {
    g_autoptr(GMappedFile) map = NULL;
    if (file_map(path, &map, NULL) != EMO_OK || !g_mapped_file_get_length(map))
        return g_strdup("");
    const size_t size = g_mapped_file_get_length(map), kept = MIN(size, QUOTED_BYTES);
    g_autofree char *end =
        g_utf8_make_valid(g_mapped_file_get_contents(map) + size - kept, (gssize)kept);
    const char *line = strrchr(g_strstrip(end), '\n');
    return g_strdup(line ? line + 1 : end);
}

emo_status slurm_record_blame(const slurm_record *record, emo_error *error) {
    g_autoptr(GArray) missing = run_folder_missing(record->output, record->fits);
    if (missing->len == 0)
        return FAIL(error, EMO_FAILED,
                    "Slurm's jobs ended before the summary did (their logs are in %s); run the "
                    "same command again to go on",
                    record->logs);
    const guint index = g_array_index(missing, guint, 0) % (guint)record->shards;
    folder_refresh(record->logs);
    g_autofree char *log = latest_log(record, (int)index);
    g_autofree char *line = log ? last_line(log) : NULL;
    g_autofree char *cause = log ? g_strdup_printf("%s ends with: %s", log, line)
                                 : g_strdup_printf("Shard %u left no log in %s; the nodes must be "
                                                   "able to write there",
                                                   index + 1, record->logs);
    return FAIL(error, EMO_FAILED,
                "Slurm's jobs ended with %u of %u fits missing; run the same command again to "
                "submit only those. %s",
                missing->len, record->fits->len, cause);
}
