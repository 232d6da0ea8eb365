#include "store/model_folder.h"

struct weight_reader {
    weight_source source;
    const model_folder *stored;
    bool new_head, keeps_hidden;
    tensor_values tables[MODULE_SEGMENTS + 1];
    tensor_values latest; /* given up at the next call, so the file is never in memory as a whole */
};

static bool is_drawn(const weight_reader *reader, module_role role) {
    if (role == MODULE_HIDDEN)
        return reader->new_head && !reader->keeps_hidden;
    return role == MODULE_ADVERSARY || (role == MODULE_OUTPUT && reader->new_head);
}

static emo_status find_tensor(void *context, const tensor_info *tensor, const float **values,
                              emo_error *error) {
    weight_reader *reader = context;
    tensor_values_clear(&reader->latest);
    *values = NULL;
    if (is_drawn(reader, tensor->role))
        return EMO_OK;
    tensor_values *place =
        tensor->kind == PARAM_TABLE ? &reader->tables[tensor->role] : &reader->latest;
    char name[TENSOR_NAME_BYTES];
    if (!place->values)
        TRY(safetensors_read(reader->stored->tensors,
                             naming_spec(&reader->stored->naming, tensor, name), place, error));
    *values = place->values;
    return EMO_OK;
}

static bool has_hidden_for(const model_folder *stored, const head_config *head) {
    if (!stored->naming.standard_head)
        return false;
    const head_config standard = model_folder_standard_head(stored, 0);
    char name[TENSOR_NAME_BYTES];
    naming_spec(&stored->naming, &(tensor_info){.role = MODULE_HIDDEN}, name);
    return head_same_shape(head, &standard) && safetensors_find(stored->tensors, name, NULL);
}

weight_reader *weight_reader_new(const model_folder *stored, const head_config *new_head) {
    weight_reader *reader = g_new(weight_reader, 1);
    *reader = (weight_reader){.source = {find_tensor, reader},
                              .stored = stored,
                              .new_head = new_head != NULL,
                              .keeps_hidden = new_head && has_hidden_for(stored, new_head)};
    return reader;
}

const weight_source *weight_reader_source(const weight_reader *reader) {
    return &reader->source;
}

void weight_reader_free(weight_reader *reader) {
    if (!reader)
        return;
    tensor_values_clear(&reader->latest);
    for (size_t i = 0; i < COUNT_OF(reader->tables); i++)
        tensor_values_clear(&reader->tables[i]);
    g_free(reader);
}
