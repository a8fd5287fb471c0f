#include <math.h>

#include "codecs/exif.h"
#include "fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct span bytes = { data, size };
    struct exif exif = exif_parse(bytes);
    int orientation = exif_orientation(bytes);

    require(orientation >= 1 && orientation <= 8);
    require(isfinite(exif.x_dpi) && exif.x_dpi >= 0 && isfinite(exif.y_dpi) && exif.y_dpi >= 0);
    return 0;
}
