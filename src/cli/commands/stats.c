#include "cli/commands/stats_text.h"
#include "cli/destination.h"

struct stats_args {
    int channels_choice;
    struct numbers percents;
    bool json;
};

static const char *const channel_names[] = { "auto", "1", "3", "4", "all", NULL };
static const int channel_counts[] = { CHANNELS_AUTO, 1, 3, 4, CHANNELS_ALL };

static enum imgpre_status run(struct invocation *invocation)
{
    const struct stats_args *args = invocation->args;
    struct imgpre_chain *chain = invocation->chain;
    struct batch *batch = &invocation->batch;
    struct buffer text = { 0 };
    struct statistics statistics = {
        .wanted_channels = channel_counts[args->channels_choice],
        .percents = args->percents,
        .wants_histogram = !args->json && terminal_is_live(stdout),
    };

    if (invocation->options.batch.resume)
        return fail(&invocation->error, IMGPRE_ERR_ARGUMENT,
                    "--resume does not apply to stats, which writes no files");
    TRY(batch_open(batch, &invocation->error));

    /* Annotations, which shards may hold too, refer to the upright image. */
    bool may_have_objects =
        batch->options->annotations.input || batch->list.archives.size || batch_is_stream(batch);

    statistics.turns_sizes = !chain->steps && !chain->options.no_orient && !may_have_objects;
    chain->options.no_orient |= statistics.turns_sizes;

    enum imgpre_status status =
        statistics_gather(&statistics, &invocation->runner, &invocation->error);

    if (status == IMGPRE_OK) {
        (args->json ? stats_add_json : stats_add_tables)(&text, &statistics, batch);
        status = print_result(invocation, &text);
    }
    statistics_free(&statistics);
    return status;
}

static const struct param params[] = {
    { .name = "channels",
      .type = PARAM_CHOICE,
      .choices = channel_names,
      .default_text = "auto",
      .offset = offsetof(struct stats_args, channels_choice),
      .help = "as for tensorize; auto is 3, 1 if every image is gray, or all of bands" },
    { .name = "percentile",
      .type = PARAM_NUMBERS,
      .value_name = "P,...",
      .max = 100,
      .max_count = MAX_PERCENTILES,
      .default_text = "1,2,50,98,99",
      .offset = offsetof(struct stats_args, percents),
      .help = "the percentiles to give; of two, also a --range to paste into stretch" },
    { .name = "json",
      .type = PARAM_FLAG,
      .offset = offsetof(struct stats_args, json),
      .help = "print one JSON object" },
    { 0 },
};

static const char *const examples[] = {
    "imgpre stats --labels dirs photos/",
    "imgpre resize --short 256 + crop --center 224 + stats --json photos/",
    "imgpre stats --percentile 2,98 photos/",
    "imgpre stats --mask masks/",
    NULL,
};

const struct command command_stats = {
    .name = "stats",
    .kind = COMMAND_ENDING,
    .operands = "[INPUT...]",
    .manual = {
        .summary = "measure the mean and std to normalise with, ranges and classes",
        .description =
            "Measures the images as the steps before it leave them, and as tensorize would see "
            "them: gray counts for each colour, alpha goes by --alpha, and white is 1 at every "
            "depth. The last line is the --mean and --std to paste into tensorize; a channel that "
            "never varies gets a --std of 1.\n\n"
            "The mean and std pool all pixels, so a large image weighs more; resize first to "
            "weigh them alike. 'Per image' is the mean of each image's own std, which is smaller, "
            "and is how ImageNet's well-known figures were made. Variances divide by n. Integer "
            "samples are summed exactly, and an image with NaN or infinity is left out. A "
            "terminal also gets a histogram.\n\n"
            "The least, the greatest and the percentiles of each channel pool all pixels too. The "
            "table has them in the images' own levels, if all have one depth. Percentiles are "
            "exact for integers, and for floats that are whole and within 65535 of zero; for "
            "others they are within 1 part in 8000.\n\n"
            "Samples with a TIFF's no-data value are left out, with a warning, and then NaN is "
            "too. Images of bands must all have the same number.\n\n"
            "With --labels it counts the images of each class, or gives the range, mean and std "
            "of floats. Under --mask it counts, for each "
            "label, its pixels and the masks that have it.\n\n"
            "With annotations it counts the objects that the chain leaves, by class and by COCO's "
            "sizes: small below 32 x 32 pixels of area, and medium below 96 x 96.\n\n"
            "--json prints an object with these keys:\n\n"
            "  count, failed   the images measured, and those left out\n"
            "  pixels          in all of them\n"
            "  width, height   each with min, max and mean\n"
            "  channels        how many numbers each of the next six has\n"
            "  mean, std, mean_image_std, min, max\n"
            "  missing         the samples left out for their no-data value\n"
            "  percentiles     for each, such as \"98\", a number for each channel\n"
            "  white           the level that 1 stands for; null if depths differ\n"
            "  classes         with --labels: label, name, count and pixels of each\n"
            "  label_values    instead, for floats: min, max, mean and std of each\n"
            "  mask_labels     under --mask, instead of the channels: label, count\n"
            "                  and pixels of each\n"
            "  objects         with annotations: count, images, small, medium and\n"
            "                  large, and in classes the same for each label and name",
        .matches = "NumPy's mean and std in float64, to 12 digits.",
        .examples = examples,
    },
    .params = params,
    .args_size = sizeof(struct stats_args),
    .groups = TAKES(GROUP_INPUT) | TAKES(GROUP_LABELS) | TAKES(GROUP_ANNOTATIONS) |
              TAKES(GROUP_PIXELS) | TAKES(GROUP_BATCH) | TAKES(GROUP_PREVIEW),
    .run = run,
};
