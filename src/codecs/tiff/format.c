#include "codecs/tiff/format.h"

#include "codecs/span.h"

#ifdef HAVE_TIFF
#include "codecs/tiff/library.h"

DEFINE_LIBRARY(libtiff, TIFF_FUNCTIONS, SONAME_libtiff_4, "libtiff");
#endif

static bool tiff_recognise(struct span head)
{
    enum { MAGIC_SIZE = 4 };
    /* Either byte order, of classic TIFF and of BigTIFF. */
    static const char *const magics[] = { "II*\0", "MM\0*", "II+\0", "MM\0+" };

    for (size_t i = 0; i < COUNT_OF(magics); i++) {
        if (span_starts_with(head, magics[i], MAGIC_SIZE))
            return true;
    }
    return false;
}

const struct image_format format_tiff = {
    .name = "tiff",
    .title = "TIFF",
    .extensions = (const char *const[]){ "tiff", "tif", NULL },
    .recognise = tiff_recognise,
    .has_resolution = true,
    .metadata_room = INT32_MAX,
#ifdef HAVE_TIFF
    .reading = &tiff_reading,
    .writing = &tiff_writing,
    .libraries = (struct library *const[]){ &libtiff.library, NULL },
#endif
    .library = "libtiff",
};
