#include "codecs/extent/extent.h"

#include <string.h>

#include "base/bytes.h"
#include "base/size.h"
#include "codecs/bmp/format.h"
#include "codecs/extent/formats.h"
#include "codecs/heif/boxes.h"
#include "codecs/png/chunks.h"
#include "tensor/files/headers.h"

enum { HEAD_SIZE = 64 };

static bool is_letter(int byte)
{
    return (byte | 0x20) >= 'a' && (byte | 0x20) <= 'z';
}

static bool png_extent(struct inflow *inflow, uint64_t *end)
{
    for (uint64_t at = SIGNATURE_SIZE;;) {
        const uint8_t *chunk = inflow_at(inflow, at, CHUNK_HEADER_SIZE);

        if (!chunk || !is_letter(chunk[4]) || !is_letter(chunk[5]) || !is_letter(chunk[6]) ||
            !is_letter(chunk[7]))
            return false;
        at += CHUNK_HEADER_SIZE + (uint64_t)load_be32(chunk) + CHUNK_CRC_SIZE;
        if (memcmp(chunk + 4, "IEND", 4) == 0) {
            *end = at;
            return true;
        }
    }
}

static bool webp_extent(struct inflow *inflow, uint64_t *end)
{
    const uint8_t *riff = inflow_at(inflow, 0, 8);

    *end = riff ? 8 + (uint64_t)load_le32(riff + 4) : 0;
    return riff != NULL;
}

/* Some writers leave the file's size at 0. */
static bool bmp_extent(struct inflow *inflow, uint64_t *end)
{
    const uint8_t *header = inflow_at(inflow, 0, BMP_FILE_HEADER_SIZE);

    if (!header || load_le32(header + BMP_FILE_SIZE) <= load_le32(header + BMP_DATA_OFFSET))
        return false;
    *end = load_le32(header + BMP_FILE_SIZE);
    return true;
}

static bool npy_extent(struct inflow *inflow, uint64_t *end)
{
    enum { VERSION_AT = 6, LENGTH_AT = 8 };
    const uint8_t *start = inflow_at(inflow, 0, LENGTH_AT + 4);
    struct source source = { 0 };
    struct tensor_file file = { .source = &source };

    if (!start || !inflow_reach(inflow, LENGTH_AT + (start[VERSION_AT] == 1 ? 2U : 4U) +
                                            load_le16(start + LENGTH_AT)))
        return false;
    source_open_memory(&source, inflow_ahead(inflow).data, inflow_ahead(inflow).size);
    if (npy_header_read(&file, NULL) != IMGPRE_OK)
        return false;
    *end = size_add((size_t)file.data_offset, tensor_file_data_size(&file));
    return true;
}

static uint64_t gif_palette_size(uint8_t flags)
{
    return flags & 0x80 ? 3U << ((flags & 7) + 1) : 0;
}

static bool gif_extent(struct inflow *inflow, uint64_t *end)
{
    enum { SCREEN_SIZE = 13, SCREEN_FLAGS_AT = 10, FRAME_SIZE = 10, FRAME_FLAGS_AT = 9 };
    const uint8_t *block = inflow_at(inflow, 0, SCREEN_SIZE);
    uint64_t at = block ? SCREEN_SIZE + gif_palette_size(block[SCREEN_FLAGS_AT]) : SCREEN_SIZE;

    while ((block = inflow_at(inflow, at, 1)) && *block != ';') {
        if (*block == '!')
            at += 2;
        else if (*block == ',' && (block = inflow_at(inflow, at, FRAME_SIZE)))
            at += FRAME_SIZE + gif_palette_size(block[FRAME_FLAGS_AT]) + 1;
        else
            return false;
        /* Its data: pieces that each start with their length, up to an empty one. */
        while ((block = inflow_at(inflow, at++, 1)) && *block)
            at += *block;
    }
    *end = block ? at + 1 : 0;
    return block != NULL;
}

size_t box_size_ahead(struct inflow *inflow, uint64_t offset)
{
    const uint8_t *box = inflow_at(inflow, offset, BOX_HEAD_SIZE);
    uint64_t size = box && is_letter(box[4]) && is_letter(box[5]) ? load_be32(box) : 0;

    if (size == 1 && (box = inflow_at(inflow, offset + BOX_HEAD_SIZE, sizeof size)))
        size = (uint64_t)load_be32(box) << 32 | load_be32(box + 4);
    if (size < BOX_HEAD_SIZE || size > LARGEST_PIPED_INPUT || !inflow_reach(inflow, offset + size))
        return 0;
    return (size_t)size;
}

/* AVIF, HEIC and JPEG XL's container have no end mark: boxes go on up to the next image. */
static bool boxes_extent(struct inflow *inflow, uint64_t *end)
{
    for (size_t size; (size = box_size_ahead(inflow, *end));) {
        *end += size;
        if (image_format_ahead(inflow, *end) || !inflow_reach(inflow, *end + 1))
            return true;
    }
    return false;
}

const struct image_format *image_format_ahead(struct inflow *inflow, uint64_t offset)
{
    inflow_reach(inflow, offset + HEAD_SIZE);

    struct span ahead = inflow_ahead(inflow);

    if (offset >= ahead.size)
        return NULL;
    return image_format_of((struct span){ ahead.data + offset, ahead.size - (size_t)offset });
}

bool image_extent(struct inflow *inflow, const struct image_format *format, size_t *end)
{
    static const struct {
        const char *format;
        bool (*measure)(struct inflow *inflow, uint64_t *end);
    } measures[] = {
        { "jpeg", jpeg_extent },  { "png", png_extent },    { "webp", webp_extent },
        { "tiff", tiff_extent },  { "bmp", bmp_extent },    { "pnm", netpbm_extent },
        { "pam", netpbm_extent }, { "pfm", netpbm_extent }, { "npy", npy_extent },
        { "gif", gif_extent },    { "avif", boxes_extent }, { "heic", boxes_extent },
        { "jxl", boxes_extent },
    };
    uint64_t found = 0;
    bool is_whole = false;

    for (size_t i = 0; i < COUNT_OF(measures); i++) {
        if (strcmp(format->name, measures[i].format) == 0)
            is_whole = measures[i].measure(inflow, &found);
    }
    if (found > 0 && inflow_reach(inflow, found)) {
        *end = (size_t)found;
        return is_whole;
    }
    *end = 1;
    return false;
}
