/* CMYK to RGB by Pillow's formula, without a colour profile. */
#ifndef CODECS_CMYK_H
#define CODECS_CMYK_H

#include <stdint.h>

/*
 * Red from cyan, green from magenta or blue from yellow. `ink` and `black` are inverted, as JPEG
 * stores them: `max` (255 or 65535) means no ink.
 */
static inline uint32_t rgb_from_inverted_ink(uint32_t ink, uint32_t black, uint32_t max)
{
    return (ink * black + max / 2) / max;
}

/* The same where 0 means no ink, as in TIFF. */
static inline uint32_t rgb_from_ink(uint32_t ink, uint32_t black, uint32_t max)
{
    return rgb_from_inverted_ink(max - ink, max - black, max);
}

#endif
