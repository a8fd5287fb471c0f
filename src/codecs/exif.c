#include "codecs/exif.h"

#include <math.h>
#include <string.h>

#include "base/bytes.h"

enum { HEADER_SIZE = 8, COUNT_SIZE = 2, ENTRY_SIZE = 12, LINK_SIZE = 4, RATIONAL_SIZE = 8 };
enum { ENTRY_TAG = 0, ENTRY_TYPE = 2, ENTRY_COUNT = 4, ENTRY_VALUE = 8 };
enum { TYPE_BYTE = 1, TYPE_SHORT = 3, TYPE_LONG = 4, TYPE_RATIONAL = 5 };
enum { TYPE_SIGNED_SHORT = 8, TYPE_SIGNED_LONG = 9 };
enum { TAG_ORIENTATION = 274, TAG_X_RESOLUTION = 282, TAG_Y_RESOLUTION = 283, TAG_UNIT = 296 };
enum { UNIT_INCH = 2, UNIT_CENTIMETRE = 3 };

struct tiff_data {
    struct span bytes;
    bool is_big_endian;
};

static bool has_room(const struct tiff_data *tiff, size_t offset, size_t size)
{
    return offset <= tiff->bytes.size && size <= tiff->bytes.size - offset;
}

static uint32_t u16_at(const struct tiff_data *tiff, size_t offset)
{
    const uint8_t *bytes = tiff->bytes.data + offset;

    return tiff->is_big_endian ? load_be16(bytes) : load_le16(bytes);
}

static uint32_t u32_at(const struct tiff_data *tiff, size_t offset)
{
    const uint8_t *bytes = tiff->bytes.data + offset;

    return tiff->is_big_endian ? load_be32(bytes) : load_le32(bytes);
}

/* 0 unless the entry holds one integer. Writers do not all keep to the type that is prescribed. */
static uint32_t entry_integer(const struct tiff_data *tiff, size_t entry)
{
    if (u32_at(tiff, entry + ENTRY_COUNT) != 1)
        return 0;

    switch (u16_at(tiff, entry + ENTRY_TYPE)) {
    case TYPE_BYTE:
        return tiff->bytes.data[entry + ENTRY_VALUE];
    case TYPE_SHORT:
    case TYPE_SIGNED_SHORT:
        return u16_at(tiff, entry + ENTRY_VALUE);
    case TYPE_LONG:
    case TYPE_SIGNED_LONG:
        return u32_at(tiff, entry + ENTRY_VALUE);
    default:
        return 0;
    }
}

static double entry_number(const struct tiff_data *tiff, size_t entry)
{
    if (u16_at(tiff, entry + ENTRY_TYPE) != TYPE_RATIONAL)
        return entry_integer(tiff, entry);

    size_t offset = u32_at(tiff, entry + ENTRY_VALUE);

    if (!has_room(tiff, offset, RATIONAL_SIZE) || u32_at(tiff, offset + 4) == 0)
        return 0;
    return (double)u32_at(tiff, offset) / u32_at(tiff, offset + 4);
}

static struct exif parse_directory(const struct tiff_data *tiff, size_t offset)
{
    uint32_t orientation = 0;
    uint32_t unit = UNIT_INCH;
    double x = 0;
    double y = 0;
    size_t entry = offset + COUNT_SIZE;

    for (uint32_t left = u16_at(tiff, offset); left > 0 && has_room(tiff, entry, ENTRY_SIZE);
         left--, entry += ENTRY_SIZE) {
        uint32_t tag = u16_at(tiff, entry + ENTRY_TAG);

        if (tag == TAG_ORIENTATION)
            orientation = entry_integer(tiff, entry);
        else if (tag == TAG_X_RESOLUTION)
            x = entry_number(tiff, entry);
        else if (tag == TAG_Y_RESOLUTION)
            y = entry_number(tiff, entry);
        else if (tag == TAG_UNIT)
            unit = entry_integer(tiff, entry);
    }

    struct exif exif = { .orientation = orientation <= 8 ? (int)orientation : 0 };

    if (x > 0 && (unit == UNIT_INCH || unit == UNIT_CENTIMETRE)) {
        double units_per_inch = unit == UNIT_INCH ? 1 : 2.54;

        exif.x_dpi = x * units_per_inch;
        exif.y_dpi = (y > 0 ? y : x) * units_per_inch;
    }
    return exif;
}

struct exif exif_parse(struct span tiff_data)
{
    /* Some writers double the prefix, and some end it with another byte than 0. */
    while (tiff_data.size >= EXIF_PREFIX_SIZE &&
           memcmp(tiff_data.data, EXIF_PREFIX, EXIF_PREFIX_SIZE - 1) == 0) {
        tiff_data.data += EXIF_PREFIX_SIZE;
        tiff_data.size -= EXIF_PREFIX_SIZE;
    }
    if (tiff_data.size < HEADER_SIZE)
        return (struct exif){ 0 };

    struct tiff_data tiff = { tiff_data, memcmp(tiff_data.data, "MM", 2) == 0 };
    size_t directory = u32_at(&tiff, 4);

    if (!tiff.is_big_endian && memcmp(tiff_data.data, "II", 2) != 0)
        return (struct exif){ 0 };
    if (!has_room(&tiff, directory, COUNT_SIZE))
        return (struct exif){ 0 };
    return parse_directory(&tiff, directory);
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
    add_entry(block, tag, TYPE_RATIONAL, offset);
    store_le32(block->bytes + offset, (uint32_t)lround(fmin(100 * dpi, INT32_MAX)));
    store_le32(block->bytes + offset + RATIONAL_SIZE / 2, 100);
}

struct exif_block exif_format(struct exif exif)
{
    struct exif_block block = { .bytes = { 'I', 'I', 42, 0, HEADER_SIZE } };

    if (exif.orientation > 1)
        add_entry(&block, TAG_ORIENTATION, TYPE_SHORT, (uint16_t)exif.orientation);
    if (exif.x_dpi >= 0.01 && exif.y_dpi >= 0.01) {
        add_resolution(&block, TAG_X_RESOLUTION, EXIF_BLOCK_SIZE - 2 * RATIONAL_SIZE, exif.x_dpi);
        add_resolution(&block, TAG_Y_RESOLUTION, EXIF_BLOCK_SIZE - RATIONAL_SIZE, exif.y_dpi);
        add_entry(&block, TAG_UNIT, TYPE_SHORT, UNIT_INCH);
        block.size = EXIF_BLOCK_SIZE;
    }
    return block;
}
