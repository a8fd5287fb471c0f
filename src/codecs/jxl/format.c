#include "codecs/jxl/format.h"

#include "codecs/span.h"

#ifdef HAVE_JXL
#include "codecs/jxl/library.h"

DEFINE_LIBRARY(libjxl, JXL_FUNCTIONS, SONAME_libjxl, "libjxl");
#endif

/* A bare codestream, or one in boxes. */
static bool jxl_recognise(struct span head)
{
    return span_starts_with(head, BYTES("\xff\x0a")) ||
           span_starts_with(head, BYTES("\0\0\0\x0cJXL \r\n\x87\n"));
}

const struct image_format format_jxl = {
    .name = "jxl",
    .title = "JPEG XL",
    .extensions = (const char *const[]){ "jxl", NULL },
    .recognise = jxl_recognise,
    .is_lossy = true,
    .is_seldom_read = true,
    .is_read_only = true,
#ifdef HAVE_JXL
    .reading = &jxl_reading,
    .libraries = (struct library *const[]){ &libjxl.library, NULL },
#endif
    .library = "libjxl",
};
