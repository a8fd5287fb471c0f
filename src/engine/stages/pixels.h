/* Point stages that many steps share. Each adds nothing if the image is already as asked. */
#ifndef ENGINE_STAGES_PIXELS_H
#define ENGINE_STAGES_PIXELS_H

#include "engine/options/param.h"
#include "engine/plan.h"
#include "kernels/pixel.h"

/* Changes the depth, so that white stays white: u16 narrows as round(v / 257). Signed f32 fails. */
void plan_depth(struct plan *plan, enum sample_type type);

/*
 * Leaves gray or RGB, with any alpha. Of bands that is their picture, and without one the plan
 * fails; its shape is one of those even then, so that the caller need not check.
 */
void plan_colors(struct plan *plan);

/* Keeps these channels, in this order. Alpha stays alpha if it comes last, after others. */
void plan_bands(struct plan *plan, struct numbers bands);

/* Warns if the image is an array whose last channel may be alpha, for what takes it as a band. */
void plan_warn_of_unsaid_alpha(struct plan *plan);

/*
 * Gives 1 to 4 channels; as many bands stay as they are. Alpha goes by --alpha, and colour by
 * Pillow's gray weights.
 */
void plan_channels(struct plan *plan, int channels);

/* Picks, repeats and reorders channels into a color_shape; map->in must be the image's count. */
void plan_channel_map(struct plan *plan, const struct channel_map *map);

/* A weighted mean of red, green and blue. */
struct gray_weights {
    double real[3];    /* for u16 and f32; they sum to 1 */
    uint32_t fixed[3]; /* for u8 */
};

extern const struct gray_weights pillow_gray_weights;

/* The gray of the three samples from `first` on. Only u8 is rounded. */
double gray_of(const void *samples, size_t first, enum sample_type type,
               const struct gray_weights *weights);

/* RGB becomes gray, and alpha stays. */
void plan_gray(struct plan *plan, const struct gray_weights *weights);

/*
 * The general form of a step runs between these two. Samples become f32 but keep their range
 * (255, 65535 or 1). On the way back integers are rounded half to even and clamped; NaN becomes 0.
 */
void plan_to_float(struct plan *plan);
void plan_from_float(struct plan *plan, enum sample_type type);

/* The same, and colour is weighted by alpha in between: for smoothing and resampling. */
void plan_to_weighted_float(struct plan *plan);
void plan_from_weighted_float(struct plan *plan, enum sample_type type);

struct byte_tables {
    uint8_t channel[MAX_COLOR_CHANNELS][256];
};

/* Looks each channel of a u8 image up in its table. Neighbouring look-ups fold into one. */
void plan_byte_tables(struct plan *plan, const struct byte_tables *tables);

/* The row function of that stage, whose state is the tables. */
struct point_row;
void byte_tables_row(const struct point_row *row);

#endif
