#include "steps/other_names.h"

#include <strings.h>

#include "base/size.h"

static const struct {
    const char *theirs, *ours;
} names[] = {
    { "blur", "'gauss', 'mean' or 'median'" },
    { "denoise", "'median' or 'gauss'" },
    { "invert", "'lut --invert'" },
    { "negate", "'lut --invert'" },
    { "gamma", "'lut --gamma G'" },
    { "rotate", "'affine --rotate DEGREES'" },
    { "clahe", "'equalize --clahe'" },
    { "binarize", "'threshold'" },
    { "otsu", "'threshold'" },
    { "mirror", "'flip --horizontal'" },
    { "scale", "'resize --scale F'" },
    { "thumbnail", "'resize --fit WxH'" },
    { "letterbox", "'resize --fit WxH + pad --size WxH'" },
    { "normalize", "'tensorize --mean M --std S'" },
    { "unsharp", "'sharpen'" },
    { "erode", "'morph --op erode'" },
    { "dilate", "'morph --op dilate'" },
    { "morphology", "'morph'" },
    { "brightness", "'adjust --brightness F'" },
    { "contrast", "'adjust --contrast F'" },
    { "saturation", "'adjust --saturation F'" },
    { "hue", "'adjust --hue H'" },
    { "autocontrast", "'adjust --autocontrast'" },
    { "posterize", "'lut --posterize BITS'" },
    { "solarize", "'lut --solarize V'" },
    { "random-resized-crop", "'random-crop'" },
    { "random-flip", "'flip --horizontal --chance 0.5'" },
    { "random-rotation", "'affine --rotate A..B'" },
    { "color-jitter", "'jitter'" },
    { "cutout", "'erase'" },
    { "grey", "'gray'" },
    { "greyscale", "'gray'" },
};

const char *step_known_as(const char *name)
{
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        if (strcasecmp(names[i].theirs, name) == 0)
            return names[i].ours;
    }
    return NULL;
}
