/* What travels from an input to its output, beside the pixels. */
#ifndef CODECS_METADATA_H
#define CODECS_METADATA_H

#include "base/image.h"
#include "codecs/georeference.h"
#include "codecs/ifd.h"

struct palette {
    int count; /* 0 if there is none */
    uint8_t rgba[256][4];
};

/* Of a mask that is decoded as f32, which holds its labels by value. */
struct label_range {
    int lowest, highest; /* of the whole numbers, and 0 */
    bool has_others;     /* fractions, NaN, or numbers too large for a float to count in */
    bool were_integers;  /* signed or wide ones */
};

/* The sample that stands for a missing one, in any band but alpha. It may be NaN. */
struct no_data {
    bool is_declared;
    bool is_lost; /* it was, until something changed the samples */
    double value;
};

enum extra_kind {
    EXTRA_PLAIN,
    EXTRA_COLOR,     /* describes the colours, and goes when they change, as the profile does */
    EXTRA_GDAL,      /* XML about each band, which goes with the colours too */
    EXTRA_GEOMETRY,  /* describes where the pixels are, and is wrong once they move */
    EXTRA_PHOTOSHOP, /* resources, among which are IPTC and a thumbnail */
};

/* A JPEG segment, a PNG or WebP chunk, or a TIFF tag, which only its own format can take back. */
struct extra {
    uint32_t id; /* the marker, the four letters, or the tag's number */
    enum extra_kind kind;
    struct span data;
    struct extra *next;

    /* Of a tag. One that points to a directory has children in place of data. */
    uint16_t type;
    uint64_t count;
    struct extra *children;
};

static inline bool extra_is_tag(const struct extra *extra)
{
    return extra->type != 0 || extra->children;
}

struct metadata {
    int orientation;        /* EXIF, 1 to 8: what is still to be done to the pixels */
    double x_dpi, y_dpi;    /* 0 if unknown */
    struct span icc;        /* empty unless it describes the decoded pixels (a CMYK one does not) */
    struct palette palette; /* only for a mask, whose one u8 channel then holds indices */
    struct no_data no_data;
    struct georeference georeference;

    /* These are read only on request. */
    struct span exif; /* TIFF data, without a prefix; a TIFF's own are among its extras */
    struct span xmp;
    struct extra *extras;
    struct ifd_style tag_style;
};

/* What has happened to an image since it was read. */
struct image_change {
    struct extent size;
    struct matrix move; /* of the pixels as they were stored */
    bool is_upright;    /* its orientation was applied */
    bool swaps_axes;    /* by that, or by the steps */
    bool reshapes;      /* it has moved, or has another size or other channels */
    bool recolors;
    bool remaps; /* its samples' numbers no longer measure what they did */
    double dpi;  /* a new resolution, or 0 */
    bool is_same_format;
    bool is_in_place; /* otherwise the only extras that stay are a TIFF's tags */
    bool is_srgb;     /* it was converted to that */
};

bool metadata_has_geometry(const struct metadata *metadata);

/* Builds a list of extras, in the order of the file. */
struct extra_list {
    struct extra **end; /* starts as the address of the list's head */
    struct arena *arena;
    struct imgpre_error *error;
};

enum imgpre_status extra_list_add(struct extra_list *list, struct extra extra);

#endif
