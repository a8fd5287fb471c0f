#include "codecs/png/format.h"

#include "codecs/png/isal.h"
#include "codecs/span.h"

#ifdef HAVE_ISAL
DEFINE_LIBRARY(libisal, ISAL_FUNCTIONS, SONAME_libisal, "ISA-L");
#endif

/* Only the name: libpng explains a signature whose line ends a text-mode transfer has changed. */
static bool is_png(struct span head)
{
    return span_starts_with(head, BYTES("\x89PNG"));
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
};
