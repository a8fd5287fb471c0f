#include <string.h>

#include "steps/step.h"

extern const struct op op_convert;
extern const struct op op_gray;
extern const struct op op_threshold;
extern const struct op op_lut;
extern const struct op op_equalize;
extern const struct op op_flatfield;
extern const struct op op_color;
extern const struct op op_resize;
extern const struct op op_resize_bicubic;
extern const struct op op_crop;
extern const struct op op_pad;
extern const struct op op_flip;
extern const struct op op_affine;
extern const struct op op_mean;
extern const struct op op_median;
extern const struct op op_gauss;
extern const struct op op_sobel;
extern const struct op op_prewitt;
extern const struct op op_roberts;
extern const struct op op_marr_hildreth;
extern const struct op op_canny;
extern const struct op op_deconvolve;

const struct op *const op_registry[] = {
    &op_convert, &op_gray,          &op_threshold,      &op_lut,        &op_equalize, &op_flatfield,
    &op_color,   &op_resize,        &op_resize_bicubic, &op_crop,       &op_pad,      &op_flip,
    &op_affine,  &op_mean,          &op_median,         &op_gauss,      &op_sobel,    &op_prewitt,
    &op_roberts, &op_marr_hildreth, &op_canny,          &op_deconvolve, NULL,
};

const struct op *op_find(const char *name)
{
    for (size_t i = 0; op_registry[i]; i++) {
        if (strcmp(op_registry[i]->name, name) == 0)
            return op_registry[i];
    }
    return NULL;
}
