/*
 * Bicubic resizing, a row at a time. The tensor operator and the image step both run on this,
 * and so give the same bits. Each source row is filtered once, and four of them are blended.
 */
#ifndef TENSOR_CUBIC_H
#define TENSOR_CUBIC_H

#include "kernels/tensor.h"

/* Output index i samples the input at (i + centre) * step - centre. */
struct cubic_axis {
    int in, out;
    double step, centre;
};

/* `scale` counts if it is above 0 and the corners are not aligned. */
struct cubic_axis cubic_axis_make(int in, int out, double scale, bool align_corners);

/* The input index nearest to where output `index` is sampled. */
int cubic_nearest(const struct cubic_axis *axis, int index);

struct cubic_span {
    int first, count;
};

/* The inputs that some outputs read. */
struct cubic_span cubic_needs(const struct cubic_axis *axis, struct cubic_span outputs);

/* Set the first seven members. The size functions need no more, and saturate at SIZE_MAX. */
struct cubic_resizer {
    const struct tensor_kernels *kernels;
    struct cubic_axis horizontal, vertical;
    struct cubic_span columns;          /* of the output: the ones to make */
    size_t channels;                    /* interleaved */
    bool reads_rgb_bytes, writes_bytes; /* in place of floats */

    struct cubic_span source_columns;
    struct cubic_taps taps;
};

size_t cubic_table_size(const struct cubic_resizer *resizer);
size_t cubic_scratch_size(const struct cubic_resizer *resizer);

/* Fills the other members. The table must last as long as the resizer. */
void cubic_prepare(struct cubic_resizer *resizer, void *table);

/* Writes the source columns of row y. Returns where the next row's will come from, as a hint. */
typedef const void *cubic_reader(const void *source, void *dst, int y);

/*
 * Makes output row y. `scratch` is aligned, and remembers the rows that it has read: it starts
 * zeroed or with cubic_forget, and needs cubic_forget before it serves another source.
 */
void cubic_row(const struct cubic_resizer *resizer, void *dst, int y, cubic_reader *read,
               const void *source, void *scratch);
void cubic_forget(const struct cubic_resizer *resizer, void *scratch);

#endif
