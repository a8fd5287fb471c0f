#include "codecs/xmp.h"

#include <string.h>

/* The property may be an attribute or an element. */
void xmp_set_orientation(char *xmp, int orientation)
{
    static const char name[] = "tiff:Orientation";

    while ((xmp = strstr(xmp, name))) {
        xmp += strlen(name);
        xmp += strspn(xmp, "=>\"' \t\r\n");
        if (*xmp >= '1' && *xmp <= '8')
            *xmp = (char)('0' + orientation);
    }
}

static void blank_element(char *xmp, const char *opening, const char *closing)
{
    char *start = strstr(xmp, opening);
    const char *end = start ? strstr(start, closing) : NULL;

    if (end)
        memset(start, ' ', (size_t)(end - start) + strlen(closing));
}

void xmp_remove_thumbnails(char *xmp)
{
    blank_element(xmp, "<xmp:Thumbnails", "</xmp:Thumbnails>");
    blank_element(xmp, "<xap:Thumbnails", "</xap:Thumbnails>");
}
