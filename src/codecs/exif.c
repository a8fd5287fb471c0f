#include "codecs/exif.h"

#include <math.h>
#include <string.h>

#include "base/bytes.h"
#include "codecs/ifd.h"
#include "codecs/span.h"

enum { HEADER_SIZE = 8, COUNT_SIZE = 2, ENTRY_SIZE = 12, LINK_SIZE = 4, RATIONAL_SIZE = 8 };
enum { ENTRY_TAG = 0, ENTRY_TYPE = 2, ENTRY_COUNT = 4, ENTRY_VALUE = 8 };
enum { TAG_ORIENTATION = 274, TAG_X_RESOLUTION = 282, TAG_Y_RESOLUTION = 283, TAG_UNIT = 296 };
enum { TAG_COLOR_SPACE = 40961, TAG_PIXEL_WIDTH = 40962, TAG_PIXEL_HEIGHT = 40963 };
enum { SPACE_SRGB = 1 };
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
    while (span_starts_with(tiff_data, BYTES(EXIF_PREFIX)))
        tiff_data = span_after(tiff_data, EXIF_PREFIX_SIZE);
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

struct editor {
    uint8_t *data;
    size_t size;
};

static uint64_t find_integer(struct ifd ifd, uint16_t tag)
{
    struct ifd_entry entry;

    return ifd_find(ifd, tag, &entry) ? ifd_integer(&ifd, &entry) : 0;
}

/* An integer stands in the entry itself; for a fraction, `value` is its offset. */
static void store_entry(struct ifd_style style, uint8_t *entry, uint16_t tag, uint16_t type,
                        int value)
{
    memset(entry, 0, ENTRY_SIZE);
    ifd_store(style, entry + ENTRY_TAG, 2, tag);
    ifd_store(style, entry + ENTRY_TYPE, 2, type);
    ifd_store(style, entry + ENTRY_COUNT, 4, 1);
    ifd_store(style, entry + ENTRY_VALUE, type == IFD_SHORT ? 2 : 4, (uint64_t)value);
}

/* Only if the directory has the tag. */
static void set_integer(struct editor *editor, struct ifd ifd, uint16_t tag, int value)
{
    uint16_t type = value <= UINT16_MAX ? IFD_SHORT : IFD_LONG;
    struct ifd_entry entry;

    if (ifd_find(ifd, tag, &entry) && ifd_integer(&ifd, &entry) != (uint64_t)value)
        store_entry(ifd.style, editor->data + entry.position, tag, type, value);
}

static void swap_resolutions(struct editor *editor, struct ifd ifd)
{
    struct ifd_entry x;
    struct ifd_entry y;
    uint8_t spare[ENTRY_SIZE - ENTRY_TYPE];

    if (!ifd_find(ifd, TAG_X_RESOLUTION, &x) || !ifd_find(ifd, TAG_Y_RESOLUTION, &y))
        return;
    memcpy(spare, editor->data + x.position + ENTRY_TYPE, sizeof spare);
    memcpy(editor->data + x.position + ENTRY_TYPE, editor->data + y.position + ENTRY_TYPE,
           sizeof spare);
    memcpy(editor->data + y.position + ENTRY_TYPE, spare, sizeof spare);
}

/* In hundredths. Only if the directory has the tag. */
static void set_fraction(struct editor *editor, struct ifd ifd, uint16_t tag, double value)
{
    struct ifd_entry entry;

    if (!ifd_find(ifd, tag, &entry) || entry.type != IFD_RATIONAL || entry.count != 1 ||
        entry.offset + RATIONAL_SIZE > editor->size)
        return;
    ifd_store(ifd.style, editor->data + entry.offset, 4, (uint64_t)lround(100 * value));
    ifd_store(ifd.style, editor->data + entry.offset + 4, 4, 100);
}

/* Zeros, so that nothing is left of what a crop or a blur was to hide. */
static void wipe(struct editor *editor, uint64_t offset, uint64_t size)
{
    if (offset < HEADER_SIZE || offset > editor->size)
        return;
    memset(editor->data + offset, 0, min_size(size, editor->size - offset));
    if (size >= editor->size - offset)
        editor->size = offset;
}

/* The second directory is the thumbnail's. */
static void remove_thumbnail(struct editor *editor, struct ifd ifd)
{
    uint64_t link = ifd.position + ifd.entries_left * ENTRY_SIZE;

    if (!ifd_enter(&ifd, ifd_load(&ifd, link, LINK_SIZE)))
        return;
    memset(editor->data + link, 0, LINK_SIZE);
    wipe(editor, find_integer(ifd, TAG_STRIP_OFFSETS), find_integer(ifd, TAG_STRIP_SIZES));
    wipe(editor, find_integer(ifd, TAG_JPEG_OFFSET), find_integer(ifd, TAG_JPEG_SIZE));
}

