/* Tone curves and pseudo-colour. */
#include <math.h>
#include <string.h>

#include "base/number.h"
#include "base/path.h"
#include "base/suggest.h"
#include "engine/stages/pixels.h"
#include "steps/step.h"
#include "steps/tone/colormaps.h"
#include "steps/tone/curve.h"

enum { CURVE_GROUP = 1 };

/* One of a curve's outputs, and where it was written. */
struct output {
    double value;
    size_t line;
};

struct lut {
    const char *table, *colormap;
    struct numbers cuts, levels, solarize;
    double gamma;
    int posterize;
    bool log, invert;

    struct curve curve;
    struct output lowest, highest; /* counting a 0 among them */
    bool has_fraction;             /* among the outputs */
};

static const struct param params[] = {
    { .name = "table",
      .type = PARAM_PATH,
      .offset = offsetof(struct lut, table),
      .value_name = "FILE",
      .group = CURVE_GROUP,
      .help = "text or CSV: 1 or 3 columns of entries, or 2 columns of in,out points" },
    { .name = "cuts",
      .type = PARAM_NUMBERS,
      .offset = offsetof(struct lut, cuts),
      .value_name = "V,...",
      .group = CURVE_GROUP,
      .percent = PERCENT_OF_WHITE,
      .help = "several thresholds, in rising order" },
    { .name = "levels",
      .type = PARAM_NUMBERS,
      .offset = offsetof(struct lut, levels),
      .value_name = "V,...",
      .percent = PERCENT_OF_WHITE,
      .help = "what each band of --cuts becomes; without it, even steps from black to white" },
    { .name = "gamma",
      .type = PARAM_REAL,
      .offset = offsetof(struct lut, gamma),
      .value_name = "G",
      .positive = true,
      .group = CURVE_GROUP,
      .help = "a power curve: below 1 brightens, above 1 darkens" },
    { .name = "log",
      .type = PARAM_FLAG,
      .offset = offsetof(struct lut, log),
      .group = CURVE_GROUP,
      .help = "a logarithmic curve, which opens up the shadows" },
    { .name = "invert",
      .type = PARAM_FLAG,
      .offset = offsetof(struct lut, invert),
      .group = CURVE_GROUP,
      .help = "the negative" },
    { .name = "posterize",
      .type = PARAM_INT,
      .offset = offsetof(struct lut, posterize),
      .value_name = "BITS",
      .min = 1,
      .max = 16,
      .group = CURVE_GROUP,
      .help = "keep only the highest BITS bits" },
    { .name = "solarize",
      .type = PARAM_NUMBERS,
      .offset = offsetof(struct lut, solarize),
      .value_name = "V",
      .max_count = 1,
      .group = CURVE_GROUP,
      .percent = PERCENT_OF_WHITE,
      .help = "invert the levels from V up" },
    { .name = "colormap",
      .type = PARAM_PATH,
      .offset = offsetof(struct lut, colormap),
      .value_name = "viridis|turbo|jet|hot|FILE",
      .group = CURVE_GROUP,
      .help = "pseudo-colour, by a named map or a file of R,G,B lines" },
    { 0 },
};

static void note_output(struct lut *lut, double value, size_t line)
{
    lut->has_fraction |= value != floor(value);
    if (value < lut->lowest.value)
        lut->lowest = (struct output){ value, line };
    if (value > lut->highest.value)
        lut->highest = (struct output){ value, line };
}

static enum imgpre_status setup_steps(struct lut *lut, const struct step_setup *setup)
{
    const double *cuts = lut->cuts.values;
    int bands = lut->cuts.count + 1;

