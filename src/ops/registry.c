#include <string.h>

#include "ops/op.h"

extern const struct op op_convert __attribute__((weak));
extern const struct op op_gray __attribute__((weak));
extern const struct op op_threshold __attribute__((weak));
extern const struct op op_lut __attribute__((weak));
extern const struct op op_equalize __attribute__((weak));
extern const struct op op_flatfield __attribute__((weak));
extern const struct op op_color __attribute__((weak));
extern const struct op op_resize __attribute__((weak));
extern const struct op op_resize_bicubic __attribute__((weak));
extern const struct op op_crop __attribute__((weak));
extern const struct op op_pad __attribute__((weak));
extern const struct op op_flip __attribute__((weak));
extern const struct op op_affine __attribute__((weak));
extern const struct op op_mean __attribute__((weak));
extern const struct op op_median __attribute__((weak));
extern const struct op op_gauss __attribute__((weak));
extern const struct op op_sobel __attribute__((weak));
extern const struct op op_prewitt __attribute__((weak));
extern const struct op op_roberts __attribute__((weak));
extern const struct op op_marr_hildreth __attribute__((weak));
extern const struct op op_canny __attribute__((weak));
extern const struct op op_deconvolve __attribute__((weak));

const struct op *const op_registry[] = {
    &op_convert, &op_gray,          &op_threshold,      &op_lut,        &op_equalize, &op_flatfield,
    &op_color,   &op_resize,        &op_resize_bicubic, &op_crop,       &op_pad,      &op_flip,
    &op_affine,  &op_mean,          &op_median,         &op_gauss,      &op_sobel,    &op_prewitt,
    &op_roberts, &op_marr_hildreth, &op_canny,          &op_deconvolve, NULL,
};

const struct op *op_find(const char *name)
{
    for (size_t i = 0; i < COUNT_OF(op_registry); i++) {
        if (op_registry[i] && strcmp(op_registry[i]->name, name) == 0)
            return op_registry[i];
    }
    return NULL;
}
