/* Windows and OS/2 bitmaps. */
#ifndef CODECS_BMP_FORMAT_H
#define CODECS_BMP_FORMAT_H

#include "codecs/raster.h"

/* Offsets of fields in the file header, and then in the info header that follows it. */
enum { BMP_FILE_SIZE = 2, BMP_DATA_OFFSET = 10, BMP_FILE_HEADER_SIZE = 14 };

enum {
    BMP_WIDTH = 4,
    BMP_HEIGHT = 8,
    BMP_PLANES = 12,
    BMP_BITS = 14,
    BMP_COMPRESSION = 16,
    BMP_DATA_SIZE = 20,
    BMP_X_PIXELS_PER_METRE = 24,
    BMP_Y_PIXELS_PER_METRE = 28,
    BMP_COLORS = 32,
    BMP_MASKS = 40,
    BMP_COLOR_SPACE = 56,
    BMP_INTENT = 108,
    BMP_PROFILE_OFFSET = 112,
    BMP_PROFILE_SIZE = 116,
};

/* The info header's size is its version. */
enum { BMP_CORE = 12, BMP_SHORT_OS2 = 16, BMP_V1 = 40, BMP_OS2 = 64, BMP_V5 = 124 };

enum bmp_compression {
    BMP_PLAIN,
    BMP_RLE8,
    BMP_RLE4,
    BMP_BIT_FIELDS,
    BMP_JPEG,
    BMP_PNG,
    BMP_ALPHA_BIT_FIELDS,
};

/* Colour spaces: "sRGB" and "MBED". */
enum { BMP_SRGB = 0x73524742, BMP_EMBEDDED_PROFILE = 0x4d424544 };

struct bmp_header {
    int bits; /* of a pixel */
    bool is_run_length;
    struct stored_rows rows;            /* of runs, only the offset and the direction count */
    uint32_t masks[MAX_COLOR_CHANNELS]; /* above 8 bits: red, green, blue, alpha */
    struct palette palette;             /* up to 8 bits; black past its count */
    bool keeps_indices;                 /* they are the gray values, or a mask is wanted */
};

/* Rows are padded to four bytes. */
static inline size_t bmp_stride(int width, int bits)
{
    return (size_t)(((uint64_t)width * bits + 31) / 32 * 4);
}

/* Fills in a zeroed header, and reader->info. */
enum imgpre_status bmp_header_read(struct bmp_header *header, struct reader *reader);

/* Decodes RLE4 or RLE8 into one index a pixel, in the reader's arena. */
enum imgpre_status bmp_decode_runs(const struct bmp_header *header, struct reader *reader,
                                   struct view *indices);

extern const struct image_reading bmp_reading;
extern const struct image_writing bmp_writing;

#endif
