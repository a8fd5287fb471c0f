#include "steps/restore/psf.h"

#include <math.h>
#include <string.h>

#include "base/number.h"
#include "base/path.h"
#include "base/samples.h"

/* A smaller part of a pixel than this is only rounding. */
static const double NEGLIGIBLE = 1e-8;

/* Weights as they were drawn or read, at any scale. */
struct sketch {
    int width, height;
    const double *values;
};

/* A named kind of blur. Its first number is its size; a second is an angle. */
struct model {
    const char *prefix;
    const char *usage;
    int count;
    double largest;
    double reach; /* from the centre, for a size of 1 */
    double (*weight)(const double *numbers, int x, int y);
};

static double gauss_weight(const double *numbers, int x, int y)
{
    double sigmas = hypot(x, y) / numbers[0];

    return exp(-sigmas * sigmas / 2);
}

/* The area under the circle from its centre to x. */
static double area_under_arc(double radius, double x)
{
    return (x * sqrt(radius * radius - x * x) + radius * radius * asin(x / radius)) / 2;
}

/* The signed area of the disk within the rectangle from its centre to (x, y). */
static double corner_area(double radius, double x, double y)
{
    double width = fmin(fabs(x), radius);
    double height = fmin(fabs(y), radius);
    double full_width = fmin(width, sqrt(radius * radius - height * height));
    double rest = area_under_arc(radius, width) - area_under_arc(radius, full_width);

    return copysign(full_width * height + rest, x * y);
}

/* How much of the pixel the disk covers. */
static double disk_weight(const double *numbers, int x, int y)
{
    double radius = fmax(numbers[0], 0.5);
    double area = corner_area(radius, x + 0.5, y + 0.5) - corner_area(radius, x - 0.5, y + 0.5) -
                  corner_area(radius, x + 0.5, y - 0.5) + corner_area(radius, x - 0.5, y - 0.5);

    return area > NEGLIGIBLE ? area : 0;
}

/* Narrows path[0]..path[1] to where the distance along it times `slope` lies in the pixel. */
static void clip_path(double path[2], double slope, int pixel)
{
    double enter = (pixel - 0.5) / slope;
    double leave = (pixel + 0.5) / slope;

    path[0] = fmax(path[0], fmin(enter, leave));
    path[1] = fmin(path[1], fmax(enter, leave));
}

/* The length of the path inside the pixel. Touching a corner counts for nothing. */
static double motion_weight(const double *numbers, int x, int y)
{
    double half = fmax(numbers[0], 1) / 2;
    double angle = fmod(numbers[1], 180) * M_PI / 180;
    double path[2] = { -half, half };

    clip_path(path, cos(angle), x);
    clip_path(path, -sin(angle), y);
    return path[1] - path[0] > NEGLIGIBLE ? path[1] - path[0] : 0;
}

static const struct model models[] = {
    { "gauss:", "gauss:S, with S", 1, 100, 3, gauss_weight },
    { "disk:", "disk:R, with R", 1, 300, 1, disk_weight },
    { "motion:", "motion:LEN,DEG, with LEN", 2, 600, 0.5, motion_weight },
};

static bool scan_numbers(const char *text, double *numbers, int count)
{
    for (int i = 0; i < count; i++) {
        if (!number_scan(&text, &numbers[i]) || *text++ != (i + 1 < count ? ',' : '\0'))
            return false;
    }
    return true;
}

static enum imgpre_status sketch_model(struct sketch *sketch, const struct model *model,
                                       const char *text, const struct step_setup *setup)
{
    double numbers[2] = { 0 };

    if (!scan_numbers(text + strlen(model->prefix), numbers, model->count) || numbers[0] <= 0 ||
        numbers[0] > model->largest)
        return fail(setup->error, IMGPRE_ERR_ARGUMENT, "%s: expected %s above 0 and at most %.0f",
                    text, model->usage, model->largest);

    int radius = (int)lround(numbers[0] * model->reach);
    int side = 2 * radius + 1;
    double *values = arena_alloc(setup->arena, (size_t)side * side, sizeof *values);

    if (!values)
        return fail_memory(setup->error);
    for (int y = 0; y < side; y++) {
        for (int x = 0; x < side; x++)
            values[y * side + x] = model->weight(numbers, x - radius, y - radius);
    }
    *sketch = (struct sketch){ side, side, values };
    return IMGPRE_OK;
}

static double brightness(const void *pixel, struct shape shape)
{
    double sum = 0;

    for (int channel = 0; channel < shape_colors(shape); channel++)
        sum += sample_load(pixel, channel, shape.type);
    return shape.has_alpha ? sum * sample_load(pixel, shape.channels - 1, shape.type) : sum;
}

static enum imgpre_status sketch_image(struct sketch *sketch, const char *path,
                                       const struct step_setup *setup)
{
    struct image image;

    TRY(setup->load_image(setup, path, &image));

    struct shape shape = image.shape;
    double *values = arena_alloc(setup->arena, size_mul(shape.width, shape.height), sizeof *values);

    if (!values)
        return fail_memory(setup->error);
    *sketch = (struct sketch){ shape.width, shape.height, values };
    for (int y = 0; y < shape.height; y++) {
        for (int x = 0; x < shape.width; x++)
            *values++ = brightness(view_at(&image.view, x, y), shape);
    }
    return IMGPRE_OK;
}

static enum imgpre_status sketch_table(struct sketch *sketch, const char *path,
                                       const struct step_setup *setup)
{
    struct number_table table;

    TRY(setup->load_table(setup, path, &table));
    if (table.rows > MAX_SIDE || table.columns > MAX_SIDE)
        return fail(setup->error, IMGPRE_ERR_ARGUMENT, "%s: the table is too large", path);
    *sketch = (struct sketch){ (int)table.columns, (int)table.rows, table.values };
    return IMGPRE_OK;
}

