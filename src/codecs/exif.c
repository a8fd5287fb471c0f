#include "codecs/exif.h"

#include <math.h>
#include <string.h>

#include "base/bytes.h"
#include "codecs/ifd.h"

enum { HEADER_SIZE = 8, COUNT_SIZE = 2, ENTRY_SIZE = 12, LINK_SIZE = 4, RATIONAL_SIZE = 8 };
enum { ENTRY_TAG = 0, ENTRY_TYPE = 2, ENTRY_COUNT = 4, ENTRY_VALUE = 8 };
enum { TAG_ORIENTATION = 274, TAG_X_RESOLUTION = 282, TAG_Y_RESOLUTION = 283, TAG_UNIT = 296 };
enum { UNIT_INCH = 2, UNIT_CENTIMETRE = 3 };

static struct exif parse_directory(struct ifd *ifd)
{
    uint64_t orientation = 0;
    uint64_t unit = UNIT_INCH;
    double x = 0;
    double y = 0;

    for (struct ifd_entry entry; ifd_next(ifd, &entry);) {
        if (entry.tag == TAG_ORIENTATION)
            orientation = ifd_integer(ifd, &entry);
        else if (entry.tag == TAG_X_RESOLUTION)
            x = ifd_number(ifd, &entry);
        else if (entry.tag == TAG_Y_RESOLUTION)
            y = ifd_number(ifd, &entry);
        else if (entry.tag == TAG_UNIT)
            unit = ifd_integer(ifd, &entry);
    }

    struct exif exif = { .orientation = orientation <= 8 ? (int)orientation : 0 };

    if (x > 0 && (unit == UNIT_INCH || unit == UNIT_CENTIMETRE)) {
        double units_per_inch = unit == UNIT_INCH ? 1 : 2.54;

        exif.x_dpi = x * units_per_inch;
        exif.y_dpi = (y > 0 ? y : x) * units_per_inch;
    }
    return exif;
}

struct span exif_without_prefix(struct span tiff_data)
{
    /* Some writers double the prefix, and some end it with another byte than 0. */
    while (tiff_data.size >= EXIF_PREFIX_SIZE &&
           memcmp(tiff_data.data, EXIF_PREFIX, EXIF_PREFIX_SIZE - 1) == 0) {
        tiff_data.data += EXIF_PREFIX_SIZE;
        tiff_data.size -= EXIF_PREFIX_SIZE;
    }
    return tiff_data;
}

struct exif exif_parse(struct span tiff_data)
{
    struct source source = { 0 };
    struct ifd ifd;

    tiff_data = exif_without_prefix(tiff_data);
    source_open_memory(&source, tiff_data.data, tiff_data.size);
    return ifd_open(&ifd, &source) ? parse_directory(&ifd) : (struct exif){ 0 };
}

int exif_orientation(struct span tiff_data)
{
    int orientation = exif_parse(tiff_data).orientation;

    return orientation ? orientation : 1;
}

/* A short value stands in the entry itself; for a fraction, `value` is its offset. */
static void add_entry(struct exif_block *block, uint16_t tag, uint16_t type, uint16_t value)
{
    uint8_t *count = block->bytes + HEADER_SIZE;
    uint8_t *entry = count + COUNT_SIZE + load_le16(count) * ENTRY_SIZE;

    store_le16(count, load_le16(count) + 1);
    store_le16(entry + ENTRY_TAG, tag);
    store_le16(entry + ENTRY_TYPE, type);
    store_le32(entry + ENTRY_COUNT, 1);
    store_le32(entry + ENTRY_VALUE, value);
    block->size = (size_t)(entry - block->bytes) + ENTRY_SIZE + LINK_SIZE;
}

static void add_resolution(struct exif_block *block, uint16_t tag, uint16_t offset, double dpi)
{
    add_entry(block, tag, IFD_RATIONAL, offset);
    store_le32(block->bytes + offset, (uint32_t)lround(fmin(100 * dpi, INT32_MAX)));
    store_le32(block->bytes + offset + RATIONAL_SIZE / 2, 100);
}

struct exif_block exif_format(struct exif exif)
{
    struct exif_block block = { .bytes = { 'I', 'I', 42, 0, HEADER_SIZE } };

    if (exif.orientation > 1)
        add_entry(&block, TAG_ORIENTATION, IFD_SHORT, (uint16_t)exif.orientation);
    if (exif.x_dpi >= 0.01 && exif.y_dpi >= 0.01) {
        add_resolution(&block, TAG_X_RESOLUTION, EXIF_BLOCK_SIZE - 2 * RATIONAL_SIZE, exif.x_dpi);
        add_resolution(&block, TAG_Y_RESOLUTION, EXIF_BLOCK_SIZE - RATIONAL_SIZE, exif.y_dpi);
        add_entry(&block, TAG_UNIT, IFD_SHORT, UNIT_INCH);
        block.size = EXIF_BLOCK_SIZE;
    }
    return block;
}
