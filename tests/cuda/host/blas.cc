/* The calls of cuBLASLt that the back end makes, as plain loops over column-major matrices. */
#include <cublasLt.h>

#include "compute/scalar.h"
#include "emulator.h"

namespace {

struct layout {
    bool is_bf16;
    uint64_t rows, columns, stride;

    float get(const void *values, size_t row, size_t column) const {
        const size_t at = column * stride + row;
        return is_bf16 ? bf16_to_float(((const uint16_t *)values)[at])
                       : ((const float *)values)[at];
    }

    void set(void *values, size_t row, size_t column, float value) const {
        if (is_bf16)
            ((uint16_t *)values)[column * stride + row] = float_to_bf16(value);
        else
            ((float *)values)[column * stride + row] = value;
    }
};

struct operation {
    int32_t transpose_a, transpose_b;
    uint32_t epilogue;
    const void *bias;

    float activate(float x) const {
        if (epilogue & CUBLASLT_EPILOGUE_GELU)
            return 0.5F * x * (1 + tanhf(0.79788456F * (x + 0.044715F * x * x * x)));
        return epilogue & CUBLASLT_EPILOGUE_RELU ? fmaxf(x, 0) : x;
    }
};

/* A description lies in the caller's opaque struct. */
template <class T> T read(const void *opaque) {
    T description;
    memcpy(&description, opaque, sizeof description);
    return description;
}

template <class T> cublasStatus_t write(void *opaque, const T &description) {
    memcpy(opaque, &description, sizeof description);
    return CUBLAS_STATUS_SUCCESS;
}

} // namespace

#define DOES_NOTHING(call, ...)                                                                    \
    cublasStatus_t call(__VA_ARGS__) {                                                             \
        return CUBLAS_STATUS_SUCCESS;                                                              \
    }

DOES_NOTHING(cublasLtCreate, cublasLtHandle_t *)
DOES_NOTHING(cublasLtDestroy, cublasLtHandle_t)
DOES_NOTHING(cublasLtMatmulPreferenceInit_internal, cublasLtMatmulPreference_t, size_t)
DOES_NOTHING(cublasLtMatmulPreferenceSetAttribute, cublasLtMatmulPreference_t,
             cublasLtMatmulPreferenceAttributes_t, const void *, size_t)

const char *cublasLtGetStatusString(cublasStatus_t) {
    return "an error of the emulated cuBLASLt";
}

cublasStatus_t cublasLtMatrixLayoutInit_internal(cublasLtMatrixLayout_t out, size_t,
                                                 cudaDataType type, uint64_t rows, uint64_t columns,
                                                 int64_t stride) {
    return write(out, layout{type == CUDA_R_16BF, rows, columns, (uint64_t)stride});
}

cublasStatus_t cublasLtMatmulDescInit_internal(cublasLtMatmulDesc_t out, size_t,
                                               cublasComputeType_t, cudaDataType_t) {
    return write(out, operation{});
}

cublasStatus_t cublasLtMatmulDescSetAttribute(cublasLtMatmulDesc_t out,
                                              cublasLtMatmulDescAttributes_t which,
                                              const void *value, size_t size) {
    if (which == CUBLASLT_MATMUL_DESC_SM_COUNT_TARGET)
        return CUBLAS_STATUS_SUCCESS;
    operation op = read<operation>(out);
    memcpy(which == CUBLASLT_MATMUL_DESC_TRANSA     ? (void *)&op.transpose_a
           : which == CUBLASLT_MATMUL_DESC_TRANSB   ? (void *)&op.transpose_b
           : which == CUBLASLT_MATMUL_DESC_EPILOGUE ? (void *)&op.epilogue
                                                    : (void *)&op.bias,
           value, size);
    return write(out, op);
}

cublasStatus_t cublasLtMatmulAlgoGetHeuristic(cublasLtHandle_t, cublasLtMatmulDesc_t,
                                              cublasLtMatrixLayout_t, cublasLtMatrixLayout_t,
                                              cublasLtMatrixLayout_t, cublasLtMatrixLayout_t,
                                              cublasLtMatmulPreference_t, int,
                                              cublasLtMatmulHeuristicResult_t *, int *found) {
    *found = 1;
    return CUBLAS_STATUS_SUCCESS;
}

cublasStatus_t cublasLtMatmul(cublasLtHandle_t, cublasLtMatmulDesc_t description, const void *,
                              const void *a, cublasLtMatrixLayout_t a_layout, const void *b,
                              cublasLtMatrixLayout_t b_layout, const void *beta, const void *c,
                              cublasLtMatrixLayout_t c_layout, void *d, cublasLtMatrixLayout_t,
                              const cublasLtMatmulAlgo_t *, void *, size_t, cudaStream_t handle) {
    const operation op = read<operation>(description);
    const layout left = read<layout>(a_layout), right = read<layout>(b_layout);
    const layout out = read<layout>(c_layout);
    const size_t depth = op.transpose_a ? left.rows : left.columns;
    if ((op.transpose_a ? left.columns : left.rows) != out.rows ||
        (op.transpose_b ? right.rows : right.columns) != out.columns ||
        (op.transpose_b ? right.columns : right.rows) != depth)
        return CUBLAS_STATUS_INVALID_VALUE;
    const bool accumulate = *(const float *)beta != 0;
    enqueue(handle, [=] {
        for (size_t j = 0; j < out.columns; j++)
            for (size_t i = 0; i < out.rows; i++) {
                float sum = accumulate ? out.get(c, i, j) : 0;
                for (size_t k = 0; k < depth; k++)
                    sum += (op.transpose_a ? left.get(a, k, i) : left.get(a, i, k)) *
                           (op.transpose_b ? right.get(b, j, k) : right.get(b, k, j));
                sum += op.epilogue & CUBLASLT_EPILOGUE_BIAS ? out.get(op.bias, i, 0) : 0;
                out.set(d, i, j, op.activate(sum));
            }
    });
    return CUBLAS_STATUS_SUCCESS;
}