    for (int i = 1; i < lut->cuts.count; i++) {
        if (cuts[i] <= cuts[i - 1])
            return fail(setup->error, IMGPRE_ERR_ARGUMENT, "--cuts must rise, but %s follows %s",
                        number_format(cuts[i]).text, number_format(cuts[i - 1]).text);
    }
    if (lut->levels.count && lut->levels.count != bands)
        return fail(setup->error, IMGPRE_ERR_ARGUMENT,
                    "--levels needs %d values, one more than --cuts, not %d", bands,
                    lut->levels.count);
    lut->curve = (struct curve){
        .kind = CURVE_STEPS,
        .count = (size_t)lut->cuts.count,
        .inputs = cuts,
        .outputs = lut->levels.values,
        .stride = 1,
    };
    for (int i = 0; i < lut->levels.count; i++) {
        double level = numbers_level(lut->levels, i, 1);

        if (lut->levels.are_percent && (level < 0 || level > 1))
            return fail(setup->error, IMGPRE_ERR_ARGUMENT, "--levels must be from 0%% to 100%%");
        note_output(lut, level, 0);
    }
    lut->curve.white = lut->levels.are_percent ? 100 : 0;
    if (lut->levels.count)
        return IMGPRE_OK;

    double *even = arena_alloc(setup->arena, (size_t)bands, sizeof *even);

    if (!even)
        return fail_memory(setup->error);
    for (int i = 0; i < bands; i++)
        even[i] = i;
    lut->curve.outputs = even;
    lut->curve.white = bands - 1;
    return IMGPRE_OK;
}

static enum imgpre_status use_table(struct lut *lut, const struct number_table *table,
                                    const char *path, struct imgpre_error *error)
{
    size_t first_output = table->columns == 2 ? 1 : 0;

    if (table->columns > 3)
        return fail(
            error, IMGPRE_ERR_ARGUMENT,
            "%s: line %zu: has %zu columns; a table has 1 or 3 of entries, or 2 of in,out points",
            path, table->lines[0], table->columns);
    if (table->rows < 2)
        return fail(error, IMGPRE_ERR_ARGUMENT, "%s: has one row, and a table needs at least two",
                    path);
    for (size_t i = 0; i < table->rows; i++) {
        const double *row = table->values + i * table->columns;

        if (first_output && i > 0 && row[0] <= row[-2])
            return fail(error, IMGPRE_ERR_ARGUMENT,
                        "%s: line %zu: inputs must rise, but %s follows %s", path, table->lines[i],
                        number_format(row[0]).text, number_format(row[-2]).text);
        for (size_t column = first_output; column < table->columns; column++)
            note_output(lut, row[column], table->lines[i]);
    }
    lut->curve = (struct curve){
        .kind = first_output ? CURVE_POINTS : CURVE_ENTRIES,
        .count = table->rows,
        .inputs = table->values,
        .outputs = table->values + first_output,
        .stride = table->columns,
        .per_channel = table->columns == 3,
    };
    return IMGPRE_OK;
}

static enum imgpre_status setup_table(struct lut *lut, const struct step_setup *setup)
{
    struct number_table table;
    enum imgpre_status status = setup->load_table(setup, lut->table, &table);

    if (status == IMGPRE_ERR_DATA && path_ends_with(lut->table, ".cube"))
        error_prefix(setup->error, "--table takes curves, not a .cube file (use FFmpeg's lut3d)");
    TRY(status);
    return use_table(lut, &table, lut->table, setup->error);
}

static enum imgpre_status use_colormap(struct lut *lut, const struct colormap *colormap,
                                       const struct step_setup *setup)
{
    double *colors = arena_alloc(setup->arena, COLORMAP_COLORS, 3 * sizeof *colors);

    if (!colors)
        return fail_memory(setup->error);
    for (int i = 0; i < COLORMAP_COLORS; i++) {
        for (int c = 0; c < 3; c++)
            colors[3 * i + c] = colormap->colors[i] >> (16 - 8 * c) & 0xff;
    }
    lut->curve = (struct curve){
        .kind = CURVE_ENTRIES,
        .count = COLORMAP_COLORS,
        .outputs = colors,
        .stride = 3,
        .per_channel = true,
        .white = UINT8_MAX,
    };
    return IMGPRE_OK;
}

static enum imgpre_status check_outputs(const struct lut *lut, enum sample_type type,
                                        struct imgpre_error *error)
{
    const char *path = lut->table ? lut->table : lut->colormap;
    struct output worst = lut->lowest.value < 0 ? lut->lowest : lut->highest;

