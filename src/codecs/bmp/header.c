#include <stdlib.h>
#include <string.h>

#include "base/bytes.h"
#include "codecs/bmp/format.h"
#include "codecs/resolution.h"
#include "codecs/stored_samples.h"

enum {
    LARGEST_PROFILE = 64 << 20,
    /* Runs give at most this many pixels a byte. Skips can give more, but no sane file has many. */
    LONGEST_RUN_PER_BYTE = 128,
    MOST_SKIPPED_PIXELS = 1 << 26,
};

/* An info header of any version, laid out as the latest, with zeros for what it lacks. */
struct info {
    uint8_t fields[BMP_V5];
    uint32_t version;
    uint64_t end; /* of all that has been read: headers, masks, palette */
};

static uint32_t field(const struct info *info, int offset)
{
    return load_le32(info->fields + offset);
}

static enum imgpre_status read_next(struct info *info, struct reader *reader, void *out,
                                    size_t size)
{
    TRY(source_read(reader->source, info->end, out, size, reader->error));
    info->end += size;
    return IMGPRE_OK;
}

static enum imgpre_status read_info(struct info *info, struct reader *reader)
{
    uint8_t *fields = info->fields;

    TRY(read_next(info, reader, fields, 4));
    info->version = (uint32_t)min_size(max_size(field(info, 0), BMP_CORE), BMP_V5);
    TRY(read_next(info, reader, fields + 4, info->version - 4));
    if (info->version == BMP_CORE) {
        /* The same four fields, but its width and height have 16 bits. */
        store_le32(fields + BMP_PLANES, load_le32(fields + 8));
        store_le32(fields + BMP_HEIGHT, load_le16(fields + 6));
        store_le32(fields + BMP_WIDTH, load_le16(fields + 4));
    }
    return IMGPRE_OK;
}

static enum imgpre_status check_compression(const struct info *info, int bits,
                                            struct imgpre_error *error)
{
    uint32_t compression = field(info, BMP_COMPRESSION);
    bool has_fields = compression == BMP_BIT_FIELDS || compression == BMP_ALPHA_BIT_FIELDS;

    if (info->version == BMP_OS2 && compression > BMP_RLE4)
        return fail(error, IMGPRE_ERR_UNSUPPORTED,
                    "OS/2's Huffman and RLE24 compression of BMP is not supported");
    if (compression == BMP_JPEG || compression == BMP_PNG)
        return fail(error, IMGPRE_ERR_UNSUPPORTED, "a BMP that wraps a %s file is not supported",
                    compression == BMP_JPEG ? "JPEG" : "PNG");
    if (compression > BMP_ALPHA_BIT_FIELDS)
        return fail(error, IMGPRE_ERR_UNSUPPORTED, "BMP compression %u is not supported",
                    compression);
    if (bits != 24 && (bits > 32 || __builtin_popcount((unsigned)bits) != 1))
        return fail(error, IMGPRE_ERR_UNSUPPORTED, "a BMP of %d bits a pixel is not supported",
                    bits);
    if ((compression == BMP_RLE8 && bits != 8) || (compression == BMP_RLE4 && bits != 4) ||
        (has_fields && bits <= 8))
        return fail(error, IMGPRE_ERR_DATA,
                    "the header is damaged: its compression does not fit %d bits a pixel", bits);
    return IMGPRE_OK;
}

static enum imgpre_status read_masks(struct bmp_header *header, struct info *info,
                                     struct reader *reader)
{
    static const uint32_t five_bits[MAX_COLOR_CHANNELS] = { 0x7c00, 0x03e0, 0x001f };
    static const uint32_t eight_bits[MAX_COLOR_CHANNELS] = { 0xff0000, 0x00ff00, 0x0000ff };
    uint32_t compression = field(info, BMP_COMPRESSION);
    size_t size = compression == BMP_ALPHA_BIT_FIELDS ? 16 : 12;

    if (compression != BMP_PLAIN && info->version == BMP_V1)
        TRY(read_next(info, reader, info->fields + BMP_MASKS, size));
    memcpy(header->masks, info->fields + BMP_MASKS, sizeof header->masks);
    if (compression == BMP_PLAIN || (header->masks[0] | header->masks[1] | header->masks[2]) == 0)
        memcpy(header->masks, header->bits == 16 ? five_bits : eight_bits, sizeof header->masks);

    /* Some writers leave an alpha mask in the header of pixels that have no room for it. */
    if ((uint64_t)header->masks[3] >> header->bits != 0)
        header->masks[3] = 0;
    for (int c = 0; c < MAX_COLOR_CHANNELS; c++) {
        uint64_t mask = header->masks[c];
        bool has_gap = ((mask + (mask & -mask)) & mask) != 0;

        if (has_gap || mask >> header->bits != 0)
            return fail(reader->error, IMGPRE_ERR_DATA,
                        "the header is damaged: its bit masks do not fit a pixel");
        reader->info.stored_bits = max_int(reader->info.stored_bits, __builtin_popcountll(mask));
    }
    return IMGPRE_OK;
}

