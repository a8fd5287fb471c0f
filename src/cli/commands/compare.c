#include "jobs/compare/compare.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

#include "base/dtype.h"
#include "base/escape.h"
#include "cli/command.h"
#include "io/text/json_writer.h"

struct compare_args {
    double tolerance;
    bool json;
};

static const struct param params[] = {
    { .name = "tolerance",
      .type = PARAM_REAL,
      .value_name = "T",
      .max = 1e300,
      .default_text = "0",
      .offset = offsetof(struct compare_args, tolerance),
      .help = "the largest absolute error that still counts as equal" },
    { .name = "json",
      .type = PARAM_FLAG,
      .offset = offsetof(struct compare_args, json),
      .help = "print the result as JSON" },
    { 0 },
};

/* Infinite if there is no error. */
static double psnr(const struct comparison *comparison)
{
    if (comparison->mean_square_error == 0)
        return INFINITY;
    return 20 * log10(comparison->peak) - 10 * log10(comparison->mean_square_error);
}

static void add_worst_index(struct json_writer *json, const char *key,
                            const struct comparison *comparison)
{
    const struct tensor_shape *shape = &comparison->sides[0].input.file.shape;
    int64_t index[MAX_RANK];
    uint64_t rest = comparison->worst;

    for (int axis = shape->rank; axis-- > 0;) {
        index[axis] = (int64_t)(rest % (uint64_t)shape->sizes[axis]);
        rest /= (uint64_t)shape->sizes[axis];
    }
    json_add_integers(json, key, index, shape->rank);
}

static void add_json_side(struct json_writer *json, const char *key, const struct side *side)
{
    const struct tensor_shape *shape = &side->input.file.shape;

    json_begin_object(json, key, JSON_INLINE);
    json_add_name(json, "path", side->input.path);
    json_add_integers(json, "shape", shape->sizes, shape->rank);
    json_add_text(json, "dtype", dtype_name(shape->dtype));
    json_add_count(json, "nan", side->nans);
    json_add_count(json, "infinite", side->infinities);
    json_end(json);
}

static double if_measured(const struct comparison *comparison, double value)
{
    return comparison->is_measured ? value : NAN;
}

static void format_json(struct buffer *out, const struct comparison *comparison)
{
    struct json_writer json = { .out = out };

    json_begin_object(&json, NULL, JSON_TALL);
    json_add_flag(&json, "equal", comparison_passes(comparison));
    add_json_side(&json, "a", &comparison->sides[0]);
    add_json_side(&json, "b", &comparison->sides[1]);
    json_add_number(&json, "tolerance", comparison->tolerance);
    json_add_number(&json, "count", if_measured(comparison, (double)comparison->count));
    json_add_number(&json, "differing", if_measured(comparison, (double)comparison->differing));
    json_add_number(&json, "max_error", if_measured(comparison, comparison->largest_error));
    if (comparison->largest_error > 0)
        add_worst_index(&json, "max_error_at", comparison);
    else
        json_add_null(&json, "max_error_at");
    json_add_number(&json, "mean_error", if_measured(comparison, comparison->mean_error));
    json_add_number(&json, "psnr", if_measured(comparison, psnr(comparison)));
    json_add_number(&json, "peak", if_measured(comparison, comparison->peak));

    json_begin_array(&json, "causes", JSON_TALL);
    for (int i = 0; i < comparison->causes.count; i++) {
        json_begin_object(&json, NULL, JSON_INLINE);
        json_add_text(&json, "cause", comparison->causes.list[i].name);
        json_add_text(&json, "text", comparison->causes.list[i].text);
        json_end(&json);
    }
    json_end(&json);
    json_end(&json);
}

static void add_heading(struct buffer *out, const char *heading)
{
    buffer_printf(out, "%s%-14s%s ", terminal_style(stdout, STYLE_BOLD), heading,
                  terminal_style(stdout, STYLE_PLAIN));
}

static void add_side(struct buffer *out, const char *heading, const struct side *side,
                     bool shows_recipe)
{
    const struct tensor_shape *shape = &side->input.file.shape;

    add_heading(out, heading);
    escape_for_terminal(out, side->input.name);
    buffer_add_text(out, ": ");
    if (side->is_image)
        buffer_printf(out, "%" PRId64 "x%" PRId64 " image, %" PRId64 " x", shape->sizes[1],
                      shape->sizes[0], shape->sizes[2]);
    else
        tensor_shape_format(out, shape);
    buffer_printf(out, " %s", dtype_name(shape->dtype));
    if (side->nans)
        buffer_printf(out, ", %" PRIu64 " NaN", side->nans);
    if (side->infinities)
        buffer_printf(out, ", %" PRIu64 " infinite", side->infinities);
    buffer_add_char(out, '\n');
    if (shows_recipe && side->input.sidecar.recipe) {
        add_heading(out, "  made by");
        escape_for_terminal(out, side->input.sidecar.recipe);
        buffer_add_char(out, '\n');
    }
}

