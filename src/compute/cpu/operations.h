/* The entries of the CPU's table, by file. compute.h says what each does. */
#ifndef EMO_COMPUTE_CPU_OPERATIONS_H
#define EMO_COMPUTE_CPU_OPERATIONS_H

#include "compute/compute.h"

/* stream.c */
emo_status cpu_stream_new(device *, stream **, emo_error *);
void cpu_stream_free(stream *);
emo_status cpu_finish(stream *, emo_error *);
void *cpu_allocate(stream *, size_t bytes);
void cpu_release(stream *, void *memory);
void cpu_upload(stream *, void *memory, const void *host, size_t bytes);
emo_status cpu_download(stream *, void *host, const void *memory, size_t bytes, emo_error *);
void cpu_replay(stream *, uint64_t key, void (*work)(void *context), void *context);

/* params.c */
emo_status cpu_params_new(stream *, const param_spec *, int count, bool trainable, params **,
                          emo_error *);
void cpu_params_free(stream *, params *);
void cpu_params_end_training(stream *, params *);

/* params_copy.c */
void cpu_params_write(stream *, params *, int index, param_slot, const float *host);
emo_status cpu_params_read(stream *, params *, int index, param_slot, float *host, emo_error *);

/* adamw.c */
void cpu_adamw(stream *, const adamw_op *);

/* linear.c */
void cpu_linear(stream *, const linear_op *);
void cpu_linear_backward(stream *, const linear_op *, void *dy, void *dx, bool accumulate);

/* attention.c */
void cpu_attention(stream *, const attention_op *);
void cpu_attention_backward(stream *, const attention_op *, const void *dy, void *dqkv);

/* layers.c */
void cpu_embed(stream *, const embed_op *);
void cpu_embed_backward(stream *, const embed_op *, const void *dy);
void cpu_norm(stream *, const norm_op *);
void cpu_norm_backward(stream *, const norm_op *, void *dy, void *dx);
void cpu_pool(stream *, const pool_op *);
void cpu_pool_backward(stream *, const pool_op *, const void *dy, void *dx);
void cpu_mix(stream *, const mix_op *);
void cpu_drop(stream *, const dropout *, dtype, void *x, size_t count);
void cpu_add_scaled(stream *, float *y, const float *x, const float *factor, size_t count);
void cpu_loss(stream *, const loss_op *);

#endif
