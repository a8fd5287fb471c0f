#include "codecs/avif/format.h"

#include "codecs/heif/boxes.h"

#ifdef HAVE_AVIF
#include "codecs/avif/library.h"

DEFINE_LIBRARY(libavif, AVIF_FUNCTIONS, SONAME_libavif, "libavif");
#endif

static bool avif_recognise(struct span head)
{
    return heif_has_brand(head, "avif avis");
}

const struct image_format format_avif = {
    .name = "avif",
    .title = "AVIF",
    .extensions = (const char *const[]){ "avif", NULL },
    .recognise = avif_recognise,
    .has_resolution = true,
    .is_lossy = true,
    .is_seldom_read = true,
    .lossless_quality = AVIF_LOSSLESS_QUALITY,
    .most_bits = AVIF_MOST_BITS,
    .metadata_room = INT32_MAX,
#ifdef HAVE_AVIF
    .reading = &avif_reading,
    .writing = &avif_writing,
    .libraries = (struct library *const[]){ &libavif.library, NULL },
#endif
    .library = "libavif",
};
