#include <string.h>

#include "steps/step.h"

extern const struct step_type step_convert;
extern const struct step_type step_gray;
extern const struct step_type step_threshold;
extern const struct step_type step_lut;
extern const struct step_type step_adjust;
extern const struct step_type step_stretch;
extern const struct step_type step_equalize;
extern const struct step_type step_flatfield;
extern const struct step_type step_color;
extern const struct step_type step_resize;
extern const struct step_type step_resize_bicubic;
extern const struct step_type step_bucket;
extern const struct step_type step_select;
extern const struct step_type step_crop;
extern const struct step_type step_random_crop;
extern const struct step_type step_trim;
extern const struct step_type step_deskew;
extern const struct step_type step_pad;
extern const struct step_type step_flip;
extern const struct step_type step_turn;
extern const struct step_type step_affine;
extern const struct step_type step_jitter;
extern const struct step_type step_erase;
extern const struct step_type step_rand_augment;
extern const struct step_type step_trivial_augment;
extern const struct step_type step_tile;
extern const struct step_type step_grid;
extern const struct step_type step_mean;
extern const struct step_type step_median;
extern const struct step_type step_gauss;
extern const struct step_type step_sharpen;
extern const struct step_type step_convolve;
extern const struct step_type step_morph;
extern const struct step_type step_sobel;
extern const struct step_type step_prewitt;
extern const struct step_type step_roberts;
extern const struct step_type step_marr_hildreth;
extern const struct step_type step_canny;
extern const struct step_type step_deconvolve;
extern const struct step_type step_tensorize;

static const struct step_type *const tone_steps[] = {
    &step_convert, &step_gray,     &step_threshold, &step_lut, &step_adjust,
    &step_stretch, &step_equalize, &step_color,     NULL,
};

static const struct step_type *const size_steps[] = {
    &step_resize, &step_resize_bicubic, &step_bucket, &step_select, &step_tile, &step_grid, NULL,
};

static const struct step_type *const geometry_steps[] = {
    &step_crop, &step_pad, &step_flip, &step_turn, &step_affine, NULL,
};

static const struct step_type *const random_steps[] = {
    &step_random_crop, &step_jitter, &step_erase, &step_rand_augment, &step_trivial_augment, NULL,
};

static const struct step_type *const scan_steps[] = {
    &step_trim, &step_deskew, &step_flatfield, &step_deconvolve, NULL,
};

static const struct step_type *const filter_steps[] = {
    &step_mean, &step_median, &step_gauss, &step_sharpen, &step_convolve, &step_morph, NULL,
};

static const struct step_type *const edge_steps[] = {
    &step_sobel, &step_prewitt, &step_roberts, &step_marr_hildreth, &step_canny, NULL,
};

const struct step_family step_families[] = {
    { "Tone and colour", tone_steps },
    { "Size and tiles", size_steps },
    { "Geometry", geometry_steps },
    { "Augmentation", random_steps },
    { "Scans and repair", scan_steps },
    { "Filters", filter_steps },
    { "Edges", edge_steps },
    { 0 },
};

const struct step_type *step_find(const char *name)
{
    for (const struct step_family *family = step_families; family->title; family++) {
        for (const struct step_type *const *type = family->steps; *type; type++) {
            if (strcmp((*type)->name, name) == 0)
                return *type;
        }
    }
    return strcmp(name, step_tensorize.name) == 0 ? &step_tensorize : NULL;
}

void suggestion_offer_steps(struct suggestion *suggestion)
{
    suggestion_offer(suggestion, step_tensorize.name);
    for (const struct step_family *family = step_families; family->title; family++) {
        for (const struct step_type *const *type = family->steps; *type; type++)
            suggestion_offer(suggestion, (*type)->name);
    }
}
