#include "codecs/heic/format.h"

#include "codecs/heif/boxes.h"

#ifdef HAVE_HEIF
#include "codecs/heic/library.h"

DEFINE_LIBRARY(libheif, HEIF_FUNCTIONS, SONAME_libheif, "libheif");
#endif

static bool heic_recognise(struct span head)
{
    return heif_has_brand(head, "heic heix heim heis mif1 mif2 msf1") &&
           !heif_has_brand(head, "avif avis");
}

const struct image_format format_heic = {
    .name = "heic",
    .title = "HEIC",
    .extensions = (const char *const[]){ "heic", "heif", NULL },
    .recognise = heic_recognise,
    .is_lossy = true,
    .is_seldom_read = true,
    .is_read_only = true,
#ifdef HAVE_HEIF
    .reading = &heic_reading,
    .libraries = (struct library *const[]){ &libheif.library, NULL },
#endif
    .library = "libheif",
};
