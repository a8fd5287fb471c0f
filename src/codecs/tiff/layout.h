/* What a TIFF's tags say: what its samples mean, and how they are cut into blocks. */
#ifndef CODECS_TIFF_LAYOUT_H
#define CODECS_TIFF_LAYOUT_H

#include "codecs/stored_samples.h"
#include "codecs/tiff/blocks.h"
#include "codecs/tiff/handle.h"

enum tiff_model {
    TIFF_MODEL_GRAY,
    TIFF_MODEL_RGB,
    TIFF_MODEL_PALETTE,
    TIFF_MODEL_CMYK,
    TIFF_MODEL_LAB,
    TIFF_MODEL_OTHER, /* such as YCbCr: libtiff turns these into 8-bit RGBA */
};

struct tiff_layout {
    enum tiff_model model;
    int bits;
    enum number_kind number_kind; /* of samples that are decoded as f32 */
    int samples;                  /* of a pixel in the file */
    int kept_samples;             /* the first ones: the model's own, and then bands or alpha */
    int alpha_sample;             /* 0 if there is none */
    bool is_planar;
    bool is_inverted;      /* 0 is white */
    bool is_premultiplied; /* "associated" alpha */
    bool has_signed_lab;
    struct palette palette;
    struct tiff_blocks blocks;
    double blank; /* every sample of a block that is omitted */
};

/* Fills in a zeroed layout and reader->info, and checks that the file holds every block. */
enum imgpre_status tiff_layout_read(struct tiff_layout *layout, struct tiff_handle *handle,
                                    struct reader *reader);

#endif
