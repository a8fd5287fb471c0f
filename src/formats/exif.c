#include "formats/exif.h"

#include <string.h>

#include "base/bytes.h"

enum { HEADER_SIZE = 8, COUNT_SIZE = 2, ENTRY_SIZE = 12, RATIONAL_SIZE = 8 };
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

struct exif_block exif_block_for_orientation(int orientation)
{
    struct exif_block block = { { 'M', 'M', 0, 42, 0, 0, 0, HEADER_SIZE } };
    uint8_t *entry = block.bytes + HEADER_SIZE + COUNT_SIZE;

    store_be16(block.bytes + HEADER_SIZE, 1);
    store_be16(entry + ENTRY_TAG, TAG_ORIENTATION);
    store_be16(entry + ENTRY_TYPE, TYPE_SHORT);
    store_be32(entry + ENTRY_COUNT, 1);
    store_be16(entry + ENTRY_VALUE, (uint16_t)orientation);
    return block;
}
