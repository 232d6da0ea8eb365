#include "store/safetensors.h"

#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "compute/scalar.h"
#include "store/half.h"

enum { LENGTH_BYTES = 8, MAX_TABLE_BYTES = 100 << 20, ALIGNMENT = 64 };
#define METADATA "__metadata__"

typedef enum value_type { VALUE_OTHER, VALUE_F32, VALUE_F16, VALUE_BF16 } value_type;

typedef struct tensor {
    const char *path, *type_name;
    value_type type;
    size_t rank;
    tensor_spec spec;
    size_t count;
    const char *bytes;
} tensor;

typedef struct shard {
    char *path;
    GMappedFile *map;
    json_t *table;
} shard;

struct safetensors {
    GPtrArray *shards;
    GTree *by_name;
};

static void free_shard(void *data) {
    shard *file = data;
    if (file->map)
        g_mapped_file_unref(file->map);
    json_decref(file->table);
    g_free(file->path);
    g_free(file);
}

static int compare_names(const void *a, const void *b, G_GNUC_UNUSED void *unused) {
    return strcmp(a, b);
}

static value_type type_named(const char *name) {
    return g_str_equal(name, "F32")    ? VALUE_F32
           : g_str_equal(name, "F16")  ? VALUE_F16
           : g_str_equal(name, "BF16") ? VALUE_BF16
                                       : VALUE_OTHER;
}

static size_t value_size(value_type type) {
    return type == VALUE_F32 ? 4 : 2;
}

static bool read_shape(const json_t *shape, tensor *item) {
    item->rank = json_array_size(shape);
    item->count = 1;
    for (size_t axis = 0; axis < item->rank; axis++) {
        const json_t *entry = json_array_get(shape, axis);
        const json_int_t size = json_is_integer(entry) ? json_integer_value(entry) : -1;
        if (size < 0 || !g_size_checked_mul(&item->count, item->count, (size_t)size))
            return false;
        item->spec.rows = item->spec.columns;
        item->spec.columns = (size_t)size;
    }
    return json_is_array(shape);
}

/* What is wrong with a table's entry, or NULL. */
static const char *read_entry(json_t *entry, const char *data, size_t data_bytes, tensor *item,
                              size_t *bytes) {
    json_t *shape = NULL;
    json_int_t begin = 0, end = 0;
    if (json_unpack(entry, "{ss so s[II!]}", "dtype", &item->type_name, "shape", &shape,
                    "data_offsets", &begin, &end) != 0)
        return "lacks its dtype, shape or offsets";
    if (!read_shape(shape, item))
        return "has an impossible shape";
    if (begin < 0 || end < begin)
        return "has impossible offsets";
    if ((size_t)end > data_bytes)
        return "lies past the end of the file, which was cut short";
    item->type = type_named(item->type_name);
    item->bytes = data + begin;
    *bytes = (size_t)(end - begin);
    const size_t value_bytes = value_size(item->type);
    if (item->type != VALUE_OTHER && (*bytes % value_bytes || *bytes / value_bytes != item->count))
        return "has a size that does not match its shape";
    return NULL;
}

typedef struct extent {
    const char *start;
    size_t bytes;
} extent;

static int compare_extents(const void *left, const void *right) {
    const extent *a = left, *b = right;
    if (a->start != b->start)
        return a->start < b->start ? -1 : 1;
    return (a->bytes > b->bytes) - (a->bytes < b->bytes);
}

static bool extents_tile(GArray *extents, const char *data, size_t data_bytes) {
    g_array_sort(extents, compare_extents);
    const char *next = data;
    for (guint i = 0; i < extents->len; i++) {
        if (g_array_index(extents, extent, i).start != next)
            return false;
        next += g_array_index(extents, extent, i).bytes;
    }
    return next == data + data_bytes;
}

#define FAIL_DAMAGED(error, path, format, ...)                                                     \
    FAIL((error), EMO_BAD_INPUT,                                                                   \
         "%s is damaged: " format "; delete it and fetch or make it again", (path), __VA_ARGS__)

