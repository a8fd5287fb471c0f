#include "kernels/planar_loops.h"
#include "kernels/rows.h"
#include "kernels/x86/bytes_avx2.h"

static ALWAYS_INLINE void apply_formula(const struct planes *dst, const uint8_t *src, size_t pixels,
                                        const struct level_tables *tables, bool divides)
{
    /* The high lane is loaded 4 bytes before its pixels. */
    __m256i starts = _mm256_setr_epi32(0, 3, 6, 9, 4, 7, 10, 13);
    __m256 divide = _mm256_set1_ps(tables->divide);
    __m256 mean[3];
    __m256 std[3];
    float *planes[3];

    for (int channel = 0; channel < 3; channel++) {
        mean[channel] = _mm256_set1_ps(tables->mean[channel]);
        std[channel] = _mm256_set1_ps(tables->std[channel]);
        planes[channel] = dst->channel[channel];
    }
    for (size_t next = 0; next < pixels; next += 8) {
        size_t x = min_size(next, pixels - 8);
        __m256i rgb = load_lanes(src + 3 * x, src + 3 * x + 8);

#pragma GCC unroll 3
        for (int channel = 0; channel < 3; channel++) {
            __m256 value = pick_floats(rgb, starts, channel);

            value = _mm256_sub_ps(divides ? _mm256_div_ps(value, divide) : value, mean[channel]);
            _mm256_storeu_ps(planes[channel] + x, _mm256_div_ps(value, std[channel]));
        }
    }
}

/* Two vector divisions take less than half the time of eight look-ups, or of a gather. */
static void look_up_32(const struct planes *dst, const uint8_t *src, size_t pixels,
                       const struct level_tables *tables)
{
    if (!tables->has_formula || dst->channels != 3 || dst->step != 1 || pixels < 8)
        look_up(dst, src, pixels, tables, sizeof(uint32_t));
    else if (tables->divide == 1)
        apply_formula(dst, src, pixels, tables, false);
    else
        apply_formula(dst, src, pixels, tables, true);
}

void planar_kernels_avx2(struct planar_kernels *kernels)
{
    kernels->split_8 = split_8;
    kernels->look_up_32 = look_up_32;
}
