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

/* Sizes up to this have weights of their own when sigma is 0: fractions that floats hold exactly.
 */
enum { GAUSSIAN_MAX_TABULATED = 9 };

/* Both leave out the outer taps whose weight is zero. False if the plan has failed. */
bool gaussian_fixed_taps(struct plan *plan, struct gaussian gaussian, struct fixed_taps *taps);
bool gaussian_float_taps(struct plan *plan, struct gaussian gaussian, struct float_taps *taps);

/* Blurs row y of the region, from u8 or f32 samples. The stage's radius must be that of the taps.
 */
size_t gaussian_scratch_size(const struct stage *stage);
void gaussian_row(const struct stage *stage, struct float_taps taps, enum border border, float *dst,
                  const struct view *src, int y, void *scratch);

#endif
