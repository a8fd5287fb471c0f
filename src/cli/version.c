#include <stdio.h>
#include <string.h>

#include <cJSON.h>
#include <jpeglib.h>
#include <png.h>
#include <zlib.h>
#ifdef HAVE_ISAL
#include <isa-l.h>
#endif

#include "base/library.h"
#include "cli/help.h"
#include "codecs/image_format.h"
#include "codecs/png/isal.h"
#include "io/archive/libarchive.h"
#include "io/text/json_tree.h"
#include "io/text/unicode.h"
#include "io/text/xml_tree.h"
#ifdef HAVE_TIFF
#include "codecs/tiff/library.h"
#endif
#ifdef HAVE_WEBP
#include "codecs/webp/library.h"
#endif
#ifdef HAVE_GIF
#include "codecs/gif/library.h"
#endif
#ifdef HAVE_AVIF
#include "codecs/avif/library.h"
#endif
#ifdef HAVE_HEIF
#include "codecs/heic/library.h"
#endif
#ifdef HAVE_JXL
#include "codecs/jxl/library.h"
#endif
#ifdef HAVE_LCMS
#include "codecs/profile/library.h"
#endif
#ifdef HAVE_KISSFFT
#include "steps/restore/kissfft.h"
#endif

/* Only a library that loads is listed. Unused in a build with none. */
__attribute__((unused)) static bool print_name(struct library *library)
{
    bool is_present = library_is_present(library);

    if (is_present)
        printf(", %s", library->package);
    return is_present;
}

static void print_codec_libraries(void)
{
#ifdef HAVE_WEBP
    if (print_name(&libwebp.library)) {
        int version = libwebp.WebPGetDecoderVersion();

        printf(" %d.%d.%d", version >> 16, version >> 8 & 255, version & 255);
    }
#endif
#ifdef HAVE_TIFF
    if (print_name(&libtiff.library)) {
        const char *version = strpbrk(libtiff.TIFFGetVersion(), "0123456789");

        if (version)
            printf(" %.*s", (int)strcspn(version, "\n"), version);
    }
#endif
#ifdef HAVE_GIF
    if (print_name(&giflib.library))
        printf(" %d.%d", GIFLIB_MAJOR, GIFLIB_MINOR);
#endif
#ifdef HAVE_AVIF
    if (print_name(&libavif.library))
        printf(" %s", libavif.avifVersion());
#endif
#ifdef HAVE_HEIF
    if (print_name(&libheif.library))
        printf(" %s", libheif.heif_get_version());
#endif
#ifdef HAVE_JXL
    if (print_name(&libjxl.library)) {
        unsigned version = libjxl.JxlDecoderVersion();

        printf(" %u.%u.%u", version / 1000000, version / 1000 % 1000, version % 1000);
    }
#endif
#ifdef HAVE_LCMS
    if (print_name(&lcms2.library)) {
        int version = lcms2.cmsGetEncodedCMMversion();

        printf(" %d.%d", version / 1000, version / 10 % 100);
    }
#endif
}

static void print_libraries(void)
{
    fputs("libraries: ", stdout);
#ifdef LIBJPEG_TURBO_VERSION_NUMBER
    printf("libjpeg-turbo %d.%d.%d", LIBJPEG_TURBO_VERSION_NUMBER / 1000000,
           LIBJPEG_TURBO_VERSION_NUMBER / 1000 % 1000, LIBJPEG_TURBO_VERSION_NUMBER % 1000);
#endif
    printf(", libpng %s, zlib %s, cJSON %s", png_get_libpng_ver(NULL), zlibVersion(),
           cJSON_Version());
#ifdef HAVE_ISAL
    if (print_name(&libisal.library))
        printf(" %d.%d", ISAL_MAJOR_VERSION, ISAL_MINOR_VERSION);
#endif
    print_codec_libraries();
#ifdef HAVE_ARCHIVE
    if (library_is_present(&libarchive.library))
        printf(", %s", libarchive.archive_version_string());
#endif
#ifdef HAVE_KISSFFT
    print_name(&kissfft.library);
#endif
    if (unicode_library_version())
        printf(", utf8proc %s", unicode_library_version());
    if (json_tree_is_available())
        fputs(", yajl", stdout);
    if (xml_tree_is_available())
        fputs(", expat", stdout);
    putchar('\n');
}

void print_version(enum cpu cpu)
{
    printf("imgpre %s\n", imgpre_version());
    print_libraries();
    fputs("formats:", stdout);
    for (const struct image_format *const *format = image_formats; *format; format++) {
        if (image_format_check(*format, NULL) == IMGPRE_OK)
            printf(" %s", (*format)->name);
    }
    printf("\ninstruction set: %s\n", cpu_name(cpu));
}
