#include <stdio.h>

#include <cJSON.h>
#include <jpeglib.h>
#include <png.h>
#include <zlib.h>
#ifdef HAVE_ARCHIVE
#include <archive.h>
#endif
#ifdef HAVE_ISAL
#include <isa-l.h>
#endif
#ifdef HAVE_TIFF
#include <tiffvers.h>
#endif
#ifdef HAVE_WEBP
#include <webp/decode.h>
#endif

#include "cli/help.h"
#include "codecs/image_format.h"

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
    printf(", ISA-L %d.%d", ISAL_MAJOR_VERSION, ISAL_MINOR_VERSION);
#endif
#ifdef HAVE_WEBP
    printf(", libwebp %d.%d.%d", WebPGetDecoderVersion() >> 16, WebPGetDecoderVersion() >> 8 & 255,
           WebPGetDecoderVersion() & 255);
#endif
#ifdef HAVE_TIFF
    printf(", libtiff %d.%d.%d", TIFFLIB_MAJOR_VERSION, TIFFLIB_MINOR_VERSION,
           TIFFLIB_MICRO_VERSION);
#endif
#ifdef HAVE_ARCHIVE
    printf(", %s", archive_version_string());
#endif
#ifdef HAVE_KISSFFT
    fputs(", KISS FFT", stdout);
#endif
    putchar('\n');
}

void print_version(enum cpu cpu)
{
    printf("imgpre %s\n", imgpre_version());
    print_libraries();
    fputs("formats:", stdout);
    for (const struct image_format *const *format = image_formats; *format; format++) {
        if ((*format)->reading)
            printf(" %s", (*format)->name);
    }
    printf("\ninstruction set: %s\n", cpu_name(cpu));
}
