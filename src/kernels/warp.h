/* Moving pixels: mirrors, transposes, and sampling an image at any positions. */
#ifndef KERNELS_WARP_H
#define KERNELS_WARP_H

#include "base/border.h"
#include "base/cpu.h"
#include "base/image.h"
#include "kernels/rows.h"

enum {
    /* Interpolation places its samples to 1/32 of a pixel, as OpenCV does. */
    PHASE_BITS = 5,
    PHASES = 1 << PHASE_BITS,
    PHASE_WEIGHT_ONE = 1 << 14,
    WARP_MOST_TAPS = 4,
    /* No position lies further from 0. */
    WARP_FARTHEST = 1 << 30,
};

/* The weights along one axis, for one fraction of a pixel. Each set sums to one. */
struct phase {
    float real[WARP_MOST_TAPS];
    int16_t fixed[WARP_MOST_TAPS];
};

struct warp_source {
    struct shape shape; /* u8 or f32, unless there is one tap */
    struct view view;   /* holds every tap that falls inside the image; any of it may be read */
    const void *fill;   /* the pixel outside the image; or NULL, and `border` decides */
    enum border border;
    int taps;                   /* along each axis: 1, 2 (which must be linear) or 4 */
    const struct phase *phases; /* PHASES of them, for more than one tap */
};

/* Position i is (xs[i] + x) >> shift, likewise in y: in pixels for one tap, else in phases. */
struct warp_positions {
    const int32_t *xs, *ys;
    int32_t x, y;
    int shift;
    int count;
};

/* Maps column x of a row to (at[0] x + start[0], at[1] x + start[1]) / (at[2] x + start[2]). */
struct warp_projection {
    double at[3], start[3];
    double scale; /* of the result */
};

struct warp_kernels {
    /* These three take pixels of any type. */
    void (*mirror)(uint8_t *dst, const uint8_t *src, size_t count, size_t pixel_size);
    /* `width` and `height` are the source's. */
    void (*transpose)(struct rows dst, struct rows src, int width, int height, size_t pixel_size);
    /* Copies the pixels of `columns`, which never decrease. `src` points at the first of them. */
    void (*pick)(uint8_t *dst, const uint8_t *src, const int32_t *columns, size_t count,
                 size_t pixel_size);

    /* Rounds half to even. What has no finite position goes far outside. */
    void (*project)(int32_t *xs, int32_t *ys, int first, int count,
                    const struct warp_projection *projection);
    /* Interpolating u8 weights gray or RGB by alpha; f32 is taken to be weighted already. */
    void (*sample)(uint8_t *dst, const struct warp_source *source,
                   const struct warp_positions *positions);
};

/* Fills the table of phases for 2 or 4 taps. */
void warp_phases(struct phase phases[PHASES], int taps);

void warp_kernels_init(struct warp_kernels *kernels, enum cpu cpu);

#endif
