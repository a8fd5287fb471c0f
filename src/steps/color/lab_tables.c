#include "steps/color/lab_tables.h"

#include <math.h>
#include <stdalign.h>

#include "kernels/color_loops.h"
#include "steps/color/spaces.h"

enum {
    /* X, Y and Z share 64 bits. Each is an index into the second tables, and a fraction. */
    XYZ_INDEX_BITS = 11,
    XYZ_FRACTION_BITS = 10,
    XYZ_BITS = XYZ_INDEX_BITS + XYZ_FRACTION_BITS,
    XYZ_INDEX_MASK = (1 << XYZ_INDEX_BITS) - 1,

    /* OpenCV's steps of light. Finer ones would be 3 away from it in the darkest colours. */
    XYZ_WHITE = 8 * 255,

    /* L, a and b share 32 bits: L in the low byte, and then a and b with a fraction each. */
    AB_FRACTION_BITS = 4,
    A_SHIFT = 8,
    B_SHIFT = A_SHIFT + 8 + AB_FRACTION_BITS,

    PIXELS_AT_ONCE = 256,
};

/*
 * Both halves of the conversion are sums of one term for each channel. With three numbers packed
 * into each term, a pixel takes six look-ups and four additions.
 */
struct to_lab_tables {
    uint64_t xyz[3][256];
    uint32_t lab[3][XYZ_WHITE + 1];
};

struct from_lab_tables {
    uint8_t encoded[LINEAR_WHITE + 1];
};

static uint64_t xyz_term(int channel, double linear)
{
    uint64_t term = 0;

    for (int axis = 0; axis < 3; axis++) {
        double factor = rint(xyz_from_linear[axis][channel] * LAB_MATRIX_ONE) / LAB_MATRIX_ONE;
        /* The half that rounds the sum goes into the first term. */
        double share = factor * rint(linear * XYZ_WHITE) + (channel ? 0 : 0.5);

        term |= (uint64_t)lrint(share * (1 << XYZ_FRACTION_BITS)) << axis * XYZ_BITS;
    }
    return term;
}

const struct to_lab_tables *to_lab_tables_create(struct arena *arena)
{
    struct to_lab_tables *tables = arena_alloc(arena, 1, sizeof *tables);
    uint32_t centre = (2 * 128 + 1) << (AB_FRACTION_BITS - 1); /* and the half that rounds */

    if (!tables)
        return NULL;
    for (int level = 0; level < 256; level++) {
        for (int c = 0; c < 3; c++)
            tables->xyz[c][level] = xyz_term(c, srgb_to_linear(level / 255.0));
    }
    for (int index = 0; index <= XYZ_WHITE; index++) {
        double curved = lab_curve((double)index / XYZ_WHITE);
        uint32_t lightness = (uint32_t)lrint((curved - LAB_OFFSET) * 116 * 255 / 100);
        uint32_t a = (uint32_t)lrint(500 * curved * (1 << AB_FRACTION_BITS));
        uint32_t b = (uint32_t)lrint(200 * curved * (1 << AB_FRACTION_BITS));

        /* A term may spill into its neighbour, but the sum of the three never does. */
        tables->lab[0][index] = a << A_SHIFT;
        tables->lab[1][index] = lightness + ((centre - a) << A_SHIFT) + ((centre + b) << B_SHIFT);
        tables->lab[2][index] = -b << B_SHIFT;
    }
    return tables;
}

void rgb_to_lab_u8(uint8_t *restrict dst, const uint8_t *restrict src, size_t pixels,
                   const struct to_lab_tables *tables)
{
#pragma GCC unroll 4
    for (size_t i = 0; i < pixels; i++, dst += 3, src += 3) {
        uint64_t xyz = tables->xyz[0][src[0]] + tables->xyz[1][src[1]] + tables->xyz[2][src[2]];
        uint32_t lab = tables->lab[0][xyz >> XYZ_FRACTION_BITS & XYZ_INDEX_MASK] +
                       tables->lab[1][xyz >> (XYZ_BITS + XYZ_FRACTION_BITS) & XYZ_INDEX_MASK] +
                       tables->lab[2][xyz >> (2 * XYZ_BITS + XYZ_FRACTION_BITS)];

        dst[0] = (uint8_t)lab;
        dst[1] = (uint8_t)(lab >> (A_SHIFT + AB_FRACTION_BITS));
        dst[2] = (uint8_t)(lab >> (B_SHIFT + AB_FRACTION_BITS));
    }
}

const struct from_lab_tables *from_lab_tables_create(struct arena *arena)
{
    struct from_lab_tables *tables = arena_alloc(arena, 1, sizeof *tables);
    int linear = 0;

    if (!tables)
        return NULL;
    for (int level = 0; level < 256; level++) {
        double end = srgb_to_linear((level + 0.5) / 255) * LINEAR_WHITE;

        while (linear < end && linear <= LINEAR_WHITE)
            tables->encoded[linear++] = (uint8_t)level;
    }
    return tables;
}

void lab_to_rgb_u8(uint8_t *restrict dst, const uint8_t *restrict src, size_t pixels,
                   const struct from_lab_tables *tables, const struct dsp *dsp)
{
    alignas(ARENA_ALIGNMENT) int32_t linear[3][PIXELS_AT_ONCE];
    int32_t *const planes[3] = { linear[0], linear[1], linear[2] };

    for (size_t start = 0; start < pixels; start += PIXELS_AT_ONCE) {
        size_t count = min_size(pixels - start, PIXELS_AT_ONCE);

        dsp->tone.lab_to_linear(planes, src + 3 * start, count);
#pragma GCC unroll 4
        for (size_t i = 0; i < count; i++, dst += 3) {
            dst[0] = tables->encoded[linear[0][i]];
            dst[1] = tables->encoded[linear[1][i]];
            dst[2] = tables->encoded[linear[2][i]];
        }
    }
}
