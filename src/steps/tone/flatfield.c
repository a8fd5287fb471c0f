/* Evens out lighting and sensitivity, by calibration images or by the image itself. */
#include "base/samples.h"
#include "engine/stages/histogram.h"
#include "engine/stages/morphology.h"
#include "engine/stages/pixels.h"
#include "kernels/dsp.h"
#include "steps/step.h"

enum { SOURCE_GROUP = 1 };

enum role { FLAT, DARK, REFERENCE, ROLES };

struct flatfield {
    const char *paths[ROLES]; /* NULL where there is no such file */
    int auto_side;

    struct image images[ROLES];
    double uniform[3]; /* the reference when there is no file for it, from 0 to 1 */
};

static const char *const role_names[ROLES] = { "flat", "dark", "reference" };

static const struct param params[] = {
    { .name = "flat",
      .type = PARAM_PATH,
      .offset = offsetof(struct flatfield, paths[FLAT]),
      .value_name = "FILE",
      .group = SOURCE_GROUP,
      .help = "a picture of a known target, taken as the images were" },
    { .name = "reference",
      .type = PARAM_PATH,
      .offset = offsetof(struct flatfield, paths[REFERENCE]),
      .value_name = "FILE",
      .help = "what that target truly looks like, if it is not uniform" },
    { .name = "dark",
      .type = PARAM_PATH,
      .offset = offsetof(struct flatfield, paths[DARK]),
      .value_name = "FILE",
      .help = "a picture taken with no light" },
    { .name = "auto",
      .type = PARAM_INT,
      .offset = offsetof(struct flatfield, auto_side),
      .value_name = "N",
      .min = 3,
      .max = 4095,
      .odd = true,
      .group = SOURCE_GROUP,
      .help =
          "take the background from the image itself, ignoring dark marks under N pixels wide" },
    { 0 },
};

static double u8_channel_mean(const struct image *image, int channel)
{
    uint64_t counts[256] = { 0 };
    double sum = 0;

    histogram_add(counts, &image->view, SAMPLE_U8, channel);
    for (int level = 0; level < 256; level++)
        sum += (double)counts[level] * level;
    return sum / ((double)image->shape.width * image->shape.height) / UINT8_MAX;
}

/* The mean of a channel's finite samples, from 0 to 1. */
static double channel_mean(const struct image *image, int channel)
{
    struct shape shape = image->shape;
    size_t samples = (size_t)shape.width * shape.channels;
    double sum = 0;
    uint64_t count = 0;

    if (shape.type == SAMPLE_U8)
        return u8_channel_mean(image, channel);
    for (int y = 0; y < shape.height; y++) {
        const void *row = view_row(&image->view, y);

        for (size_t i = channel; i < samples; i += shape.channels) {
            double value = sample_load(row, i, shape.type);

            sum += isfinite(value) ? value : 0;
            count += isfinite(value) != 0;
        }
    }
    return count ? sum / (double)count / sample_max(shape.type) : 0;
}

static void find_means(double means[3], const struct image *image)
{
    for (int c = 0; c < 3; c++)
        means[c] = c < shape_colors(image->shape) ? channel_mean(image, c) : means[0];
}

static bool same_size(struct shape a, struct shape b)
{
    return a.width == b.width && a.height == b.height;
}

static enum imgpre_status setup_flatfield(void *args, const struct step_setup *setup)
{
    struct flatfield *flatfield = args;
    const struct shape *flat = &flatfield->images[FLAT].shape;

    for (int role = 0; role < ROLES; role++) {
        const char *path = flatfield->paths[role];
        const struct shape *shape = &flatfield->images[role].shape;

        if (!path)
            continue;
        if (!flatfield->paths[FLAT])
            return fail(setup->error, IMGPRE_ERR_ARGUMENT, "--%s needs --flat", role_names[role]);
        TRY(setup->load_image(setup, path, &flatfield->images[role]));
        if (!same_size(*shape, *flat))
            return fail(setup->error, IMGPRE_ERR_ARGUMENT,
                        "--%s %s is %dx%d, but --flat %s is %dx%d", role_names[role], path,
                        shape->width, shape->height, flatfield->paths[FLAT], flat->width,
                        flat->height);
    }
    if (!flatfield->paths[FLAT] && !flatfield->auto_side)
        return fail(setup->error, IMGPRE_ERR_ARGUMENT, "needs --flat FILE or --auto N");
    if (flatfield->paths[FLAT] && !flatfield->paths[REFERENCE])
        find_means(flatfield->uniform, &flatfield->images[FLAT]);
    return IMGPRE_OK;
}

