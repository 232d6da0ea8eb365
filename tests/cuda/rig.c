#include "rig.h"

#include <stdio.h>

#include "compute/scalar.h"

void must(emo_status status, const emo_error *error) {
    if (status == EMO_OK)
        return;
    printf("FAILED: %s\n", error->message);
    exit(1);
}

void *present(void *pointer) {
    must(pointer ? EMO_OK : EMO_NO_MEMORY, &(emo_error){EMO_NO_MEMORY, "out of memory"});
    return pointer;
}

void *host_array(size_t count, size_t size) {
    return present(array_new(count, size));
}

rig *rig_new(device *place, precision kind) {
    rig *r = host_array(1, sizeof *r);
    r->ops = place->ops;
    r->precision = kind;
    r->type = r->ops->activation_type(place, kind);
    r->random = rng_derive(1, "rig", 0);
    MUST(r->ops->stream_new(place, &r->stream, &error));
    return r;
}

void rig_free(rig *r) {
    if (r->params)
        r->ops->params_free(r->stream, r->params);
    for (int i = 0; i < r->buffer_count; i++)
        r->ops->release(r->stream, r->buffers[i]);
    for (int i = 0; i < r->result_count; i++)
        free(r->results[i].values);
    stream_free(r->stream);
    free(r);
}

void *copy_of(rig *r, const void *host, size_t bytes) {
    void *memory = r->buffers[r->buffer_count++] = present(r->ops->allocate(r->stream, bytes));
    r->ops->upload(r->stream, memory, host, bytes);
    return memory;
}

void *normal_values(rig *r, dtype type, size_t count) {
    AUTO_FREE void *host = host_array(count, dtype_size(type));
    for (size_t i = 0; i < count; i++) {
        const float value = (float)rng_normal(&r->random);
        if (type == DTYPE_F32)
            ((float *)host)[i] = value;
        else
            ((uint16_t *)host)[i] = float_to_bf16(value);
    }
    return copy_of(r, host, count * dtype_size(type));
}

/* NaN in either type, so an element that is not written fails. */
void *poisoned(rig *r, dtype type, size_t count) {
    AUTO_FREE void *host = host_array(count, dtype_size(type));
    memset(host, 0xFF, count * dtype_size(type));
    return copy_of(r, host, count * dtype_size(type));
}

dropout some_dropout(rig *r, float rate) {
    const step_values step = {.dropout_key = 12345};
    return (dropout){rate, 7, rate > 0 ? copy_of(r, &step, sizeof step) : NULL};
}

static size_t param_size(const rig *r, int index) {
    return (size_t)r->specs[index].rows * r->specs[index].columns;
}

void write_random(rig *r, int index, param_slot slot, float spread) {
    AUTO_FREE float *host = host_array(param_size(r, index), sizeof *host);
    for (size_t i = 0; i < param_size(r, index); i++)
        host[i] = spread * (float)rng_normal(&r->random);
    /* A back end may keep a gradient in bf16. */
    for (size_t i = 0; i < param_size(r, index) && slot == SLOT_GRADIENT; i++)
        host[i] = bf16_to_float(float_to_bf16(host[i]));
    r->ops->params_write(r->stream, r->params, index, slot, host);
}

params *random_params(rig *r, const param_spec *specs, int count, bool trainable) {
    r->specs = specs;
    MUST(r->ops->params_new(r->stream, specs, count, trainable, &r->params, &error));
    for (int i = 0; i < count; i++) {
        const bool is_matrix = specs[i].kind == PARAM_MATRIX;
        write_random(r, i, SLOT_VALUE, is_matrix ? 1 / sqrtf((float)specs[i].columns) : 1);
    }
    return r->params;
}

float *keep_host(rig *r, const char *name, size_t count) {
    r->results[r->result_count] = (outcome){name, count, host_array(count, sizeof(float))};
    return r->results[r->result_count++].values;
}

void keep(rig *r, const char *name, dtype type, const void *memory, size_t count) {
    float *values = keep_host(r, name, count);
    AUTO_FREE uint16_t *rounded = host_array(count, sizeof *rounded);
    void *host = type == DTYPE_F32 ? (void *)values : rounded;
    MUST(r->ops->download(r->stream, host, memory, count * dtype_size(type), &error));
    for (size_t i = 0; i < count && type == DTYPE_BF16; i++)
        values[i] = bf16_to_float(rounded[i]);
}

void keep_param(rig *r, const char *name, int index, param_slot slot) {
    float *values = keep_host(r, name, param_size(r, index));
    MUST(r->ops->params_read(r->stream, r->params, index, slot, values, &error));
}

/* The greater of the error's norm and its largest element, each relative to the expected one's: the
 * first finds a slight fault everywhere, the second a gross one in one place. */
static double relative_error(const outcome *expected, const outcome *actual) {
    double squares = 0, size = 1e-30, largest_miss = 0, largest = 1e-30;
    for (size_t i = 0; i < expected->count; i++) {
        const double value = expected->values[i], miss = actual->values[i] - value;
        if (!isfinite(miss))
            return INFINITY;
        squares += miss * miss;
        size += value * value;
        largest_miss = fmax(largest_miss, fabs(miss));
        largest = fmax(largest, fabs(value));
    }
    return fmax(sqrt(squares / size), largest_miss / largest);
}

double difference(const rig *expected, const rig *actual, const char **worst) {
    double most = 0;
    *worst = "";
    for (int i = 0; i < expected->result_count; i++) {
        const double error = relative_error(&expected->results[i], &actual->results[i]);
        if (error > most) {
            most = error;
            *worst = expected->results[i].name;
        }
    }
    return expected->result_count ? most : INFINITY;
}

void judge(checker *c, const char *name, const char *detail, double error, double tolerance) {
    const bool passed = error <= tolerance;
    c->checks++;
    c->failures += !passed;
    printf("%-6s %-58s %8.1e of %7.1e  %s\n", passed ? "ok" : "FAILED", name, error, tolerance,
           detail);
    fflush(stdout);
}

void compare(checker *c, const char *name, scenario *run, const void *variant, tolerances allowed) {
    for (precision kind = PRECISION_FP32; kind <= PRECISION_BF16; kind++) {
        AUTO(rig) expected = rig_new(c->cpu, kind);
        AUTO(rig) actual = rig_new(c->card, kind);
        AUTO(rig) again = rig_new(c->card, kind);
        run(expected, variant);
        run(actual, variant);
        run(again, variant);
        char title[128];
        snprintf(title, sizeof title, "%s %s", kind == PRECISION_FP32 ? "fp32" : "bf16", name);
        const char *worst;
        const double error = difference(expected, actual, &worst);
        judge(c, title, worst, error, kind == PRECISION_FP32 ? allowed.fp32 : allowed.bf16);
        const double drift = difference(actual, again, &worst);
        if (drift != 0)
            judge(c, "  and its rerun", worst, drift, 0);
    }
}
