/*
 * How an AVIF or HEIC picture is to be shown. Its boxes crop, turn and mirror it, each what the one
 * before has left. Here they add up to a crop of the stored pixels and an EXIF orientation.
 */
#ifndef CODECS_HEIF_FRAMING_H
#define CODECS_HEIF_FRAMING_H

#include "base/image.h"

/* Starts as the whole picture, and the rest zeroed. */
struct framing {
    struct rect crop;
    bool reverses_x, reverses_y, swaps; /* in this order */
};

/* As in a "clap" box: the width, the height, and the centre's shifts, each as a fraction. */
struct aperture {
    uint32_t terms[4][2];
};

/* One that does not lie in the picture is ignored, as in browsers. */
void framing_crop(struct framing *framing, const struct aperture *aperture);

void framing_turn(struct framing *framing, int anticlockwise_quarters);
void framing_mirror(struct framing *framing, bool is_left_to_right);

/* From 1 to 8. */
int framing_orientation(const struct framing *framing);

#endif
