/* PNG's row filters, which store each byte as its difference from a prediction. */
#ifndef KERNELS_PNG_H
#define KERNELS_PNG_H

#include <stddef.h>
#include <stdint.h>

#include "base/cpu.h"

/* Numbered as in the file. */
enum row_filter {
    ROW_FILTER_NONE,
    ROW_FILTER_SUB,
    ROW_FILTER_UP,
    ROW_FILTER_AVERAGE,
    ROW_FILTER_PAETH,
    ROW_FILTER_COUNT,
};

/*
 * A row is `size` bytes: one or more whole pixels of `pixel_size` bytes. `above` holds the
 * unfiltered row before it, or zeros for the first. `dst` overlaps neither input.
 */
struct png_kernels {
    void (*filter)(enum row_filter filter, uint8_t *dst, const uint8_t *src, const uint8_t *above,
                   size_t size, size_t pixel_size);

    /* For pixels of up to 4 bytes. */
    void (*unfilter)(enum row_filter filter, uint8_t *dst, const uint8_t *src, const uint8_t *above,
                     size_t size, size_t pixel_size);
};

void png_kernels_init(struct png_kernels *kernels, enum cpu cpu);
void png_kernels_avx2(struct png_kernels *kernels);
void png_kernels_neon(struct png_kernels *kernels);

/* The portable form, to which the others leave what they cannot speed up. */
void png_unfilter_c(enum row_filter filter, uint8_t *dst, const uint8_t *src, const uint8_t *above,
                    size_t size, size_t pixel_size);

#endif
