#include "compute/device.h"

#include <dlfcn.h>
#include <string.h>

#include "base/module.h"
#include "compute/cuda/module.h"

static const char *const precision_names[] = {
    [PRECISION_FP32] = "fp32", [PRECISION_BF16] = "bf16", [PRECISION_INT8] = "int8"};

/* Asks the driver alone, since loading the module maps half a gigabyte of cuBLAS. Neither is ever
 * unloaded: both leave threads and exit handlers behind. */
static emo_status count_cards(int *count, emo_error *error) {
    void *driver = dlopen("libcuda.so.1", RTLD_LAZY | RTLD_LOCAL);
    int (*start)(unsigned) = driver ? (int (*)(unsigned))dlsym(driver, "cuInit") : NULL;
    int (*get_count)(int *) = driver ? (int (*)(int *))dlsym(driver, "cuDeviceGetCount") : NULL;
    if (!start || !get_count)
        return FAIL(error, EMO_BAD_INPUT,
                    "no NVIDIA driver was found (libcuda.so.1); install one, or use --device cpu");
    if (start(0) != 0 || get_count(count) != 0 || *count == 0)
        return FAIL(error, EMO_BAD_INPUT,
                    "the NVIDIA driver finds no card; check nvidia-smi and CUDA_VISIBLE_DEVICES, "
                    "or use --device cpu");
    return EMO_OK;
}

static emo_status open_card(long index, device **out, emo_error *error) {
    int cards = 0;
    TRY(count_cards(&cards, error));
    if (index >= cards)
        return FAIL(error, EMO_BAD_INPUT, "there is no card cuda:%ld; the last one is cuda:%d",
                    index, cards - 1);
    void *module = module_load(CUDA_MODULE_FILE);
    if (!module)
        return FAIL(error, EMO_BAD_INPUT,
                    "the CUDA module cannot be loaded (%s); build emotopic with the CUDA toolkit's "
                    "nvcc on PATH, or use --device cpu",
                    dlerror());
    cuda_open_fn *open_device = (cuda_open_fn *)dlsym(module, CUDA_MODULE_ENTRY);
    if (!open_device)
        return FAIL(error, EMO_FAILED,
                    CUDA_MODULE_FILE " belongs to another version of emotopic; install both again");
    return open_device((int)index, out, error);
}

/* -1 if `name` names no card. */
static long card_index(const char *name) {
    if (strcmp(name, "cuda") == 0)
        return 0;
    if (strncmp(name, "cuda:", 5) != 0 || name[5] < '0' || name[5] > '9')
        return -1;
    char *end;
    const long index = strtol(name + 5, &end, 10);
    return *end ? -1 : index;
}

static emo_status open_any(const char *wanted, const progress *listener, device **out,
                           emo_error *error) {
    AUTO(device) card = NULL;
    precision kind;
    emo_error trouble;
    int cards = 0;
    if (count_cards(&cards, NULL) == EMO_OK && open_card(0, &card, &trouble) != EMO_OK)
        progress_note(listener, "Computing on the CPU, since %s", trouble.message);
    if (!card || device_precision(card, wanted, &kind, NULL) != EMO_OK)
        return cpu_device_new(out, error);
    *out = TAKE(card);
    return EMO_OK;
}

emo_status device_open(const char *name, const char *wanted, const progress *listener, device **out,
                       emo_error *error) {
    if (!name || strcmp(name, "auto") == 0)
        return open_any(wanted, listener, out, error);
    if (strcmp(name, "cpu") == 0)
        return cpu_device_new(out, error);
    const long index = card_index(name);
    if (index < 0)
        return FAIL(error, EMO_BAD_INPUT, "unknown device \"%s\"; use auto, cpu, cuda or cuda:N",
                    name);
    return open_card(index, out, error);
}

emo_status device_precision(const device *place, const char *name, precision *out,
                            emo_error *error) {
    if (!name || strcmp(name, "auto") == 0) {
        *out = place->ops->supports(place, PRECISION_BF16) ? PRECISION_BF16 : PRECISION_FP32;
        return EMO_OK;
    }
    for (size_t i = 0; i < COUNT_OF(precision_names); i++) {
        if (strcmp(name, precision_names[i]) != 0)
            continue;
        if (!place->ops->supports(place, (precision)i))
            return FAIL(error, EMO_BAD_INPUT,
                        "%s has no support for %s; use --precision auto, or another --device",
                        place->name, name);
        *out = (precision)i;
        return EMO_OK;
    }
    return FAIL(error, EMO_BAD_INPUT, "unknown precision \"%s\"; use auto, fp32, bf16 or int8",
                name);
}

const char *precision_name(precision kind) {
    return precision_names[kind];
}