static enum imgpre_status read_palette(struct bmp_header *header, struct info *info,
                                       struct reader *reader)
{
    size_t entry_size = info->version == BMP_CORE ? 3 : 4;
    size_t count = (size_t)1 << header->bits;
    uint8_t entries[256 * 4];

    if (field(info, BMP_COLORS) > 0)
        count = min_size(count, field(info, BMP_COLORS));
    if (header->rows.offset > info->end)
        count = min_size(count, (header->rows.offset - info->end) / entry_size);
    if (count == 0)
        return fail(reader->error, IMGPRE_ERR_DATA, "the header is damaged: it has no palette");
    TRY(read_next(info, reader, entries, count * entry_size));

    header->palette.count = (int)count;
    for (size_t i = 0; i < count; i++) {
        const uint8_t *bgr = entries + i * entry_size;

        memcpy(header->palette.rgba[i], (uint8_t[]){ bgr[2], bgr[1], bgr[0], UINT8_MAX }, 4);
    }
    return IMGPRE_OK;
}

/* BMP has no gray pixels, so a palette of only grays stands for them. Returns the channels. */
static int describe_palette(struct bmp_header *header, struct reader *reader)
{
    bool is_gray = true;
    bool is_ramp = true;

    for (int i = 0; i < header->palette.count; i++) {
        const uint8_t *color = header->palette.rgba[i];

        is_gray = is_gray && color[0] == color[1] && color[0] == color[2];
        is_ramp = is_ramp && is_gray && color[0] == i;
    }
    header->keeps_indices = is_ramp || reader->options.mask;
    if (reader->options.mask && !is_ramp)
        reader->info.metadata.palette = header->palette;
    reader->info.is_palette = !is_gray;
    reader->info.stored_bits = header->bits;
    return is_gray || reader->options.mask ? 1 : 3;
}

/* A profile that is not all there harms no pixel, and is left out. */
static enum imgpre_status read_profile(const struct info *info, struct reader *reader)
{
    uint64_t offset = BMP_FILE_HEADER_SIZE + (uint64_t)field(info, BMP_PROFILE_OFFSET);
    size_t size = field(info, BMP_PROFILE_SIZE);
    struct span profile;

    if (field(info, BMP_COLOR_SPACE) != BMP_EMBEDDED_PROFILE || size == 0 ||
        size > LARGEST_PROFILE || offset + size > reader->source->size)
        return IMGPRE_OK;
    TRY(reader_keep_bytes(reader, offset, size, &profile));
    image_info_place_profile(&reader->info, profile);
    return IMGPRE_OK;
}

static enum imgpre_status locate_rows(struct bmp_header *header, const struct info *info,
                                      struct reader *reader)
{
    struct stored_rows *rows = &header->rows;
    struct shape shape = reader->info.shape;
    uint64_t pixels = (uint64_t)shape.width * shape.height;

    /* Some writers leave the offset at zero, or forget the palette. */
    if (rows->offset < info->end)
        rows->offset = info->end;
    rows->size = (size_t)(((uint64_t)shape.width * header->bits + 7) / 8);
    rows->stride = bmp_stride(shape.width, header->bits);
    if (!header->is_run_length)
        return raster_need_size(reader, stored_rows_end(rows, shape.height));
    pixels = pixels > MOST_SKIPPED_PIXELS ? pixels - MOST_SKIPPED_PIXELS : 0;
    return raster_need_size(reader, rows->offset + pixels / LONGEST_RUN_PER_BYTE);
}

enum imgpre_status bmp_header_read(struct bmp_header *header, struct reader *reader)
{
    uint8_t file_header[BMP_FILE_HEADER_SIZE];
    struct info info = { 0 };
    int channels;

    TRY(read_next(&info, reader, file_header, sizeof file_header));
    TRY(read_info(&info, reader));

    uint32_t compression = field(&info, BMP_COMPRESSION);
    int64_t height = (int32_t)field(&info, BMP_HEIGHT);

    header->bits = load_le16(info.fields + BMP_BITS);
    header->is_run_length = compression == BMP_RLE8 || compression == BMP_RLE4;
    header->rows.offset = load_le32(file_header + BMP_DATA_OFFSET);
    header->rows.is_bottom_up = height > 0;
    TRY(check_compression(&info, header->bits, reader->error));
    if (header->bits <= 8) {
        TRY(read_palette(header, &info, reader));
        channels = describe_palette(header, reader);
    } else {
        TRY(read_masks(header, &info, reader));
        channels = header->masks[3] ? 4 : 3;
    }
    TRY(raster_set_shape(reader, (int32_t)field(&info, BMP_WIDTH), llabs(height), channels,
                         sample_type_for_bits(reader->info.stored_bits)));
    TRY(locate_rows(header, &info, reader));
    reader->info.metadata.x_dpi = dpi_from_dots_per_metre(field(&info, BMP_X_PIXELS_PER_METRE));
    reader->info.metadata.y_dpi = dpi_from_dots_per_metre(field(&info, BMP_Y_PIXELS_PER_METRE));
    return read_profile(&info, reader);
}
