/* Derivatives on 3x3 neighbourhoods, and the edge detectors that build on them. */
#ifndef KERNELS_EDGE_H
#define KERNELS_EDGE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "base/cpu.h"

/* For n results, each row holds n + 2 samples: result i is centred on middle[i + 1]. */
struct stencil {
    const void *above, *middle, *below;
};

enum gradient_mask { GRADIENT_SOBEL, GRADIENT_PREWITT, GRADIENT_ROBERTS };

enum gradient_measure {
    GRADIENT_L2,
    GRADIENT_L1,
    GRADIENT_X, /* absolute */
    GRADIENT_Y,
    GRADIENT_SIGNED_X, /* f32 only */
    GRADIENT_SIGNED_Y,
};

/* The line through a pixel along which its gradient points. */
enum heading { HEADING_ACROSS, HEADING_DOWN, HEADING_DOWN_RIGHT, HEADING_DOWN_LEFT };

/* tan(22.5 degrees) * 2^15, where one heading gives way to the next. */
enum { TAN_22_5 = 13573 };

enum mark { MARK_NONE, MARK_WEAK, MARK_STRONG };

enum { WORD_BITS = 64 };

/* Outputs never overlap inputs. */
struct edge_kernels {
    /* u8 results are rounded and saturated. */
    void (*gradient_u8)(uint8_t *dst, const struct stencil *rows, size_t n, enum gradient_mask mask,
                        enum gradient_measure measure);
    void (*gradient_f32)(float *dst, const struct stencil *rows, size_t n, enum gradient_mask mask,
                         enum gradient_measure measure);

    /* Sobel's gradient as a heading and a strength: |dx| + |dy|, or dx^2 + dy^2 if `squared`. */
    void (*slopes_u8)(int16_t *strengths, int16_t *headings, const struct stencil *rows, size_t n);
    void (*slopes_f32)(float *strengths, int16_t *headings, const struct stencil *rows, size_t n,
                       bool squared);
    /* Marks the strengths that peak along their heading: weak above `low`, strong above `high`. */
    void (*ridges_i16)(uint8_t *marks, const struct stencil *strengths, const int16_t *headings,
                       size_t n, int16_t low, int16_t high);
    void (*ridges_f32)(uint8_t *marks, const struct stencil *strengths, const int16_t *headings,
                       size_t n, float low, float high);
    /* A bit for each mark, the first in the lowest. The rest of the last word is cleared. */
    void (*pack_marks)(uint64_t *weak, uint64_t *strong, const uint8_t *marks, size_t n);
    /* 0 or 255 for each bit of whole words. */
    void (*unpack_bits)(uint8_t *dst, const uint64_t *bits, size_t words);

    /* The four neighbours, less four times the centre. */
    void (*laplacian_u8)(float *dst, const struct stencil *rows, size_t n);
    void (*laplacian_f32)(float *dst, const struct stencil *rows, size_t n);
    /* The largest finite magnitude, or 0. */
    float (*peak)(const float *src, size_t n);
    /* 255 on the side nearer to zero of each change of sign that is steeper than `slope`. */
    void (*zero_crossings)(uint8_t *dst, const struct stencil *rows, size_t n, float slope);
};

void edge_kernels_init(struct edge_kernels *kernels, enum cpu cpu);
void edge_kernels_avx2(struct edge_kernels *kernels);
void edge_kernels_neon(struct edge_kernels *kernels);

/* The portable forms that the others hand short rows to. */
void edge_gradient_u8_c(uint8_t *dst, const struct stencil *rows, size_t n, enum gradient_mask mask,
                        enum gradient_measure measure);
void edge_slopes_u8_c(int16_t *strengths, int16_t *headings, const struct stencil *rows, size_t n);
void edge_ridges_i16_c(uint8_t *marks, const struct stencil *strengths, const int16_t *headings,
                       size_t n, int16_t low, int16_t high);
void edge_pack_marks_c(uint64_t *weak, uint64_t *strong, const uint8_t *marks, size_t n);

#endif
