/* Matrix products, by cuBLASLt. Its matrices are column-major, so it is asked for c' = b' a'. */
#include "compute/cuda/backend.h"

#include <cublasLt.h>

#define TRY_BLAS(call)                                                                             \
    do {                                                                                           \
        const cublasStatus_t blas_status = (call);                                                 \
        if (blas_status != CUBLAS_STATUS_SUCCESS)                                                  \
            return blas_status;                                                                    \
    } while (0)

enum { WORK_EACH = 32 << 20 }; /* multiplications that are worth a multiprocessor */

typedef struct description {
    cublasLtMatmulDescOpaque_t operation;
    cublasLtMatrixLayoutOpaque_t a, b, c;
} description;

static cublasLtEpilogue_t epilogue_of(const product *job) {
    if (job->activation == ACTIVATION_GELU)
        return job->bias ? CUBLASLT_EPILOGUE_GELU_BIAS : CUBLASLT_EPILOGUE_GELU;
    if (job->activation == ACTIVATION_RELU)
        return job->bias ? CUBLASLT_EPILOGUE_RELU_BIAS : CUBLASLT_EPILOGUE_RELU;
    return job->bias ? CUBLASLT_EPILOGUE_BIAS : CUBLASLT_EPILOGUE_DEFAULT;
}

static cublasStatus_t lay_out(cublasLtMatrixLayout_t layout, dtype type, int rows, int columns,
                              bool transposed) {
    const int along = transposed ? rows : columns;
    return cublasLtMatrixLayoutInit(layout, type == DTYPE_F32 ? CUDA_R_32F : CUDA_R_16BF, along,
                                    transposed ? columns : rows, along);
}

/* Left alone, cuBLASLt spreads a small product over the whole card in tiles too small to be
 * efficient, and shuts the other fits out. The share depends on the shape alone, as the bits must.
 */
static int32_t multiprocessors_for(const cuda_device *card, const product *job) {
    const size_t work = (size_t)job->rows * job->columns * job->depth;
    const size_t wanted = round_up(work / WORK_EACH, 4), least = share_of(card);
    return (int32_t)at_most(wanted > least ? wanted : least, card->multiprocessors);
}

static cublasStatus_t describe(const cuda_device *card, const product *job, description *out) {
    const int32_t share = multiprocessors_for(card, job);
    const int32_t first = job->b_transposed ? CUBLAS_OP_T : CUBLAS_OP_N;
    const int32_t second = job->a_transposed ? CUBLAS_OP_T : CUBLAS_OP_N;
    const uint32_t epilogue = epilogue_of(job);
    cublasLtMatmulDesc_t operation = &out->operation;
    /* CUBLAS_COMPUTE_32F does not round fp32 operands to TF32. */
    TRY_BLAS(cublasLtMatmulDescInit(operation, CUBLAS_COMPUTE_32F, CUDA_R_32F));
    TRY_BLAS(cublasLtMatmulDescSetAttribute(operation, CUBLASLT_MATMUL_DESC_TRANSA, &first,
                                            sizeof first));
    TRY_BLAS(cublasLtMatmulDescSetAttribute(operation, CUBLASLT_MATMUL_DESC_TRANSB, &second,
                                            sizeof second));
    TRY_BLAS(cublasLtMatmulDescSetAttribute(operation, CUBLASLT_MATMUL_DESC_EPILOGUE, &epilogue,
                                            sizeof epilogue));
    TRY_BLAS(cublasLtMatmulDescSetAttribute(operation, CUBLASLT_MATMUL_DESC_BIAS_POINTER,
                                            &job->bias, sizeof job->bias));
    TRY_BLAS(cublasLtMatmulDescSetAttribute(operation, CUBLASLT_MATMUL_DESC_SM_COUNT_TARGET, &share,
                                            sizeof share));
    TRY_BLAS(lay_out(&out->a, job->type, job->rows, job->depth, job->a_transposed));
    TRY_BLAS(lay_out(&out->b, job->type, job->depth, job->columns, job->b_transposed));
    return lay_out(&out->c, job->type, job->rows, job->columns, false);
}

/* No kernel needs more than 16 bytes; saying no more keeps addresses out of the choice. */
static uint32_t alignment_of(const product *job) {
    const uintptr_t bits = (uintptr_t)job->a | (uintptr_t)job->b | (uintptr_t)job->c | 16;
    return (uint32_t)(bits & -bits);
}

/* The heuristic's first choice depends only on the shapes, the card and the library, where timing
 * the candidates would make results differ between runs. Split sums must be added in fp32. */
static cublasStatus_t choose(cublasLtHandle_t blas, const product *job, description *shapes,
                             cublasLtMatmulHeuristicResult_t *choice) {
    const uint64_t workspace = SCRATCH_BYTES;
    const uint32_t reduction = CUBLASLT_REDUCTION_SCHEME_COMPUTE_TYPE;
    const uint32_t alignment = alignment_of(job);
    cublasLtMatmulPreferenceOpaque_t wishes;
    TRY_BLAS(cublasLtMatmulPreferenceInit(&wishes));
    TRY_BLAS(cublasLtMatmulPreferenceSetAttribute(&wishes, CUBLASLT_MATMUL_PREF_MAX_WORKSPACE_BYTES,
                                                  &workspace, sizeof workspace));
    TRY_BLAS(cublasLtMatmulPreferenceSetAttribute(
        &wishes, CUBLASLT_MATMUL_PREF_REDUCTION_SCHEME_MASK, &reduction, sizeof reduction));
    for (int operand = CUBLASLT_MATMUL_PREF_MIN_ALIGNMENT_A_BYTES;
         operand <= CUBLASLT_MATMUL_PREF_MIN_ALIGNMENT_D_BYTES; operand++)
        TRY_BLAS(
            cublasLtMatmulPreferenceSetAttribute(&wishes, operand, &alignment, sizeof alignment));
    int found = 0;
    TRY_BLAS(cublasLtMatmulAlgoGetHeuristic(blas, &shapes->operation, &shapes->b, &shapes->a,
                                            &shapes->c, &shapes->c, &wishes, 1, choice, &found));
    return found ? CUBLAS_STATUS_SUCCESS : CUBLAS_STATUS_NOT_SUPPORTED;
}

static cublasStatus_t multiply(cuda_stream *own, const product *job) {
    description shapes;
    cublasLtMatmulHeuristicResult_t choice;
    TRY_BLAS(describe(own->card, job, &shapes));
    TRY_BLAS(choose(own->card->blas, job, &shapes, &choice));
    const float alpha = 1;
    const float beta = job->accumulate ? 1 : 0;
    return cublasLtMatmul(own->card->blas, &shapes.operation, &alpha, job->b, &shapes.b, job->a,
                          &shapes.a, &beta, job->c, &shapes.c, job->c, &shapes.c, &choice.algo,
                          own->scratch, SCRATCH_BYTES, own->handle);
}

void cuda_product(stream *queue, const product *job) {
    cuda_stream *own = own_stream(queue);
    if (job->depth == 0 && !job->accumulate)
        cuda_zero(queue, job->c, (size_t)job->rows * job->columns * dtype_size(job->type));
    if (job->depth == 0 || job->rows == 0 || !stream_ready(own))
        return;
    const cublasStatus_t result = multiply(own, job);
    if (result != CUBLAS_STATUS_SUCCESS)
        error_set(&own->failure, EMO_FAILED, "%s failed in a product of %d x %d x %d: %s",
                  own->card->base.name, job->rows, job->depth, job->columns,
                  cublasLtGetStatusString(result));
}
