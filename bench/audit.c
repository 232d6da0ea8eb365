/* An audit of texts that are embedded already, for bench/calibration.py. It is the command's audit
 * without the report, and prints the same result. */
#include <stdio.h>
#include <string.h>

#include "api/job.h"
#include "store/npy.h"
#include "study/audit/audit.h"
#include "study/audit/audit_subject.h"

static const char USAGE[] = "bench_audit VECTORS.npy OPTION VALUE..., with the options of "
                            "`emotopic audit` and a vector for each row\n";

static emo_status read_vectors(const char *path, const corpus *data, float **vectors, int *width,
                               emo_error *error) {
    npy_shape shape;
    AUTO_FREE float *rows = NULL;
    TRY(npy_read(path, &shape, &rows, error));
    if (shape.rows != data->rows)
        return FAIL(error, EMO_BAD_INPUT, "%s has %zu rows, and the corpus %zu", path, shape.rows,
                    data->rows);
    TRY_ALLOC(*vectors, data->text_count * shape.columns, error);
    for (size_t row = 0; row < data->rows; row++)
        memcpy(*vectors + data->text_ids[row] * shape.columns, rows + row * shape.columns,
               shape.columns * sizeof *rows);
    *width = (int)shape.columns;
    return EMO_OK;
}

static emo_status run(const char *path, const settings *options, json_t *result, emo_error *error) {
    AUTO(corpus) data = NULL;
    AUTO(classifier) head = NULL;
    AUTO(folder) place = NULL;
    AUTO(audit_details) details = NULL;
    AUTO_FREE float *vectors = NULL;
    int width = 0;
    TRY(corpus_read(options->data, &options->reading, CORPUS_LABELS, NULL, &data, error));
    TRY(audit_check_corpus(data, error));
    TRY(read_vectors(path, data, &vectors, &width, error));
    TRY(classifier_open(options, CLASSIFIER_FROZEN, NULL, NULL, &head, error));
    TRY(folder_claim(options->output, "audit", &place, error));
    const audit_request request = {
        {options, data, head->embedder, .embeddings = {data->text_count, width, vectors}},
        .model = head,
        .place = place};
    return audit_embedded(&request, NULL, result, &details, error);
}

int main(int argc, char **argv) {
    if (argc % 2) {
        fputs(USAGE, stderr);
        return 2;
    }
    emo_error error = {0};
    emo_job *job = NULL;
    settings options;
    json_auto_t *result = json_object();
    emo_status status = emo_job_new("audit", &job, &error);
    for (int i = 2; status == EMO_OK && i < argc; i += 2)
        status = emo_job_set(job, argv[i], argv[i + 1], &error);
    if (status == EMO_OK)
        status = job_settings(job, &options, &error);
    if (status == EMO_OK)
        status = run(argv[1], &options, result, &error);
    emo_job_free(job);
    if (status == EMO_OK)
        return json_dumpf(result, stdout, 0) != 0;
    fprintf(stderr, "%s\n", error.message);
    return 1;
}
