#include "kernels/jpeg_loops.h"

#include <stdlib.h>

static size_t find_starts(uint16_t *starts, const struct jpeg_token *tokens, size_t count)
{
    return find_starts_from(starts, tokens, 0, count);
}

static void scatter(int16_t *restrict coefficients, const struct jpeg_token *restrict tokens,
                    size_t count)
{
#pragma GCC unroll 4
    for (size_t i = 0; i < count; i++) {
        coefficients[tokens[i].target.place] = tokens[i].value;
        coefficients += tokens[i].target.step;
    }
}

/* Down each of the eight columns of `in`. */
static ALWAYS_INLINE void transform_columns(int32_t out[8][8], int16_t in[8][8], int number,
                                            int shift)
{
    int side = 1 << number;

#pragma GCC unroll 4
    for (int i = 0; i < side / 2; i++) {
#pragma GCC unroll 1
        for (int column = 0; column < 8; column++) {
            int32_t even = 1 << (shift - 1);
            int32_t odd = 0;

#pragma GCC unroll 4
            for (int row = 0; row < 8; row += 2) {
                even += jpeg_weights[number][i][row] * in[row][column];
                odd += jpeg_weights[number][i][row + 1] * in[row + 1][column];
            }
            out[i][column] = (even + odd) >> shift;
            out[side - 1 - i][column] = (even - odd) >> shift;
        }
    }
}

static ALWAYS_INLINE bool transform_block(struct rows samples, const int16_t *coefficients,
                                          const int16_t *quantizers, int number)
{
    int side = 1 << number;
    int largest = 0;
    int farthest = 0;
    int16_t products[JPEG_BLOCK];
    int16_t in[8][8];
    int32_t out[8][8];

    for (int i = 0; i < JPEG_BLOCK; i++) {
        largest = max_int(largest, abs(coefficients[i] * quantizers[i]));
        products[i] = (int16_t)(coefficients[i] * quantizers[i]);
    }
    if (largest > JPEG_LARGEST_VALUE)
        return false;
    for (int row = 0; row < 8; row++) {
        for (int rank = 0; rank < 8; rank++)
            in[row][rank] = products[jpeg_place(row, 0) + 2 * rank];
    }
    transform_columns(out, in, number, COLUMN_SHIFT - number);

    for (int y = 0; y < side; y++) {
        for (int column = 0; column < 8; column++) {
            largest = max_int(largest, abs(out[y][column]));
            in[column][y] = (int16_t)out[y][jpeg_place(0, column) / 2];
        }
    }
    if (largest > JPEG_LARGEST_VALUE)
        return false;
    transform_columns(out, in, number, ROW_SHIFT - number);

    for (int y = 0; y < side; y++) {
        for (int x = 0; x < side; x++) {
            farthest = max_int(farthest, abs(out[x][y]));
            samples.data[y * samples.stride + x] = (uint8_t)clamp_int(out[x][y] + 128, 0, 255);
        }
    }
    return farthest <= JPEG_FARTHEST_SAMPLE;
}

static inline bool take_mean(uint8_t *sample, int dc)
{
    int mean = (dc + 4) >> 3;

    *sample = (uint8_t)clamp_int(mean + 128, 0, 255);
    return abs(mean) <= JPEG_FARTHEST_SAMPLE;
}

static ALWAYS_INLINE bool transform(const struct jpeg_blocks *blocks, int number)
{
    bool is_exact = true;

    for (size_t i = 0; i < blocks->count; i++) {
        int16_t *coefficients = blocks->coefficients + i * blocks->spacing;
        struct rows samples = rows_at(blocks->samples, (ptrdiff_t)(i * blocks->sample_spacing), 0);

        if (number == 0)
            is_exact &= take_mean(samples.data, coefficients[0] * blocks->quantizers[0]);
        else
            is_exact &= transform_block(samples, coefficients, blocks->quantizers, number);
        memset(coefficients, 0, JPEG_BLOCK * sizeof *coefficients);
    }
    return is_exact;
}

static bool transform_to_1(const struct jpeg_blocks *blocks)
{
    return transform(blocks, 0);
}

static bool transform_to_2(const struct jpeg_blocks *blocks)
{
    return transform(blocks, 1);
}

static bool transform_to_4(const struct jpeg_blocks *blocks)
{
    return transform(blocks, 2);
}

static bool transform_to_8(const struct jpeg_blocks *blocks)
{
    return transform(blocks, 3);
}

void jpeg_kernels_init(struct jpeg_kernels *kernels, enum cpu cpu)
{
    *kernels = (struct jpeg_kernels){
        .walk = walk,
        .find_starts = find_starts,
        .scatter = scatter,
        .transforms = { transform_to_1, transform_to_2, transform_to_4, transform_to_8 },
        .upsample = upsample,
        .to_rgb = to_rgb,
    };
#if defined(__x86_64__)
    if (cpu >= CPU_AVX2)
        jpeg_kernels_avx2(kernels);
#elif defined(__aarch64__)
    if (cpu >= CPU_NEON)
        jpeg_kernels_neon(kernels);
#else
    (void)cpu;
#endif
}
