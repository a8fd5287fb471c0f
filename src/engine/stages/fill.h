/* The pixel that stands outside an image: --fill V[,V...]. */
#ifndef ENGINE_STAGES_FILL_H
#define ENGINE_STAGES_FILL_H

#include "engine/options/other_words.h"
#include "engine/options/param.h"
#include "engine/plan.h"

#define FILL_HELP "the colour outside the image"

/* A paragraph for the manual of each step that takes --fill. */
#define FILL_MANUAL                                                                             \
    "--fill takes gray, gray and alpha, RGB or RGBA, in the image's own range, and suits any "  \
    "image: a colour becomes its gray, and an alpha that the image lacks is ignored. A colour " \
    "without an alpha is opaque, except that a lone 0 is transparent; opaque black is 0,0,0. "  \
    "Shares of white, as in 50%, suit any depth, and so do the names " COLOR_NAMES ". "         \
    "Bands take one value, or one for each."

/* One pixel of any type. */
union pixel {
    uint8_t u8[MAX_CHANNELS];
    uint16_t u16[MAX_CHANNELS];
    float f32[MAX_CHANNELS];
};

/* The fill as a pixel of plan->shape; or --mask-fill. Fails the plan if its type cannot hold it. */
union pixel plan_fill(struct plan *plan, struct numbers fill);

void fill_pixels(uint8_t *dst, const union pixel *pixel, size_t count, size_t pixel_size);

#endif
