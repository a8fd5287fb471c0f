#include "kernels/png.h"

#include "base/size.h"
#include "kernels/png_loops.h"
#include "kernels/rows.h"

enum { LARGEST_PIXEL = 4 };

/*
 * Paeth's choice in the fewest steps after `left`, which is the previous pixel's result: the corner
 * wins while 3 * corner - left - up lies strictly between the other two.
 */
static inline int paeth_after_left(int left, int up, int corner)
{
    int pivot = 3 * corner - up - left;
    int low = min_int(left, up);
    int high = max_int(left, up);
    int otherwise = high <= pivot ? low : corner;

    return pivot <= low ? high : otherwise;
}

static inline int predict(enum row_filter filter, int left, int up, int corner)
{
    if (filter == ROW_FILTER_SUB)
        return left;
    return filter == ROW_FILTER_AVERAGE ? (left + up) >> 1 : paeth_after_left(left, up, corner);
}

/* With a constant filter and pixel size, the neighbours stay in registers. */
static ALWAYS_INLINE void unfilter_pixels(enum row_filter filter, uint8_t *restrict dst,
                                          const uint8_t *src, const uint8_t *above, size_t size,
                                          size_t pixel_size)
{
    int left[LARGEST_PIXEL] = { 0 };
    int corner[LARGEST_PIXEL] = { 0 };

    for (size_t i = 0; i < size; i += pixel_size) {
        for (size_t k = 0; k < pixel_size; k++) {
            left[k] = (uint8_t)(src[i + k] + predict(filter, left[k], above[i + k], corner[k]));
            corner[k] = above[i + k];
            dst[i + k] = (uint8_t)left[k];
        }
    }
}

static ALWAYS_INLINE void unfilter_any_size(enum row_filter filter, uint8_t *dst,
                                            const uint8_t *src, const uint8_t *above, size_t size,
                                            size_t pixel_size)
{
    if (pixel_size == 1)
        unfilter_pixels(filter, dst, src, above, size, 1);
    else if (pixel_size == 2)
        unfilter_pixels(filter, dst, src, above, size, 2);
    else if (pixel_size == 3)
        unfilter_pixels(filter, dst, src, above, size, 3);
    else
        unfilter_pixels(filter, dst, src, above, size, 4);
}

void png_unfilter_c(enum row_filter filter, uint8_t *dst, const uint8_t *src, const uint8_t *above,
                    size_t size, size_t pixel_size)
{
    switch (filter) {
    case ROW_FILTER_SUB:
        unfilter_any_size(ROW_FILTER_SUB, dst, src, above, size, pixel_size);
        break;
    case ROW_FILTER_UP:
        for (size_t i = 0; i < size; i++)
            dst[i] = (uint8_t)(src[i] + above[i]);
        break;
    case ROW_FILTER_AVERAGE:
        unfilter_any_size(ROW_FILTER_AVERAGE, dst, src, above, size, pixel_size);
        break;
    case ROW_FILTER_PAETH:
        unfilter_any_size(ROW_FILTER_PAETH, dst, src, above, size, pixel_size);
        break;
    default:
        memcpy(dst, src, size);
    }
}

void png_kernels_init(struct png_kernels *kernels, enum cpu cpu)
{
    *kernels = (struct png_kernels){ .filter = png_filter_loop, .unfilter = png_unfilter_c };
#if defined(__x86_64__)
    if (cpu >= CPU_AVX2)
        png_kernels_avx2(kernels);
#elif defined(__aarch64__)
    if (cpu >= CPU_NEON)
        png_kernels_neon(kernels);
#else
    (void)cpu;
#endif
}