static emo_status index_tensors(safetensors *tensors, const shard *file, const char *data,
                                size_t data_bytes, emo_error *error) {
    g_autoptr(GArray) extents = g_array_new(FALSE, FALSE, sizeof(extent));
    const char *name = NULL;
    json_t *entry = NULL;
    json_object_foreach(file->table, name, entry) {
        if (g_str_equal(name, METADATA))
            continue;
        tensor item = {.path = file->path, .spec.name = name};
        size_t bytes = 0;
        const char *fault = read_entry(entry, data, data_bytes, &item, &bytes);
        if (!fault && g_tree_lookup(tensors->by_name, name))
            fault = "is in two files";
        if (fault)
            return FAIL_DAMAGED(error, file->path, "the tensor %s %s", name, fault);
        g_tree_insert(tensors->by_name, (char *)name, g_memdup2(&item, sizeof item));
        g_array_append_vals(extents, &(extent){item.bytes, bytes}, 1);
    }
    if (!extents_tile(extents, data, data_bytes))
        return FAIL_DAMAGED(error, file->path, "%s", "its tensors overlap or leave gaps");
    return EMO_OK;
}

emo_status safetensors_add(safetensors *tensors, const char *path, emo_error *error) {
    shard *file = g_new0(shard, 1);
    file->path = g_strdup(path);
    g_ptr_array_add(tensors->shards, file);
    TRY(file_map(path, &file->map, error));
    const char *bytes = g_mapped_file_get_contents(file->map);
    const size_t size = g_mapped_file_get_length(file->map);
    if (size < LENGTH_BYTES)
        return FAIL_DAMAGED(error, path, "it has only %zu bytes", size);
    if (memcmp(bytes, "version ", LENGTH_BYTES) == 0)
        return FAIL(error, EMO_BAD_INPUT,
                    "%s is a Git LFS pointer, not the weights; run `git lfs pull` there", path);
    uint64_t table_bytes;
    memcpy(&table_bytes, bytes, LENGTH_BYTES);
    if (table_bytes > MIN(MAX_TABLE_BYTES, size - LENGTH_BYTES))
        return FAIL_DAMAGED(error, path, "%s", "it is cut short or not in the safetensors format");
    json_error_t failure;
    file->table = json_loadb(bytes + LENGTH_BYTES, table_bytes, JSON_REJECT_DUPLICATES, &failure);
    if (!json_is_object(file->table))
        return FAIL_DAMAGED(error, path, "its table of tensors is not a JSON object%s%s",
                            file->table ? "" : ": ", file->table ? "" : failure.text);
    const size_t start = LENGTH_BYTES + table_bytes;
    return index_tensors(tensors, file, bytes + start, size - start, error);
}

emo_status safetensors_open(const char *path, safetensors **out, emo_error *error) {
    AUTO(safetensors) tensors = g_new(safetensors, 1);
    tensors->shards = g_ptr_array_new_with_free_func(free_shard);
    tensors->by_name = g_tree_new_full(compare_names, NULL, NULL, g_free);
    TRY(safetensors_add(tensors, path, error));
    *out = TAKE(tensors);
    return EMO_OK;
}

void safetensors_free(safetensors *tensors) {
    if (!tensors)
        return;
    g_tree_destroy(tensors->by_name);
    g_ptr_array_unref(tensors->shards);
    g_free(tensors);
}

bool safetensors_find(const safetensors *tensors, const char *name, tensor_spec *found) {
    const tensor *item = g_tree_lookup(tensors->by_name, name);
    if (!item)
        return false;
    if (found)
        *found = item->spec;
    return true;
}

static void widen_piece(value_type type, const char *bytes, size_t count, float *values) {
    if (type == VALUE_F32) {
        memcpy(values, bytes, count * sizeof(float));
        return;
    }
    for (size_t i = 0; i < count; i++) {
        uint16_t bits;
        memcpy(&bits, bytes + i * sizeof bits, sizeof bits);
        values[i] = type == VALUE_BF16 ? bf16_to_float(bits) : half_to_float(bits);
    }
}

/* Most of the time goes to the page faults on both sides. */
static void widen(const tensor *item, float *values) {
    enum { PIECE = 1 << 16 };
#pragma omp parallel for if (item->count > PIECE)
    for (size_t at = 0; at < item->count; at += PIECE)
        widen_piece(item->type, item->bytes + at * value_size(item->type),
                    MIN(PIECE, item->count - at), values + at);
}

