/* The passes with any number of taps. */
#include <arm_neon.h>

#include "kernels/resample_batch.h"
#include "kernels/resample_loops.h"

static ALWAYS_INLINE int32x4x2_t start_sums(void)
{
    int32x4_t half = vdupq_n_s32(1 << (RESAMPLE_BITS - 1));

    return (int32x4x2_t){ { half, half } };
}

static ALWAYS_INLINE int32x4x2_t add_products(int32x4x2_t sums, const uint8_t *src, int32_t weight)
{
    int16x8_t samples = vreinterpretq_s16_u16(vmovl_u8(vld1_u8(src)));

    return (int32x4x2_t){ { vmlaq_n_s32(sums.val[0], vmovl_s16(vget_low_s16(samples)), weight),
                            vmlaq_n_s32(sums.val[1], vmovl_high_s16(samples), weight) } };
}

static ALWAYS_INLINE uint8x8_t pack_sums(int32x4x2_t sums)
{
    int16x8_t tops =
        vuzp2q_s16(vreinterpretq_s16_s32(sums.val[0]), vreinterpretq_s16_s32(sums.val[1]));

    return vqshrun_n_s16(tops, RESAMPLE_BITS - 16);
}

/* Makes `groups` times 8 neighbouring bytes. */
static ALWAYS_INLINE void weigh_groups(uint8_t *dst, const uint8_t *src, ptrdiff_t step, int groups,
                                       const int32_t *weights, int taps)
{
    int32x4x2_t sums[4];

    for (int i = 0; i < groups; i++)
        sums[i] = start_sums();
    for (int tap = 0; tap < taps; tap++) {
        for (int i = 0; i < groups; i++)
            sums[i] = add_products(sums[i], src + tap * step + 8 * i, weights[tap]);
    }
    for (int i = 0; i < groups; i++)
        vst1_u8(dst + 8 * i, pack_sums(sums[i]));
}

/* Each zip rotates a byte's 7-bit place by one bit: 3 turn rows to columns, and 4 undo that. */
static ALWAYS_INLINE void zip_bytes(uint8x16_t vectors[8], int times)
{
    for (int time = 0; time < times; time++) {
        uint8x16_t zipped[8];

        for (int i = 0; i < 4; i++) {
            zipped[2 * i] = vzip1q_u8(vectors[i], vectors[i + 4]);
            zipped[2 * i + 1] = vzip2q_u8(vectors[i], vectors[i + 4]);
        }
        for (int i = 0; i < 8; i++)
            vectors[i] = zipped[i];
    }
}

static ALWAYS_INLINE void to_columns(uint8_t *columns, const batch_rows rows, size_t offset)
{
    uint8x16_t vectors[8];

    for (int i = 0; i < 8; i++)
        vectors[i] = vld1q_u8(rows[i] + offset);
    zip_bytes(vectors, 3);
    for (int i = 0; i < 8; i++)
        vst1q_u8(columns + 16 * i, vectors[i]);
}

static ALWAYS_INLINE void to_rows(const batch_rows rows, const uint8_t *columns, size_t offset)
{
    uint8x16_t vectors[8];

    for (int i = 0; i < 8; i++)
        vectors[i] = vld1q_u8(columns + 16 * i);
    zip_bytes(vectors, 4);
    for (int i = 0; i < 8; i++)
        vst1q_u8(rows[i] + offset, vectors[i]);
}

static ALWAYS_INLINE void weigh_loop(uint8_t *dst, const uint8_t *src, int channels, int group,
                                     struct filter_bank bank)
{
    const int32_t *weights = bank.weights;
    ptrdiff_t step = RESAMPLE_BATCH * channels;

    for (int x = 0; x < bank.outputs; x++, dst += step, weights += bank.taps) {
        const uint8_t *pixel = src + bank.spans[x].first * step;

        /* The last group of channels may overlap the one before. */
        for (int next = 0; next < channels; next += group) {
            int offset = RESAMPLE_BATCH * min_int(next, channels - group);

            weigh_groups(dst + offset, pixel + offset, step, group, weights, bank.taps);
        }
    }
}

static void weigh(uint8_t *dst, const uint8_t *src, int channels, const struct filter_bank *bank)
{
    if (channels == 1)
        weigh_loop(dst, src, 1, 1, *bank);
    else if (channels == 2)
        weigh_loop(dst, src, 2, 2, *bank);
    else if (channels == 3)
        weigh_loop(dst, src, 3, 3, *bank);
    else
        weigh_loop(dst, src, channels, 4, *bank);
}

static void across_u8(struct rows dst, struct rows src, int height, int channels,
                      const struct filter_bank *bank, void *scratch)
{
    across_in_batches(dst, src, height, channels, bank, scratch,
                      (struct batch_kernels){ 16, to_columns, to_rows, weigh });
}

static void down_u8(uint8_t *dst, struct rows src, size_t count, const int32_t *weights, int taps)
{
    if (count < 32) {
        down_u8_loop(dst, src, count, weights, taps);
        return;
    }
    for (size_t next = 0; next < count; next += 32) {
        size_t offset = min_size(next, count - 32);

        weigh_groups(dst + offset, src.data + offset, src.stride, 4, weights, taps);
    }
}

void resample_kernels_neon(struct resample_kernels *kernels)
{
    kernels->across_u8 = across_u8;
    kernels->down_u8 = down_u8;
}
