/* Gaussian weights as OpenCV makes them, and their use on floats. */
#ifndef ENGINE_STAGES_GAUSSIAN_H
#define ENGINE_STAGES_GAUSSIAN_H

#include "engine/stages/window.h"
#include "kernels/smooth.h"

/* `size` is odd. With a sigma of 0 the weights follow from the size. */
struct gaussian {
    int size;
    double sigma;
};

/* With a sigma of 0, sizes up to this have tabulated weights, which floats hold exactly. */
enum { GAUSSIAN_MAX_TABULATED = 9 };

/* Both leave out the outer taps whose weight is zero. False if the plan has failed. */
bool gaussian_fixed_taps(struct plan *plan, struct gaussian gaussian, struct fixed_taps *taps);
bool gaussian_float_taps(struct plan *plan, struct gaussian gaussian, struct float_taps *taps);

size_t gaussian_scratch_size(const struct stage *stage);

/* Blurs row y of the region, from u8 or f32. The stage's radius must be that of the taps. */
void gaussian_row(const struct stage *stage, struct float_taps taps, enum border border, float *dst,
                  const struct view *src, int y, void *scratch);

/* The stage that does so for f32 samples, with reflected borders. plan_add copies the taps. */
struct stage gaussian_stage(struct float_taps *taps);

#endif
