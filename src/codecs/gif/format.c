#include "codecs/gif/format.h"

#include "codecs/span.h"

#ifdef HAVE_GIF
#include "codecs/gif/library.h"

DEFINE_LIBRARY(giflib, GIF_FUNCTIONS, SONAME_libgif, "giflib");
#endif

static bool gif_recognise(struct span head)
{
    return span_starts_with(head, BYTES("GIF87a")) || span_starts_with(head, BYTES("GIF89a"));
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
