#include "codecs/webp/format.h"

#include <string.h>

static bool webp_recognise(struct span head)
{
    return head.size >= 12 && memcmp(head.data, "RIFF", 4) == 0 &&
           memcmp(head.data + 8, "WEBP", 4) == 0;
}

const struct image_format format_webp = {
    .name = "webp",
    .title = "WebP",
    .extensions = (const char *const[]){ "webp", NULL },
    .recognise = webp_recognise,
    .is_lossy = true,
    .lossless_quality = WEBP_LOSSLESS_QUALITY,
#ifdef HAVE_WEBP
    .reading = &webp_reading,
    .writing = &webp_writing,
#endif
    .library = "libwebp",
};
