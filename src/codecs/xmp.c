#include "codecs/xmp.h"

#include <string.h>

/* The property may be an attribute or an element. */
void xmp_set_upright(char *xmp)
{
    static const char name[] = "tiff:Orientation";

    while ((xmp = strstr(xmp, name))) {
        xmp += strlen(name);
        xmp += strspn(xmp, "=>\"' \t\r\n");
        if (*xmp >= '2' && *xmp <= '8')
            *xmp = '1';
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
