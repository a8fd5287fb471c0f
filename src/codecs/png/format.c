#include "codecs/png/format.h"

#include <string.h>

#include "codecs/png/isal.h"

#ifdef HAVE_ISAL
DEFINE_LIBRARY(libisal, ISAL_FUNCTIONS, SONAME_libisal, "ISA-L");
#endif

/* Only the name: libpng explains a signature whose line ends a text-mode transfer has changed. */
static bool is_png(struct span head)
{
    return head.size >= 4 && memcmp(head.data, "\x89PNG", 4) == 0;
}

const struct image_format format_png = {
    .name = "png",
    .title = "PNG",
    .extensions = (const char *const[]){ "png", "apng", NULL },
    .recognise = is_png,
    .has_resolution = true,
    .metadata_room = INT32_MAX,
    .reading = &png_reading,
    .writing = &png_writing,
    .library = "libpng",
};