static bool is_named_as_text(const char *path)
{
    static const char *const extensions[] = { ".txt", ".csv", ".tsv", ".dat" };

    for (size_t i = 0; i < COUNT_OF(extensions); i++) {
        if (path_ends_with(path, extensions[i]))
            return true;
    }
    return false;
}

/* A file of any other name may hold a table too, but the complaint is about the likelier kind. */
static enum imgpre_status sketch_file(struct sketch *sketch, const char *path,
                                      const struct step_setup *setup)
{
    if (is_named_as_text(path))
        return sketch_table(sketch, path, setup);

    enum imgpre_status status = sketch_image(sketch, path, setup);
    struct step_setup quiet = *setup;

    quiet.error = NULL;
    if (status == IMGPRE_OK || sketch_table(sketch, path, &quiet) == IMGPRE_OK)
        return IMGPRE_OK;
    if (!strchr(path, '/') && (strchr(path, ':') || !strchr(path, '.')))
        return fail(setup->error, IMGPRE_ERR_ARGUMENT,
                    "%s: expected an image, a table of numbers, gauss:S, disk:R or motion:LEN,DEG",
                    path);
    return status;
}

static enum imgpre_status sketch_any(struct sketch *sketch, const char *text,
                                     const struct step_setup *setup)
{
    for (size_t i = 0; i < COUNT_OF(models); i++) {
        if (strncmp(text, models[i].prefix, strlen(models[i].prefix)) == 0)
            return sketch_model(sketch, &models[i], text, setup);
    }
    return sketch_file(sketch, text, setup);
}

static enum imgpre_status sum_weights(const struct sketch *sketch, const char *text, double *sum,
                                      struct imgpre_error *error)
{
    double magnitude = 0;

    *sum = 0;
    for (size_t i = 0; i < (size_t)sketch->width * sketch->height; i++) {
        *sum += sketch->values[i];
        magnitude += fabs(sketch->values[i]);
    }
    if (!isfinite(magnitude))
        return fail(error, IMGPRE_ERR_ARGUMENT, "%s: it holds NaN or infinite weights", text);
    if (fabs(*sum) <= 1e-6 * magnitude)
        return fail(error, IMGPRE_ERR_ARGUMENT, "%s: its weights sum to zero, so it is not a blur",
                    text);
    return IMGPRE_OK;
}

/* The bounds of the weights that are not zero, and of the centre, which becomes (0, 0). */
static struct rect bounds(const struct sketch *sketch)
{
    const double *value = sketch->values;
    int left = 0, top = 0, right = 0, bottom = 0;

    for (int row = 0; row < sketch->height; row++) {
        for (int column = 0; column < sketch->width; column++) {
            if (*value++ == 0)
                continue;
            left = min_int(left, column - sketch->width / 2);
            right = max_int(right, column - sketch->width / 2);
            top = min_int(top, row - sketch->height / 2);
            bottom = max_int(bottom, row - sketch->height / 2);
        }
    }
    return (struct rect){ left, top, right - left + 1, bottom - top + 1 };
}

/* Weights that sum to 1 can only be the product of their column sums and their row sums. */
static enum imgpre_status separate(struct psf *psf, const struct step_setup *setup)
{
    size_t width = psf->rect.width;
    size_t height = psf->rect.height;
    float *across = arena_zalloc(setup->arena, width, sizeof *across);
    float *down = arena_zalloc(setup->arena, height, sizeof *down);
    double difference = 0;

    if (!across || !down)
        return fail_memory(setup->error);
    for (size_t i = 0; i < psf_area(psf); i++) {
        across[i % width] += psf->weights[i];
        down[i / width] += psf->weights[i];
    }
    for (size_t i = 0; i < psf_area(psf); i++)
        difference += fabs(psf->weights[i] - (double)across[i % width] * down[i / width]);
    if (difference < 2e-6) {
        psf->across = across;
        psf->down = down;
    }
    return IMGPRE_OK;
}

enum imgpre_status psf_create(struct psf *psf, const char *text, const struct step_setup *setup)
{
    struct sketch sketch;
    double sum;

    TRY(sketch_any(&sketch, text, setup));
    TRY(sum_weights(&sketch, text, &sum, setup->error));
    *psf = (struct psf){ .rect = bounds(&sketch) };

    float *weights = arena_alloc(setup->arena, psf_area(psf), sizeof *weights);

    if (!weights)
        return fail_memory(setup->error);
    psf->weights = weights;
    for (int y = psf->rect.y; y < rect_bottom(psf->rect); y++) {
        const double *row = sketch.values + (size_t)(y + sketch.height / 2) * sketch.width;

        for (int x = psf->rect.x; x < rect_right(psf->rect); x++)
            *weights++ = (float)(row[x + sketch.width / 2] / sum);
    }
    return separate(psf, setup);
}

static const float *reversed(const float *values, size_t count, struct plan *plan)
{
    float *copy = values ? plan_alloc(plan, count, sizeof *copy) : NULL;

    for (size_t i = 0; copy && i < count; i++)
        copy[i] = values[count - 1 - i];
    return copy;
}

bool psf_turn(struct psf *turned, const struct psf *psf, struct plan *plan)
{
    *turned = (struct psf){
        .rect = psf_sources(psf, (struct rect){ 0, 0, 1, 1 }),
        .weights = reversed(psf->weights, psf_area(psf), plan),
        .across = reversed(psf->across, psf->rect.width, plan),
        .down = reversed(psf->down, psf->rect.height, plan),
    };
    return plan->status == IMGPRE_OK;
}