/* Takes whole pages of a read-only mapping out of the process; they come back if read again. */
static void drop_pages(const char *start, size_t bytes) {
    const size_t page = (size_t)sysconf(_SC_PAGESIZE), before = (uintptr_t)start % page;
    madvise((char *)start - before, before + bytes, MADV_DONTNEED);
}

static json_t *shape_of(tensor_spec spec) {
    return spec.rows ? json_pack("[II]", (json_int_t)spec.rows, (json_int_t)spec.columns)
                     : json_pack("[I]", (json_int_t)spec.columns);
}

static emo_status refuse_shape(const tensor *item, tensor_spec spec, emo_error *error) {
    json_auto_t *has = shape_of(item->spec), *needs = shape_of(spec);
    AUTO_FREE char *has_text = json_dumps(has, 0);
    AUTO_FREE char *needs_text = json_dumps(needs, 0);
    return FAIL(error, EMO_BAD_INPUT,
                "%s: the tensor %s has the shape %s, but the model's configuration needs %s",
                item->path, spec.name, item->rank > 2 ? "of a higher rank" : has_text, needs_text);
}

emo_status safetensors_check(const safetensors *tensors, tensor_spec spec, emo_error *error) {
    const tensor *item = g_tree_lookup(tensors->by_name, spec.name);
    if (!item)
        return FAIL(error, EMO_BAD_INPUT, "%s lacks the tensor %s",
                    ((const shard *)tensors->shards->pdata[0])->path, spec.name);
    if (item->rank != (spec.rows ? 2 : 1) || item->spec.rows != spec.rows ||
        item->spec.columns != spec.columns)
        return refuse_shape(item, spec, error);
    if (item->type == VALUE_OTHER)
        return FAIL(error, EMO_BAD_INPUT, "%s: the tensor %s holds %s; F32, F16 and BF16 are read",
                    item->path, spec.name, item->type_name);
    return EMO_OK;
}

emo_status safetensors_read(const safetensors *tensors, tensor_spec spec, tensor_values *out,
                            emo_error *error) {
    TRY(safetensors_check(tensors, spec, error));
    const tensor *item = g_tree_lookup(tensors->by_name, spec.name);
    /* Older writers did not pad the table, so even F32 may need a copy. */
    if (item->type == VALUE_F32 && (uintptr_t)item->bytes % sizeof(float) == 0) {
        *out = (tensor_values){(const float *)item->bytes, item->count, NULL};
        return EMO_OK;
    }
    float *copy = NULL;
    TRY_ALLOC_DENSE(copy, item->count, error);
    widen(item, copy);
    drop_pages(item->bytes, item->count * value_size(item->type));
    *out = (tensor_values){copy, item->count, copy};
    return EMO_OK;
}

void tensor_values_clear(tensor_values *read) {
    if (read->values && !read->copy)
        drop_pages((const char *)read->values, read->count * sizeof(float));
    free(read->copy);
    *read = (tensor_values){0};
}

static int append_piece(const char *piece, size_t bytes, void *text) {
    g_string_append_len(text, piece, (gssize)bytes);
    return 0;
}

void safetensors_begin(atomic_file *file, const tensor_spec *specs, size_t count,
                       json_t *metadata) {
    json_auto_t *table = json_pack("{sO}", METADATA, metadata);
    json_int_t begin = 0;
    for (size_t i = 0; i < count; i++) {
        const size_t values = MAX(specs[i].rows, 1) * specs[i].columns;
        const json_int_t end = begin + (json_int_t)(values * sizeof(float));
        json_object_set_new(table, specs[i].name,
                            json_pack("{ss so s[II]}", "dtype", "F32", "shape", shape_of(specs[i]),
                                      "data_offsets", begin, end));
        begin = end;
    }
    g_autoptr(GString) text = g_string_new(NULL);
    json_dump_callback(table, append_piece, text, JSON_COMPACT);
    while ((LENGTH_BYTES + text->len) % ALIGNMENT != 0)
        g_string_append_c(text, ' ');
    atomic_file_write(file, &(uint64_t){text->len}, LENGTH_BYTES);
    atomic_file_write(file, text->str, text->len);
}
