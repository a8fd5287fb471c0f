/* Changes of colour space. Between two others, the way leads through RGB. */
#include "base/samples.h"
#include "engine/stages/pixels.h"
#include "engine/stages/point.h"
#include "steps/color/lab_tables.h"
#include "steps/color/rgb_bytes.h"
#include "steps/color/spaces.h"
#include "steps/step.h"

enum space { SPACE_RGB, SPACE_BGR, SPACE_HSV, SPACE_YCBCR, SPACE_LAB };

struct color {
    int from, to;
    const struct from_lab_tables *from_lab;
    const struct to_lab_tables *to_lab;
};

static const char *const spaces[] = { "rgb", "bgr", "hsv", "ycbcr", "lab", NULL };

static const struct param params[] = {
    { .name = "to",
      .type = PARAM_CHOICE,
      .offset = offsetof(struct color, to),
      .choices = spaces,
      .default_text = "rgb",
      .help = "the space of the result" },
    { .name = "from",
      .type = PARAM_CHOICE,
      .offset = offsetof(struct color, from),
      .choices = spaces,
      .default_text = "rgb",
      .help = "the space that the image's three channels hold" },
    { 0 },
};

/* From RGB into a space, or back. */
struct conversion {
    const struct color *color;
    enum space space;
    bool to_rgb;
};

static void convert_bytes(const struct point_row *row, uint8_t *dst, const uint8_t *src,
                          size_t pixels)
{
    const struct conversion *conversion = row->state;
    const struct tone_kernels *tone = &row->dsp->tone;

    if (conversion->space == SPACE_HSV)
        (conversion->to_rgb ? tone->hsv_to_rgb : tone->rgb_to_hsv)(dst, src, pixels);
    else if (conversion->space == SPACE_YCBCR)
        (conversion->to_rgb ? tone->ycbcr_to_rgb : tone->rgb_to_ycbcr)(dst, src, pixels);
    else if (conversion->to_rgb)
        lab_to_rgb_u8(dst, src, pixels, conversion->color->from_lab, row->dsp);
    else
        rgb_to_lab_u8(dst, src, pixels, conversion->color->to_lab);
}

static void u8_row(const struct point_row *row)
{
    map_rgb_bytes(row, convert_bytes);
}

static void general_row(const struct point_row *row)
{
    static color_formula *const formulas[][2] = {
        [SPACE_HSV] = { hsv_from_rgb, rgb_from_hsv },
        [SPACE_YCBCR] = { ycbcr_from_rgb, rgb_from_ycbcr },
        [SPACE_LAB] = { lab_from_rgb, rgb_from_lab },
    };
    const struct conversion *conversion = row->state;
    color_formula *formula = formulas[conversion->space][conversion->to_rgb];
    enum sample_type type = row->in.type;
    double max = sample_max(type);
    /* Half of 65535 is no level, and gray must have a Cb and a Cr that are exactly neutral. */
    double centring = conversion->space == SPACE_YCBCR && type == SAMPLE_U16 ? 0.5 : 0;
    double in_offset = conversion->to_rgb ? centring : 0;
    double out_offset = centring - in_offset;

    for (size_t first = 0; first < point_row_samples(row); first += row->in.channels) {
        double pixel[3];

        for (int c = 0; c < 3; c++)
            pixel[c] = (sample_load(row->src, first + c, type) - (c ? in_offset : 0)) / max;
        formula(pixel);
        for (int c = 0; c < 3; c++)
            sample_store(row->dst, first + c, type, pixel[c] * max + (c ? out_offset : 0));
    }
    samples_copy_alpha(row->dst, row->src, row->pixels, row->in);
}

static void plan_conversion(struct plan *plan, struct conversion conversion)
{
    int channels = plan->shape.channels;

    if (conversion.space == SPACE_BGR)
        plan_channel_map(plan, &(struct channel_map){ channels, channels, { 2, 1, 0, 3 } });
    else if (conversion.space != SPACE_RGB)
        plan_points(plan, &(struct point_stage){
                              .map = plan->shape.type == SAMPLE_U8 ? u8_row : general_row,
                              .state = &conversion,
                              .state_size = sizeof conversion,
                          });
}

static enum imgpre_status setup_color(void *args, const struct step_setup *setup)
{
    struct color *color = args;

    if (!param_given(setup->options, "to") && !param_given(setup->options, "from"))
        return fail(setup->error, IMGPRE_ERR_ARGUMENT, "needs --to or --from");
    if (color->from == SPACE_LAB) {
        color->from_lab = from_lab_tables_create(setup->arena);
        if (!color->from_lab)
            return fail_memory(setup->error);
    }
    if (color->to == SPACE_LAB) {
        color->to_lab = to_lab_tables_create(setup->arena);
        if (!color->to_lab)
            return fail_memory(setup->error);
    }
    return IMGPRE_OK;
}

static void plan_color(struct plan *plan, const void *args)
{
    const struct color *color = args;

    if (shape_colors(plan->shape) == 1 && color->from > SPACE_BGR) {
        plan_fail(plan, IMGPRE_ERR_SHAPE, "--from %s needs three channels, but the image is gray",
                  spaces[color->from]);
        return;
    }
    plan_channels(plan, plan->shape.has_alpha ? 4 : 3);
    if (color->from == color->to)
        return;
    plan_conversion(plan, (struct conversion){ color, color->from, .to_rgb = true });
    plan_conversion(plan, (struct conversion){ color, color->to, .to_rgb = false });
    plan->traits.color_changed = true;
}

static const char *const examples[] = {
    "imgpre color --to lab photo.jpg -o lab.png",
    "imgpre color --to hsv + gray --method g photo.jpg -o saturation.png",
    "imgpre color --to ycbcr + median + color --from ycbcr photo.jpg -o smooth.png",
    NULL,
};

const struct step_type step_color = {
    .name = "color",
    .manual = {
        .summary = "convert between RGB, BGR, HSV, YCbCr and Lab",
        .description =
            "The channels stand in the order of the name, so ycbcr is Y, Cb, Cr, where OpenCV has "
            "Y, Cr, Cb. YCbCr is BT.601 at full range, as in JPEG; Lab is CIE L*a*b* of sRGB under "
            "D65. Gray input is taken as RGB, and alpha stays. Files do not record the space, so "
            "say --from on the way back. With max as white (255, 65535 or 1):\n\n"
            "  H        u8: degrees / 2, from 0 to 179; else max * degrees / 360\n"
            "  S, V, Y  from 0 to max\n"
            "  Cb, Cr   from 0 to max, and 128, 32768 or 0.5 for gray\n"
            "  L        max * L / 100\n"
            "  a, b     max * (a + 128) / 255\n\n"
            "8 bits lose precision on the way there and back, so use convert --depth 16 first "
            "where that matters. f32 results are not clamped.",
        .matches = "OpenCV's 8-bit cvtColor: exactly for YCbCr and into HSV, within 1 from HSV, "
                   "and within 2 for Lab",
        .examples = examples,
    },
    .params = params,
    .args_size = sizeof(struct color),
    .setup = setup_color,
    .plan = plan_color,
};
