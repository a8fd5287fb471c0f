/* From samples as files store them (packed, of any range, as indices or inks) to pixels. */
#ifndef CODECS_STORED_SAMPLES_H
#define CODECS_STORED_SAMPLES_H

#include "codecs/image_format.h"

static inline enum sample_type sample_type_for_bits(int bits)
{
    return bits <= 8 ? SAMPLE_U8 : SAMPLE_U16;
}

/* Spreads samples of 1 to 15 bits, high bit first, into their type. The values stay. */
void unpack_samples(void *dst, const uint8_t *src, size_t count, int bits);

enum number_kind { NUMBER_FLOAT, NUMBER_SIGNED, NUMBER_UNSIGNED };

/*
 * By value: floats of 16 or 64 bits, and integers of 8 to 64. `src` may be `dst`, up to 32 bits.
 * The reader gets a warning if an integer had to be rounded.
 */
void numbers_to_floats(struct reader *reader, float *dst, const void *src, size_t count,
                       enum number_kind kind, int bits);

/* What each stored value from 0 to some maximum becomes. */
struct levels {
    const uint16_t *table; /* NULL if they stay */
    enum sample_type type;
};

/* The maximum becomes white (black, if inverted). A mask is inverted but not scaled. */
enum imgpre_status levels_make(struct levels *levels, struct reader *reader, unsigned max,
                               bool is_inverted);

/* No sample may be above the maximum. */
void levels_apply(const struct levels *levels, void *samples, size_t count);

/* Undoes premultiplying by the last sample of each pixel. Integers round down, as in Pillow. */
void divide_by_alpha(void *row, size_t pixels, int samples, enum sample_type type);

/* Gives each index the first `channels` bytes of its colour. Indices are `step` bytes apart. */
void palette_expand(uint8_t *dst, int channels, const uint8_t *indices, size_t step, size_t count,
                    const struct palette *palette);

/*
 * CMYK to RGB, or CMYKA to RGBA: `shape` is the result's, and gives the row's width. Without a
 * profile, Pillow's formula serves.
 */
void inks_to_rgb(void *dst, const void *inks, struct shape shape, const struct profile *profile);

/* CIELAB under D50 to sRGB, in place. Its a and b are signed, or else offset by half the range. */
void lab_to_rgb(void *row, struct shape shape, bool is_signed);

#endif
