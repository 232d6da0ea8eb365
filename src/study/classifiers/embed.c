#include "study/classifiers/embed.h"

#include "corpus/corpus.h"
#include "store/npy.h"
#include "study/classifiers/embedder.h"

/* The numbers of the rows that have no embedding, by which a caller lines the others up. */
static json_t *skipped_rows(const corpus *data) {
    json_t *numbers = json_array();
    for (size_t number = 1, kept = 0; number <= data->rows + data->dropped_count; number++) {
        if (kept < data->rows && (size_t)data->row_numbers[kept] == number)
            kept++;
        else
            json_array_append_new(numbers, json_integer((json_int_t)number));
    }
    return numbers;
}

static void summarise(const settings *options, const corpus *data, const embedder *encoder,
                      size_t cut, study_output *output) {
    const embedder_info *about = embedder_about(encoder);
    g_autofree char *path = g_utf8_make_valid(options->output, -1);
    json_object_update_new(output->result,
                           json_pack("{ss sI si sI sI sI so}", "output", path, "rows",
                                     (json_int_t)data->rows, "dimensions", about->width,
                                     "distinct_texts", (json_int_t)data->text_count, "truncated",
                                     (json_int_t)cut, "dropped", (json_int_t)data->dropped_count,
                                     "encoder", embedder_json(encoder)));
    json_object_set_new(output->result, "skipped_rows", skipped_rows(data));
    g_string_append_printf(output->summary, "Wrote %zu embeddings of %d values to %s.\n",
                           data->rows, about->width, path);
    if (cut > 0)
        g_string_append_printf(output->summary,
                               "%zu of the %zu distinct texts had more than %d tokens and lost "
                               "their ends.\n",
                               cut, data->text_count, about->max_length);
}

emo_status study_embed(const settings *options, const progress *listener, study_output *output,
                       emo_error *error) {
    if (file_same(options->output, options->data))
        return FAIL(error, EMO_BAD_INPUT, "-o %s is the data file itself; choose another name",
                    options->output);
    TRY(file_check_writable(options->output, error));
    AUTO(corpus) data = NULL;
    TRY(corpus_read(options->data, &options->reading, CORPUS_TEXTS, listener, &data, error));
    AUTO(embedder) encoder = NULL;
    TRY(embedder_open(options->encoder, options, listener, &encoder, error));

    const embed_request request = {data->texts, data->text_count, "Embedding texts", false};
    AUTO_FREE float *vectors = NULL;
    size_t cut = 0;
    TRY(embedder_run(encoder, request, listener, &vectors, &cut, error));
    const size_t width = (size_t)embedder_about(encoder)->width;
    AUTO(atomic_file) file = NULL;
    TRY(atomic_file_open(options->output, FILE_DURABLE, &file, error));
    npy_begin(file, data->rows, width);
    for (size_t row = 0; row < data->rows; row++)
        atomic_file_write(file, vectors + (size_t)data->text_ids[row] * width,
                          width * sizeof *vectors);
    TRY(atomic_file_commit(file, error));
    summarise(options, data, encoder, cut, output);
    return EMO_OK;
}
