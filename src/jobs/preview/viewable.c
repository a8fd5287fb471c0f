#include "jobs/preview/viewable.h"

#include "base/hash.h"
#include "base/samples.h"
#include "engine/stages/no_data.h"

/* An image that stays below this share of white is too dark to make out. */
#define DARK 0.25

/* One of the three that are shown, where white is 1. NaN if it is missing. */
static double color_at(const struct image *image, const struct plan *plan, int x, int y, size_t c)
{
    struct shape shape = image->shape;
    double value =
        sample_load(view_at(&image->view, x, y), shape_colors(shape) >= 3 ? c : 0, shape.type);

    return value == no_data_or_nan(plan->traits.no_data) ? NAN : value / sample_max(shape.type);
}

/* Of the finite colours; 1 if all are 0. */
static double largest_magnitude(const struct image *image, const struct plan *plan)
{
    double largest = 0;

    for (int y = 0; y < image->shape.height; y++) {
        for (int x = 0; x < image->shape.width; x++) {
            for (size_t c = 0; c < 3; c++) {
                double magnitude = fabs(color_at(image, plan, x, y, c));

                largest = isfinite(magnitude) && magnitude > largest ? magnitude : largest;
            }
        }
    }
    return largest > 0 ? largest : 1;
}

double white_of_input(const struct image *image, const struct plan *plan)
{
    if (image->shape.type == SAMPLE_U8 || plan->options->mask)
        return 1;

    double largest = largest_magnitude(image, plan);

    return largest < DARK || largest > 1 ? largest : 1;
}

double white_of_result(const struct image *image, const struct plan *plan, double input_white)
{
    if (plan->traits.is_signed)
        return largest_magnitude(image, plan);
    if (input_white == 1 || image->shape.type == SAMPLE_U8)
        return 1;

    double largest = largest_magnitude(image, plan);
    bool is_brought_into_range = input_white > 1 && largest <= 1;

    return is_brought_into_range ? 1 : fmax(largest, input_white);
}

/* Labels are small numbers, which would all look black. */
static void color_label(uint8_t *rgba, unsigned label, const struct palette *palette)
{
    uint64_t color = label ? hash_mix(label) | 0x404040 : 0;

    for (int c = 0; c < 3; c++)
        rgba[c] =
            label < (unsigned)palette->count ? palette->rgba[label][c] : (uint8_t)(color >> 8 * c);
    rgba[3] = 255;
}

void make_viewable(const struct view *dst, const struct image *src, double white,
                   struct worker *worker)
{
    const struct plan *plan = worker_plan(worker);
    struct shape shape = src->shape;
    double zero = plan->traits.is_signed ? 127.5 : 0;

    for (int y = 0; y < shape.height; y++) {
        for (int x = 0; x < shape.width; x++) {
            const void *pixel = view_at(&src->view, x, y);
            uint8_t *rgba = view_at(dst, x, y);

            for (size_t c = 0; c < 3; c++)
                sample_store(rgba, c, SAMPLE_U8,
                             zero + (255 - zero) * color_at(src, plan, x, y, c) / white);
            rgba[3] = 255;
            if (shape.has_alpha)
                sample_store(rgba, 3, SAMPLE_U8,
                             255 * sample_load(pixel, (size_t)shape.channels - 1, shape.type) /
                                 sample_max(shape.type));
            if (plan->options->mask)
                color_label(rgba, (unsigned)sample_load(pixel, 0, shape.type),
                            &worker_info(worker)->metadata.palette);
        }
    }
}
