/* The built-in colour maps. */
#ifndef STEPS_TONE_COLORMAPS_H
#define STEPS_TONE_COLORMAPS_H

#include <stdint.h>

enum { COLORMAP_COLORS = 256 };

struct colormap {
    const char *name;
    const uint32_t *colors; /* 0xRRGGBB, from black's to white's */
};

/* Ends with a zeroed row. */
extern const struct colormap colormaps[];

#endif