/* The stage works in u8 if the image and every file are u8, and otherwise in f32 from 0 to 1. */
struct correction {
    struct morphology closing; /* for --auto */
    const struct flatfield *flatfield;
    const float *uniform; /* a row of the reference, if there is no file for it */
    size_t buffer_size;   /* of a row of f32 */
};

/* A file's row in the image's channels. Its alpha is never used. */
static const void *match_channels(const struct stage *stage, const struct image *file,
                                  struct rect row, void *buffer)
{
    const void *src = view_at(&file->view, row.x, row.y);
    struct channel_map map = { file->shape.channels, stage->in.channels };
    enum sample_type type = file->shape.type;

    if (map.in == map.out)
        return src;
    if (shape_colors(file->shape) <= shape_colors(stage->in)) {
        for (int c = 0; c < shape_colors(file->shape); c++)
            map.source[c] = c;
        stage->dsp->pixel.map_channels(buffer, src, (size_t)row.width, &map, type);
        return buffer;
    }
    for (size_t x = 0; x < (size_t)row.width; x++) {
        double gray = gray_of(src, x * map.in, type, &pillow_gray_weights);

        for (int c = 0; c < map.out; c++)
            sample_store(buffer, x * map.out + c, type, gray);
    }
    return buffer;
}

/* A file's row as the kernel takes it, or NULL. Each role has two buffers in the scratch. */
static const void *file_row(const struct stage *stage, enum role role, struct rect row,
                            uint8_t *scratch)
{
    const struct correction *correction = stage->state;
    const struct image *file = &correction->flatfield->images[role];

    if (!correction->flatfield->paths[role])
        return NULL;

    uint8_t *buffer = scratch + correction->buffer_size * 2 * role;
    void *floats = buffer + correction->buffer_size;
    const void *samples = match_channels(stage, file, row, buffer);
    size_t count = (size_t)row.width * stage->in.channels;
    bool is_u8 = stage->in.type == SAMPLE_U8;

    if (file->shape.type == SAMPLE_F32 || (is_u8 && role != REFERENCE))
        return samples;
    if (file->shape.type == SAMPLE_U8)
        stage->dsp->pixel.u8_to_float(floats, samples, count, is_u8 ? 1 : UINT8_MAX);
    else
        stage->dsp->pixel.u16_to_float(floats, samples, count, UINT16_MAX);
    return floats;
}

/* The flat of --auto, in the first buffer of the scratch. */
static const void *closing_row(const struct stage *stage, const struct view *src, int y,
                               uint8_t *scratch)
{
    const struct correction *correction = stage->state;

    morphology_row(stage, &correction->closing, scratch, src, y, scratch + correction->buffer_size);
    return scratch;
}

static void run(const struct stage *stage, const struct view *dst, const struct view *src,
                void *scratch)
{
    const struct correction *correction = stage->state;
    size_t pixels = (size_t)dst->rect.width;
    size_t count = pixels * stage->in.channels;

    for (int y = dst->rect.y; y < rect_bottom(dst->rect); y++) {
        struct rect row = rect_rows(dst->rect, y, y + 1);
        const void *in = view_at(src, row.x, y);
        const void *flat = correction->flatfield->auto_side ? closing_row(stage, src, y, scratch)
                                                            : file_row(stage, FLAT, row, scratch);
        const void *dark = file_row(stage, DARK, row, scratch);
        const float *reference =
            correction->uniform ? correction->uniform : file_row(stage, REFERENCE, row, scratch);

        if (stage->in.type == SAMPLE_U8)
            stage->dsp->tone.correct_u8(view_row(dst, y), in, flat, dark, reference, count);
        else
            stage->dsp->tone.correct_f32(view_row(dst, y), in, flat, dark, reference, count);
        samples_copy_alpha(view_row(dst, y), in, pixels, stage->in);
    }
}

