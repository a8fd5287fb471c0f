#include "codecs/extent/gap.h"

#include <string.h>

#include "codecs/extent/extent.h"
#include "codecs/heif/boxes.h"

enum { SIGNATURE_SIZE = 12, MOST_PADDING = 16 << 20 };

static bool is_video_box(const uint8_t *box)
{
    static const char *const types[] = { "ftyp", "moov", "mdat", "free",
                                         "skip", "wide", "uuid", "meta" };

    for (size_t i = 0; i < COUNT_OF(types); i++) {
        if (memcmp(box + 4, types[i], 4) == 0)
            return true;
    }
    return false;
}

/* AVIF and HEIC start as a video does, and are the next image. */
static size_t pass_video(struct inflow *inflow, size_t offset)
{
    const uint8_t *box;

    while ((box = inflow_at(inflow, offset, BOX_HEAD_SIZE)) && is_video_box(box) &&
           !image_format_ahead(inflow, offset)) {
        size_t size = box_size_ahead(inflow, offset);

        if (size == 0)
            break;
        offset += size;
    }
    return offset;
}

static bool is_padding(uint8_t byte)
{
    return byte == 0 || byte == ' ' || byte == '\r' || byte == '\n';
}

size_t pass_filler(struct inflow *inflow, size_t offset)
{
    size_t start = pass_video(inflow, offset);
    const uint8_t *byte;

    offset = start;
    while (offset - start < MOST_PADDING && (byte = inflow_at(inflow, offset, 1)) &&
           is_padding(*byte))
        offset++;
    /* The size of an image's first box looks like padding. */
    for (size_t back = 1; back <= min_size(offset - start, sizeof(uint32_t)); back++) {
        if (image_format_ahead(inflow, offset - back))
            return offset - back;
    }
    return offset;
}

static bool is_signature(const uint8_t *bytes)
{
    enum { DQT = 0xdb, APP0 = 0xe0, APP15 = 0xef, COMMENT = 0xfe };

    if (memcmp(bytes, "\xff\xd8\xff", 3) == 0)
        return bytes[3] == DQT || bytes[3] == COMMENT || (bytes[3] >= APP0 && bytes[3] <= APP15);
    return memcmp(bytes, "\x89PNG\r\n\x1a\n", 8) == 0 || memcmp(bytes, "\x93NUMPY", 6) == 0 ||
           memcmp(bytes, "GIF89a", 6) == 0 ||
           (memcmp(bytes, "RIFF", 4) == 0 && memcmp(bytes + 8, "WEBP", 4) == 0);
}

bool find_image_signature(struct inflow *inflow, size_t *offset, size_t reach)
{
    for (; reach > 0; reach--, ++*offset) {
        const uint8_t *bytes = inflow_at(inflow, *offset, SIGNATURE_SIZE);

        if (!bytes) {
            *offset = inflow_ahead(inflow).size;
            return false;
        }
        if (is_signature(bytes) && image_format_ahead(inflow, *offset))
            return true;
    }
    return false;
}
