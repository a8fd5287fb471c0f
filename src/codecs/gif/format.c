#include "codecs/gif/format.h"

#include "codecs/raster.h"

#ifdef HAVE_GIF
#include "codecs/gif/library.h"

DEFINE_LIBRARY(giflib, GIF_FUNCTIONS, SONAME_libgif, "giflib");
#endif

static bool gif_recognise(struct span head)
{
    return span_starts_with(head, "GIF87a", 6) || span_starts_with(head, "GIF89a", 6);
}

const struct image_format format_gif = {
    .name = "gif",
    .title = "GIF",
    .extensions = (const char *const[]){ "gif", NULL },
    .recognise = gif_recognise,
    .is_read_only = true,
#ifdef HAVE_GIF
    .reading = &gif_reading,
    .libraries = (struct library *const[]){ &giflib.library, NULL },
#endif
    .library = "giflib",
};
