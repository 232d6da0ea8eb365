/* Large matrix products, cut into tiles that threads take up. */
#ifndef EMO_COMPUTE_CPU_PRODUCT_H
#define EMO_COMPUTE_CPU_PRODUCT_H

#include "compute/cpu/stream.h"

typedef enum operand_form {
    OPERAND_PANELS,     /* packed beforehand */
    OPERAND_PLAIN,      /* [summed, columns] */
    OPERAND_TRANSPOSED, /* [columns, summed] */
} operand_form;

typedef struct product {
    precision precision;
    int words;       /* the length of the sums */
    const void *a;   /* [rows, words] */
    size_t a_stride; /* in words */
    operand_form b_form;
    matrix b;
    const quantized_row *a_rows; /* int8: how to read a's rows and b's columns */
    const quantized_columns *b_columns;
    product_output out; /* out.y gives the rows and columns */
    float *squares;     /* each of product_patches() has its sum of squares added; or NULL */
} product;

int product_patches(int rows, int columns);
void product_run(cpu_stream *, const product *);

#endif
