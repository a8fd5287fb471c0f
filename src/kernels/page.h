/* Loops for trim and deskew. They are bound by memory, and so have only their portable form. */
#ifndef KERNELS_PAGE_H
#define KERNELS_PAGE_H

#include <stddef.h>
#include <stdint.h>

/* Adds 1 to counts[i] if src[i] is outside low[i] to high[i]. Gives how many were. */
uint32_t count_outliers(uint32_t *counts, const uint8_t *src, const uint8_t *low,
                        const uint8_t *high, size_t count);

/* Widens each range least[i] to most[i] to hold src[i]. */
void widen_ranges(uint8_t *least, uint8_t *most, const uint8_t *src, size_t count);

/* dst[i] becomes the greater, or the lesser, of itself and src[i]. */
void keep_greater(int16_t *dst, const int16_t *src, size_t count);
void keep_lesser(int16_t *dst, const int16_t *src, size_t count);

/* sums[i] gains the weighted sum of src[i], src[i + 1] and src[i + 2]. */
void add_three_taps(float *sums, const float *src, const float weights[3], size_t count);

#endif
