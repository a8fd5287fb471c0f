#include "codecs/webp/format.h"

#include "codecs/span.h"

#ifdef HAVE_WEBP
#include "codecs/webp/library.h"

DEFINE_LIBRARY(libwebp, WEBP_FUNCTIONS, SONAME_libwebp, "libwebp");
DEFINE_LIBRARY(libwebpdemux, WEBP_DEMUX_FUNCTIONS, SONAME_libwebpdemux, "libwebpdemux");
DEFINE_LIBRARY(libwebpmux, WEBP_MUX_FUNCTIONS, SONAME_libwebpmux, "libwebpmux");
#endif

static bool webp_recognise(struct span head)
{
    return span_starts_with(head, BYTES("RIFF")) && span_has_at(head, 8, BYTES("WEBP"));
}

const struct image_format format_webp = {
    .name = "webp",
    .title = "WebP",
    .extensions = (const char *const[]){ "webp", NULL },
    .recognise = webp_recognise,
    .has_resolution = true,
    .metadata_room = INT32_MAX,
    .is_lossy = true,
    .lossless_quality = WEBP_LOSSLESS_QUALITY,
#ifdef HAVE_WEBP
    .reading = &webp_reading,
    .writing = &webp_writing,
    .libraries = (struct library *const[]){ &libwebp.library, &libwebpdemux.library,
                                            &libwebpmux.library, NULL },
#endif
    .library = "libwebp",
};