size_t exif_follow(uint8_t *tiff_data, size_t size, struct image_change change)
{
    struct editor editor = { tiff_data, size };
    struct source source = { 0 };
    struct ifd first;

    source_open_memory(&source, tiff_data, size);
    if (!ifd_open(&first, &source) || first.style.is_wide)
        return size;

    struct ifd photo = first;

    if (change.is_upright)
        set_integer(&editor, first, TAG_ORIENTATION, 1);
    if (change.swaps_axes)
        swap_resolutions(&editor, first);
    if (change.dpi > 0) {
        set_fraction(&editor, first, TAG_X_RESOLUTION, change.dpi);
        set_fraction(&editor, first, TAG_Y_RESOLUTION, change.dpi);
        set_integer(&editor, first, TAG_UNIT, UNIT_INCH);
    }
    set_integer(&editor, first, TAG_WIDTH, change.size.width);
    set_integer(&editor, first, TAG_HEIGHT, change.size.height);
    if (ifd_enter(&photo, find_integer(first, TAG_EXIF))) {
        set_integer(&editor, photo, TAG_PIXEL_WIDTH, change.size.width);
        set_integer(&editor, photo, TAG_PIXEL_HEIGHT, change.size.height);
        if (change.is_srgb)
            set_integer(&editor, photo, TAG_COLOR_SPACE, SPACE_SRGB);
    }
    remove_thumbnail(&editor, first);
    return editor.size;
}

/* Writes the directory at `out`, with one entry for the orientation, and gives its end. */
static uint8_t *copy_directory(uint8_t *out, struct span tiff_data, struct ifd ifd, int orientation)
{
    uint8_t *end = out + COUNT_SIZE;
    uint8_t *place = end;

    for (struct ifd_entry entry; ifd_next(&ifd, &entry);) {
        if (entry.tag == TAG_ORIENTATION)
            continue;
        memcpy(end, tiff_data.data + entry.position, ENTRY_SIZE);
        end += ENTRY_SIZE;
        place = entry.tag < TAG_ORIENTATION ? end : place;
    }
    memmove(place + ENTRY_SIZE, place, (size_t)(end - place));
    end += ENTRY_SIZE;
    store_entry(ifd.style, place, TAG_ORIENTATION, IFD_SHORT, orientation);
    ifd_store(ifd.style, out, COUNT_SIZE, (size_t)(end - out) / ENTRY_SIZE);
    ifd_store(ifd.style, end, LINK_SIZE, ifd_load(&ifd, ifd.position, LINK_SIZE));
    return end + LINK_SIZE;
}

/* A directory cannot grow where it lies, so a new one goes at the end. */
enum imgpre_status exif_copy_oriented(struct span *copy, struct span tiff_data, int orientation,
                                      struct arena *arena, struct imgpre_error *error)
{
    size_t start = size_round_up(tiff_data.size, 2);
    struct source source = { 0 };
    struct ifd ifd;

    *copy = (struct span){ 0 };
    source_open_memory(&source, tiff_data.data, tiff_data.size);
    if (!ifd_open(&ifd, &source) || ifd.style.is_wide)
        return IMGPRE_OK;

    size_t room = COUNT_SIZE + ((size_t)ifd.entries_left + 1) * ENTRY_SIZE + LINK_SIZE;
    uint8_t *bytes = arena_zalloc(arena, size_add(start, room), 1);

    if (!bytes)
        return fail_memory(error);
    *copy = (struct span){ memcpy(bytes, tiff_data.data, tiff_data.size), tiff_data.size };
    if (exif_orientation(tiff_data) != orientation) {
        copy->size = (size_t)(copy_directory(bytes + start, tiff_data, ifd, orientation) - bytes);
        ifd_store(ifd.style, bytes + HEADER_SIZE - LINK_SIZE, LINK_SIZE, start);
    }
    return IMGPRE_OK;
}

static void add_entry(struct exif_block *block, uint16_t tag, uint16_t type, uint16_t value)
{
    uint8_t *count = block->bytes + HEADER_SIZE;
    uint8_t *entry = count + COUNT_SIZE + load_le16(count) * ENTRY_SIZE;

    store_le16(count, load_le16(count) + 1);
    store_entry((struct ifd_style){ .is_big_endian = false }, entry, tag, type, value);
}

static void add_resolution(struct exif_block *block, uint16_t tag, uint16_t offset, double dpi)
{
    add_entry(block, tag, IFD_RATIONAL, offset);
    store_le32(block->bytes + offset, (uint32_t)lround(fmin(100 * dpi, INT32_MAX)));
    store_le32(block->bytes + offset + RATIONAL_SIZE / 2, 100);
}

struct span exif_to_write(const struct metadata *metadata, bool with_resolution,
                          struct exif_block *block)
{
    struct span made = { block->bytes, 0 };

    if (metadata->exif.size > 0)
        return metadata->exif;
    *block = (struct exif_block){ { 'I', 'I', 42, 0, HEADER_SIZE } };
    if (metadata->orientation > 1) {
        add_entry(block, TAG_ORIENTATION, IFD_SHORT, (uint16_t)metadata->orientation);
        made.size = HEADER_SIZE + COUNT_SIZE + ENTRY_SIZE + LINK_SIZE;
    }
    if (with_resolution && metadata->x_dpi >= 0.01 && metadata->y_dpi >= 0.01) {
        made.size = sizeof block->bytes;
        add_resolution(block, TAG_X_RESOLUTION, made.size - 2 * RATIONAL_SIZE, metadata->x_dpi);
        add_resolution(block, TAG_Y_RESOLUTION, made.size - RATIONAL_SIZE, metadata->y_dpi);
        add_entry(block, TAG_UNIT, IFD_SHORT, UNIT_INCH);
    }
    return made;
}
