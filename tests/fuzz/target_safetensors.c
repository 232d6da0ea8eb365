/* The input is a safetensors file; or a bundle of its "table" and its "data", which spares a change
 * to the table a matching one to its length; or a bundle of the small files of an encoder. */
#include <unistd.h>

#include "store/safetensors.h"
#include "target.h"

static emo_status read_tensor(const safetensors *tensors, const char *name, emo_error *error) {
    tensor_spec spec;
    if (!safetensors_find(tensors, name, &spec))
        return EMO_OK;
    g_assert_true(safetensors_check(tensors, (tensor_spec){name, spec.rows + 1, 1}, NULL));
    tensor_values read = {0};
    TRY(safetensors_read(tensors, spec, &read, error));
    g_assert_true(read.count == MAX(spec.rows, 1) * spec.columns);
    g_free(g_memdup2(read.values, read.count * sizeof *read.values));
    tensor_values_clear(&read);
    return EMO_OK;
}

static emo_status read_file(const void *bytes, size_t size, emo_error *error) {
    AUTO(safetensors) tensors = NULL;
    TRY(safetensors_open(workspace_write_bytes("a.safetensors", bytes, size), &tensors, error));
    for (char name[] = "a"; *name <= 'e'; ++*name)
        TRY(read_tensor(tensors, name, error));
    return EMO_OK;
}

static GString *join_parts(const GString *table, const GString *data) {
    GString *file = g_string_new_len((const char *)&(uint64_t){table->len}, sizeof(uint64_t));
    g_string_append_len(file, table->str, (gssize)table->len);
    return g_string_append_len(file, data->str, (gssize)data->len);
}

static emo_status read_encoder(const bundle *files, emo_error *error) {
    bundle_unpack(files, "encoder");
    g_assert_true(file_exists("encoder/model.safetensors") ||
                  symlink(TINY_ENCODER "/model.safetensors", "encoder/model.safetensors") == 0);
    return RUN_JOB(error, "embed", "data", workspace_write("a.txt", "a b a b a b a b\n"), "encoder",
                   "./encoder", "no-cache", "true", "device", "cpu", "precision", "fp32", "output",
                   "a.npy");
}

static emo_status read_input(const void *input, size_t size, emo_error *error) {
    g_autoptr(bundle) files = bundle_parse(input, size);
    const GString *table = bundle_find(files, "table"), *data = bundle_find(files, "data");
    if (bundle_find(files, "config.json"))
        return read_encoder(files, error);
    if (!table || !data)
        return read_file(input, size, error);
    g_autoptr(GString) file = join_parts(table, data);
    return read_file(file->str, file->len, error);
}

static void make_seeds(GPtrArray *seeds) {
    static const char TABLE[] =
        "{\"__metadata__\":{\"k\":\"v\"},"
        "\"a\":{\"dtype\":\"F32\",\"shape\":[2,2],\"data_offsets\":[0,16]},"
        "\"b\":{\"dtype\":\"F16\",\"shape\":[3],\"data_offsets\":[16,22]},"
        "\"c\":{\"dtype\":\"BF16\",\"shape\":[1,2],\"data_offsets\":[22,26]},"
        "\"z\":{\"dtype\":\"I64\",\"shape\":[1,1,1],\"data_offsets\":[26,34]}}";
    static const char DATA[] = "0123456789abcdefghijklmnopqrstuvwx";
    static const char VOCABULARY[] = "[UNK]\n[CLS]\n[SEP]\na\n";
    static const char *const ENCODER_FILES[] = {"config.json", "modules.json",
                                                "1_Pooling/config.json", "tokenizer_config.json",
                                                "sentence_bert_config.json"};
    g_autoptr(bundle) parts = bundle_new(), encoder = bundle_new();
    bundle_add(parts, "table", TABLE, strlen(TABLE));
    bundle_add(parts, "data", DATA, strlen(DATA));
    g_ptr_array_add(seeds, bundle_join(parts));
    g_ptr_array_add(seeds, join_parts(bundle_find(parts, "table"), bundle_find(parts, "data")));
    for (size_t i = 0; i < COUNT_OF(ENCODER_FILES); i++)
        bundle_add_from(encoder, TINY_ENCODER, ENCODER_FILES[i]);
    bundle_add(encoder, "vocab.txt", VOCABULARY, strlen(VOCABULARY));
    g_ptr_array_add(seeds, bundle_join(encoder));
}

const fuzz_target safetensors_target = {"safetensors", read_input, make_seeds};