    if (worst.value >= 0 && worst.value <= sample_max(type))
        return IMGPRE_OK;
    error_set(error, "%s is outside 0..%.0f, the range of %s samples",
              number_format(worst.value).text, sample_max(type), sample_name(type));
    if (path)
        error_prefix(error, "%s: line %zu", path, worst.line);
    else
        error_prefix(error, "--levels");
    return IMGPRE_ERR_ARGUMENT;
}

static enum imgpre_status setup_colormap(struct lut *lut, const struct step_setup *setup)
{
    const char *path = lut->colormap;
    struct suggestion nearest = { .typed = path };
    struct number_table table;

    for (const struct colormap *colormap = colormaps; colormap->name; colormap++) {
        if (strcmp(colormap->name, path) == 0)
            return use_colormap(lut, colormap, setup);
        suggestion_offer(&nearest, colormap->name);
    }

    enum imgpre_status status = setup->load_table(setup, path, &table);

    if (status != IMGPRE_OK && nearest.best)
        return fail(setup->error, IMGPRE_ERR_ARGUMENT,
                    "--colormap: there is no map '%s'; did you mean '%s'?", path, nearest.best);
    if (status == IMGPRE_ERR_IO)
        error_prefix(setup->error, "--colormap takes viridis, turbo, jet, hot or a file");
    TRY(status);
    if (table.columns != 3)
        return fail(setup->error, IMGPRE_ERR_ARGUMENT,
                    "%s: line %zu: a colour map needs 3 columns (R,G,B), not %zu", path,
                    table.lines[0], table.columns);
    TRY(use_table(lut, &table, path, setup->error));

    enum sample_type type = lut->highest.value <= UINT8_MAX ? SAMPLE_U8 : SAMPLE_U16;

    lut->curve.white = lut->highest.value <= 1 ? 1 : sample_max(type);
    return check_outputs(lut, type, setup->error);
}

static enum imgpre_status setup_lut(void *args, const struct step_setup *setup)
{
    struct lut *lut = args;

    if (lut->cuts.count)
        return setup_steps(lut, setup);
    if (lut->levels.count)
        return fail(setup->error, IMGPRE_ERR_ARGUMENT, "--levels needs --cuts");
    if (lut->table)
        return setup_table(lut, setup);
    if (lut->colormap)
        return setup_colormap(lut, setup);
    if (lut->gamma > 0)
        lut->curve = (struct curve){ .kind = CURVE_GAMMA, .gamma = lut->gamma };
    else if (lut->posterize)
        lut->curve = (struct curve){ .kind = CURVE_POSTERIZE, .bits = lut->posterize };
    else if (lut->solarize.count)
        lut->curve = (struct curve){
            .kind = CURVE_SOLARIZE, .count = 1, .inputs = lut->solarize.values, .stride = 1
        };
    else if (lut->log || lut->invert)
        lut->curve.kind = lut->log ? CURVE_LOG : CURVE_INVERT;
    else
        return fail(setup->error, IMGPRE_ERR_ARGUMENT,
                    "needs one of --table, --cuts, --gamma, --log, --invert, --posterize, "
                    "--solarize and --colormap");
    return IMGPRE_OK;
}

/* A .cube file of one dimension is three curves; of three, it has N * N * N rows. */
static bool is_color_cube(const struct lut *lut)
{
    const char *path = lut->table ? lut->table : lut->colormap;
    const struct curve *curve = &lut->curve;
    size_t side = (size_t)lrint(cbrt((double)curve->count));

    if (!path || !curve->per_channel || side * side * side != curve->count)
        return false;
    return path_ends_with(path, ".cube") &&
           curve->outputs[3 * side] < curve->outputs[3 * (side - 1)]; /* red starts again */
}

/* The inputs that were typed as an option, if any. */
static struct numbers typed_inputs(const struct lut *lut)
{
    return lut->solarize.count ? lut->solarize : lut->cuts;
}

/* Whether the curve was written for floats, whose white is 1. */
static bool is_for_floats(const struct lut *lut)
{
    const struct curve *curve = &lut->curve;
    struct numbers typed = typed_inputs(lut);
    bool has_inputs = curve->kind == CURVE_POINTS || (typed.count && !typed.are_percent);
    double last_input = has_inputs ? curve->inputs[(curve->count - 1) * curve->stride] : 0;

    if (last_input > 0 &&
        (last_input < 1 || (last_input == 1 && lut->highest.value == 1 && lut->table)))
        return true;
    return curve->white == 0 && lut->highest.value <= 1 &&
           (lut->has_fraction || (curve->kind == CURVE_ENTRIES && lut->highest.value == 1));
}