static double uniform_level(const struct flatfield *flatfield, struct shape shape, int channel)
{
    const double *means = flatfield->uniform;
    const double *weights = pillow_gray_weights.real;

    if (flatfield->auto_side)
        return 1;
    if (shape_colors(shape) == 3)
        return means[channel % 3];
    return means[0] * weights[0] + means[1] * weights[1] + means[2] * weights[2];
}

static void prepare(struct stage *stage, struct plan *plan)
{
    struct correction *correction = stage->state;
    const struct flatfield *flatfield = correction->flatfield;
    size_t channels = (size_t)stage->in.channels;
    size_t count = size_mul(stage->region.width, channels);

    correction->buffer_size = size_round_up(size_mul(count, sizeof(float)), ARENA_ALIGNMENT);
    stage->scratch_size = size_mul(correction->buffer_size * 2, ROLES);
    if (flatfield->auto_side)
        stage->scratch_size =
            size_add(correction->buffer_size, morphology_scratch_size(stage, &correction->closing));
    if (flatfield->paths[REFERENCE])
        return;

    float *uniform = plan_alloc(plan, count, sizeof *uniform);

    for (size_t c = 0; uniform && c < channels; c++) {
        double level = fmax(uniform_level(flatfield, stage->in, (int)c), 0);

        for (size_t i = c; i < count; i += channels)
            uniform[i] = (float)(level * sample_max(stage->in.type));
    }
    correction->uniform = uniform;
}

static void plan_flatfield(struct plan *plan, const void *args)
{
    const struct flatfield *flatfield = args;
    struct shape shape = plan->shape;
    struct shape flat = flatfield->images[FLAT].shape;
    struct correction correction = { .flatfield = flatfield };
    struct stage stage = {
        .access = ACCESS_POINT,
        .state = &correction,
        .state_size = sizeof correction,
        .prepare = prepare,
        .run = run,
    };
    bool all_u8 = shape.type == SAMPLE_U8;

    if (flatfield->auto_side) {
        struct extent square = { flatfield->auto_side, flatfield->auto_side };

        correction.closing = morphology_plan(plan, &stage, MORPH_CLOSE, MORPH_SQUARE, square);
    } else if (!same_size(shape, flat)) {
        plan_fail(plan, IMGPRE_ERR_SHAPE, "the image is %dx%d, but --flat %s is %dx%d", shape.width,
                  shape.height, flatfield->paths[FLAT], flat.width, flat.height);
    }
    for (int role = 0; role < ROLES; role++)
        all_u8 &= !flatfield->paths[role] || flatfield->images[role].shape.type == SAMPLE_U8;
    if (!all_u8)
        plan_depth(plan, SAMPLE_F32);
    plan_add(plan, &stage);
    plan_depth(plan, shape.type);
    plan->traits.is_binary &= flatfield->auto_side != 0;
}

static const char *const examples[] = {
    "imgpre flatfield --flat flat.png --dark dark.png photo.jpg -o corrected.png",
    "imgpre gray + median + flatfield --auto 31 page.png -o even.png",
    NULL,
};

const struct step_type step_flatfield = {
    .name = "flatfield",
    .manual = {
        .summary = "even out shadows, vignetting and uneven lighting",
        .description =
            "For each colour channel:\n\n"
            "  out = (in - dark) * reference / (flat - dark)\n\n"
            "Without --dark, dark is 0. Without --reference, each channel's is the flat's mean, "
            "which keeps the brightness and the colour balance. Where the flat is not above the "
            "dark the result is 0. Alpha stays.\n\n"
            "The files must have the image's size, but may have any depth. A gray file serves "
            "every channel, and a colour file is turned gray for a gray image.\n\n"
            "--auto suits dark marks on a light ground, such as a page. The flat is then the "
            "closing of the image by an NxN square (its local maximum, and the local minimum of "
            "that), and the reference is white. Pixels beyond the edges take no part. N must be "
            "wider than the strokes. Put median first: a bright speck would pass for paper.",
        .matches = "OpenCV's divide, and for --auto its morphologyEx, exactly",
        .examples = examples,
    },
    .params = params,
    .args_size = sizeof(struct flatfield),
    .setup = setup_flatfield,
    .plan = plan_flatfield,
};