static void add_errors(struct buffer *out, const struct comparison *comparison)
{
    add_heading(out, "largest error");
    buffer_printf(out, "%.6g", comparison->largest_error);
    if (comparison->largest_error > 0) {
        buffer_add_text(out, " at ");
        add_worst_index(&(struct json_writer){ .out = out }, NULL, comparison); /* ends the line */
    } else {
        buffer_add_char(out, '\n');
    }
    add_heading(out, "mean error");
    buffer_printf(out, "%.6g\n", comparison->mean_error);
    add_heading(out, "PSNR");
    buffer_printf(out, "%.2f dB, for a peak of %.6g\n", psnr(comparison), comparison->peak);
}

static void format_table(struct buffer *out, const struct comparison *comparison)
{
    bool passes = comparison_passes(comparison);

    add_side(out, "A", &comparison->sides[0], !passes);
    add_side(out, "B", &comparison->sides[1], !passes);
    if (comparison->is_measured)
        add_errors(out, comparison);

    add_heading(out, "result");
    buffer_printf(out, "%s%s%s", terminal_style(stdout, passes ? STYLE_GREEN : STYLE_RED),
                  passes ? "equal" : "different", terminal_style(stdout, STYLE_PLAIN));
    if (comparison->differing)
        buffer_printf(out, " in %" PRIu64 " of %" PRIu64 " values", comparison->differing,
                      comparison->count);
    if (comparison->tolerance > 0)
        buffer_printf(out, ", with a tolerance of %g", comparison->tolerance);
    buffer_add_char(out, '\n');
    for (int i = 0; i < comparison->causes.count; i++) {
        add_heading(out, "likely cause");
        buffer_printf(out, "%s\n", comparison->causes.list[i].text);
    }
    if (!passes && comparison->causes.count == 0) {
        add_heading(out, "likely cause");
        buffer_add_text(out,
                        "none of the usual slips; perhaps another crop, zoom or compression\n");
    }
}

static enum imgpre_status compare(struct invocation *invocation, struct comparison *comparison,
                                  struct buffer *text)
{
    const struct compare_args *args = invocation->args;
    const struct options *options = &invocation->options;

    for (int i = 0; i < 2; i++)
        TRY(side_open(&comparison->sides[i], options->batch.inputs[i], options->key,
                      invocation->chain, options->batch.jobs, &invocation->report.observer,
                      &invocation->error));
    comparison->tolerance = args->tolerance;
    TRY(comparison_run(comparison, &invocation->error));
    invocation->found_problems = !comparison_passes(comparison);

    if (args->json)
        format_json(text, comparison);
    else if (!options->quiet || invocation->found_problems)
        format_table(text, comparison);
    TRY(buffer_status(text, &invocation->error));
    fputs(buffer_text(text), stdout);
    return IMGPRE_OK;
}

static enum imgpre_status run(struct invocation *invocation)
{
    const struct batch_options *options = &invocation->options.batch;
    struct comparison comparison = { 0 };
    struct buffer text = { 0 };

    if (options->input_count != 2)
        return fail(&invocation->error, IMGPRE_ERR_ARGUMENT,
                    "compare takes two tensors or images, not %zu", options->input_count);
    if (strcmp(options->inputs[0], "-") == 0 && strcmp(options->inputs[1], "-") == 0)
        return fail(&invocation->error, IMGPRE_ERR_ARGUMENT,
                    "only one of the two can be standard input");

    enum imgpre_status status = compare(invocation, &comparison, &text);

    comparison_free(&comparison);
    buffer_free(&text);
    return status;
}

static const char *const examples[] = {
    "imgpre compare photo.jpg blurred.png",
    "imgpre tensorize --preset imagenet --order bgr photos/ -o bgr.npy",
    "imgpre compare val.npy bgr.npy",
    "imgpre compare --tolerance 1e-5 --json val.npy bgr.npy",
    NULL,
};

const struct command command_compare = {
    .name = "compare",
    .kind = COMMAND_ALONE,
    .operands = "A B",
    .manual = {
        .summary = "measure how two tensors or images differ, and say why",
        .description =
            "Prints the largest and the mean absolute error, and the PSNR. Its peak is white for "
            "an image or for integers, 1 for floats from 0 to 1, and otherwise the range of A. "
            "The exit status is 3 if any value is off by more than --tolerance, or if the shapes "
            "or layouts differ. Axes of 1 and dtypes do not count. A NaN equals a NaN in the same "
            "place, and nothing else.\n\n"
            "The sample with the largest error is then searched for the usual slips:\n\n"
            "  order         RGB against BGR\n"
            "  layout        NCHW against NHWC, or a reshape for a transpose\n"
            "  shift         one pixel in any direction\n"
            "  scale         another divisor, mean or std\n"
            "  antialiasing  a resize without it, or with another filter\n"
            "  rounding      one level, or the last bits of a float\n"
            "  nan           NaN or infinity on one side only\n"
            "  shape         other sizes, channels or counts\n"
            "  content       other pictures altogether",
        .examples = examples,
    },
    .params = params,
    .args_size = sizeof(struct compare_args),
    .groups = TAKES(GROUP_PIXELS) | TAKES(GROUP_TENSORS),
    .run = run,
};
