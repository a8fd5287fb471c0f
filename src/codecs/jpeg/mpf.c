#include "codecs/jpeg/mpf.h"

#include <string.h>

#include "base/size.h"
#include "codecs/ifd.h"

enum { TAG_PICTURES = 0xb002, PICTURE_SIZE = 16, PICTURE_OFFSET = 8 };
enum { CLASS_UNDEFINED = 0, CLASS_FRAME = 2, MOST_PICTURES = 16 };

bool mpf_find_picture(struct span index, uint64_t number, struct mpf_picture *picture)
{
    struct source source = { 0 };
    struct ifd ifd;
    struct ifd_entry pictures;

    source_open_memory(&source, index.data, index.size);
    if (!ifd_open(&ifd, &source) || !ifd_find(ifd, TAG_PICTURES, &pictures) ||
        number >= pictures.size / PICTURE_SIZE)
        return false;

    uint64_t start = pictures.offset + number * PICTURE_SIZE;

    picture->class = (int)(ifd_load(&ifd, start, 4) >> 16 & 0xff);
    picture->offset = ifd_load(&ifd, start + PICTURE_OFFSET, 4);
    return true;
}

/* Gain maps and depth maps say what they are near their start, in XMP or by an ISO name. */
static bool is_auxiliary(struct source *source, uint64_t offset)
{
    static const char *const signs[] = { "hdrgm", "AuxiliaryImage", "iso:ts:21496", "GDepth" };
    char head[4096] = "";
    size_t size = offset < source->size ? min_size(source->size - offset, sizeof head - 1) : 0;

    /* Editors often drop the other pictures and leave the index. */
    if (size < 2 || source_read(source, offset, head, size, NULL) != IMGPRE_OK ||
        memcmp(head, "\xff\xd8", 2) != 0)
        return true;
    for (size_t i = 0; i < size; i++) {
        if (head[i] == '\0')
            head[i] = ' ';
    }
    for (size_t i = 0; i < COUNT_OF(signs); i++) {
        if (strstr(head, signs[i]))
            return true;
    }
    return false;
}

bool mpf_lists_frames(struct source *source, uint64_t offset, struct span index)
{
    struct mpf_picture picture;

    for (uint64_t i = 1; i < MOST_PICTURES && mpf_find_picture(index, i, &picture); i++) {
        if ((picture.class == CLASS_FRAME || picture.class == CLASS_UNDEFINED) &&
            !is_auxiliary(source, offset + picture.offset))
            return true;
    }
    return false;
}
