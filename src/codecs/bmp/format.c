#include "codecs/bmp/format.h"

#include "base/bytes.h"

/* Text can start with "BM" too, so the info header's size must also make sense. */
static bool bmp_recognise(struct span head)
{
    if (head.size < BMP_FILE_HEADER_SIZE + 4 || head.data[0] != 'B' || head.data[1] != 'M')
        return false;

    uint32_t version = load_le32(head.data + BMP_FILE_HEADER_SIZE);

    return version == BMP_CORE || (version >= BMP_SHORT_OS2 && version <= BMP_V5);
}

const struct image_format format_bmp = {
    .name = "bmp",
    .title = "BMP",
    .extensions = (const char *const[]){ "bmp", NULL },
    .recognise = bmp_recognise,
    .has_resolution = true,
    .reading = &bmp_reading,
    .writing = &bmp_writing,
};