static void warn_of_range(struct plan *plan, const struct lut *lut)
{
    if (is_color_cube(lut))
        plan_warn(plan, "lut: this .cube file is a 3D table, which lut cannot apply: its rows "
                        "are taken for three curves; use FFmpeg's lut3d, or export a 1D table");
    else if (plan->shape.type != SAMPLE_F32 && is_for_floats(lut))
        plan_warn(plan, "lut: the curve runs from 0 to 1, but the samples are integers from 0 to "
                        "255 or 65535; scale it, or put 'convert --depth f32 +' before lut");
}

/* Inputs that are shares of white differ with the image's depth. */
static const struct curve *curve_for(struct plan *plan, const struct lut *lut)
{
    struct numbers typed = typed_inputs(lut);

    if (!typed.are_percent)
        return &lut->curve;

    struct curve *curve = plan_alloc(plan, 1, sizeof *curve);
    double *inputs = plan_alloc(plan, lut->curve.count, sizeof *inputs);

    if (!curve || !inputs)
        return &lut->curve;
    for (int i = 0; i < typed.count; i++)
        inputs[i] = numbers_level(typed, i, sample_max(plan->shape.type));
    *curve = lut->curve;
    curve->inputs = inputs;
    return curve;
}

static void plan_lut(struct plan *plan, const void *args)
{
    const struct lut *lut = args;
    struct imgpre_error error;

    if (lut->colormap)
        plan_gray(plan, &pillow_gray_weights);
    else if (plan->shape.type != SAMPLE_F32 &&
             check_outputs(lut, plan->shape.type, &error) != IMGPRE_OK)
        plan_fail(plan, IMGPRE_ERR_SHAPE, "%s", error.message);
    warn_of_range(plan, lut);
    plan_curve(plan, curve_for(plan, lut));
    if (!lut->invert && !lut->solarize.count)
        plan->traits.is_signed = lut->lowest.value < 0;
    if (lut->cuts.count == 1)
        plan->traits.is_binary = true;
}

static const char *const examples[] = {
    "imgpre lut --gamma 0.6 photo.jpg -o brighter.png",
    "imgpre lut --table curve.csv photos/ -o graded/",
    "imgpre gray + lut --cuts 64,128 --levels 0,100,255 photo.jpg -o bands.png",
    "imgpre lut --colormap viridis photo.jpg -o coloured.png",
    NULL,
};

const struct step_type step_lut = {
    .name = "lut",
    .manual = {
        .summary = "invert, or apply gamma, a tone curve or a colour map",
        .description =
            "One curve is applied to every colour channel, and alpha stays; join several with +. "
            "With max as white (255, 65535 or 1):\n\n"
            "  --gamma G   max * (v / max)^G\n"
            "  --log       max * ln(1 + 255 * v / max) / ln 256\n"
            "  --invert    max - v\n"
            "  --solarize  max - v, where v is at least V\n"
            "  --cuts      the first level up to and including the first cut, and so on\n\n"
            "A --table has at least two rows, joined by straight lines. One column, or three for "
            "red, green and blue, holds entries spread evenly from black to white; three turn gray "
            "into colour. Two columns hold in,out points with rising inputs, and the curve is flat "
            "beyond them. Values are in the image's own range: one that an integer image cannot "
            "hold is an error, and a curve from 0 to 1 on such an image draws a warning, as does a "
            "3D .cube file. --cuts, --levels and --solarize also take shares of white, as in 50%. "
            "Integer results are rounded half to even.\n\n"
            "--colormap runs gray first. Its file has three columns, spread like a table's, and "
            "suits any depth: its white is 1, 255 or 65535, the least that holds all its values.",
        .matches = "OpenCV's LUT and applyColorMap, and Pillow's posterize and solarize, exactly",
        .examples = examples,
    },
    .params = params,
    .args_size = sizeof(struct lut),
    .setup = setup_lut,
    .plan = plan_lut,
};
