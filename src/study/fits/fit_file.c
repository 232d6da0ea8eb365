/* The format: MAGIC; a SHA-256 in hex of the fit's key and all that follows; fit_facts; then the
 * answers, as bits if they are labels without scores, and else with those as floats. */
#include "study/fits/fit_file.h"

#include <math.h>
#include <string.h>

#include "store/file.h"

static const char MAGIC[] = "emotopic fit 1\n";

enum { DIGEST_BYTES = 64, HEADER_BYTES = sizeof MAGIC + DIGEST_BYTES };

char *fit_file_path(const char *directory, const fit *planned) {
    return g_strdup_printf("%s/%s.fit", directory, planned->key.hex);
}

static bool has_floats(const fit *planned) {
    return planned->material->calibrate || planned->material->goal.kind == TASK_RATING;
}

static size_t file_bytes(const fit *planned) {
    const size_t count = fit_value_count(planned);
    return HEADER_BYTES + sizeof(fit_facts) +
           (has_floats(planned) ? count * sizeof(float) : (count + 7) / 8);
}

static content_key digest_of(const fit *planned, const uint8_t *file) {
    key_builder key = key_begin(MAGIC);
    key_add_text(&key, planned->key.hex);
    key_add_array(&key, file + HEADER_BYTES, file_bytes(planned) - HEADER_BYTES, 1);
    return key_finish(&key);
}

emo_status fit_file_save(const char *directory, const fit *planned, const fit_result *result,
                         emo_error *error) {
    AUTO_FREE uint8_t *file = NULL;
    TRY_ALLOC(file, file_bytes(planned), error);
    memcpy(file, MAGIC, sizeof MAGIC);
    memcpy(file + HEADER_BYTES, &result->facts, sizeof result->facts);
    uint8_t *answers = file + HEADER_BYTES + sizeof result->facts;
    const size_t count = fit_value_count(planned);
    if (has_floats(planned))
        memcpy(answers, result->answers, count * sizeof(float));
    else
        for (size_t i = 0; i < count; i++)
            answers[i / 8] |= (uint8_t)((result->answers[i] > 0) << i % 8);
    const content_key digest = digest_of(planned, file);
    memcpy(file + sizeof MAGIC, digest.hex, DIGEST_BYTES);

    /* A head takes less time to train again than a disk to sync. */
    const bool cheap = planned->material->model->kind != CLASSIFIER_FINETUNE;
    g_autofree char *path = fit_file_path(directory, planned);
    return file_write(path, cheap ? FILE_QUICK : FILE_DURABLE, file, file_bytes(planned), error);
}

static bool are_finite(const uint8_t *floats, size_t count) {
    float value = 0;
    for (size_t i = 0; i < count && isfinite(value); i++)
        memcpy(&value, floats + i * sizeof value, sizeof value);
    return isfinite(value);
}

static bool is_intact(const fit *planned, const uint8_t *file, size_t bytes) {
    if (bytes != file_bytes(planned) || memcmp(file, MAGIC, sizeof MAGIC) != 0)
        return false;
    const content_key digest = digest_of(planned, file);
    return memcmp(file + sizeof MAGIC, digest.hex, DIGEST_BYTES) == 0 &&
           (!has_floats(planned) ||
            are_finite(file + HEADER_BYTES + sizeof(fit_facts), fit_value_count(planned)));
}

emo_status fit_file_load(const char *directory, const fit *planned, fit_result **out,
                         emo_error *error) {
    g_autofree char *path = fit_file_path(directory, planned);
    g_autoptr(GMappedFile) map = NULL;
    TRY(file_map(path, &map, error));
    const uint8_t *file = (const uint8_t *)g_mapped_file_get_contents(map);
    if (!is_intact(planned, file, g_mapped_file_get_length(map)))
        return FAIL(error, EMO_FAILED, "%s is damaged; run again, and it will be redone", path);

    fit_result *result = NULL;
    TRY(fit_result_new(planned, &result, error));
    memcpy(&result->facts, file + HEADER_BYTES, sizeof result->facts);
    const uint8_t *answers = file + HEADER_BYTES + sizeof result->facts;
    const size_t count = fit_value_count(planned);
    if (has_floats(planned))
        memcpy(result->answers, answers, count * sizeof(float));
    else
        for (size_t i = 0; i < count; i++)
            result->answers[i] = (float)(answers[i / 8] >> i % 8 & 1);
    *out = result;
    return EMO_OK;
}

bool fit_file_exists(const char *directory, const fit *planned) {
    g_autofree char *path = fit_file_path(directory, planned);
    return file_exists(path);
}
