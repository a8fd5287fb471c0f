/* Point stages that many steps share. Each adds nothing if the image is already as asked. */
#ifndef OPS_PIXELS_H
#define OPS_PIXELS_H

#include "ops/plan.h"

/* Changes the depth, so that white stays white: u16 narrows as round(v / 257). */
void plan_depth(struct plan *plan, enum sample_type type);

/* Changes the channel count. Alpha goes by --alpha, and colour by Pillow's gray weights. */
void plan_channels(struct plan *plan, int channels);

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
    uint8_t channel[MAX_CHANNELS][256];
};

/* Looks each channel of a u8 image up in its table. Neighbouring look-ups fold into one. */
void plan_byte_tables(struct plan *plan, const struct byte_tables *tables);

#endif
