/* Choosing a device and a precision by the names that users give them. */
#ifndef EMO_COMPUTE_DEVICE_H
#define EMO_COMPUTE_DEVICE_H

#include "base/progress.h"
#include "compute/compute.h"

/* `name` is "cpu", "cuda", "cuda:N" or "auto" (or NULL), which is the first card if that can be
 * used and has the `wanted` precision (see device_precision), and else the CPU. `listener` is
 * told why a card that is there cannot be used. */
emo_status device_open(const char *name, const char *wanted, const progress *listener, device **out,
                       emo_error *error);

/* `name` is "fp32", "bf16", "int8" or "auto" (or NULL), which is bf16 where the device has it. */
emo_status device_precision(const device *place, const char *name, precision *out,
                            emo_error *error);

const char *precision_name(precision kind);

#endif
