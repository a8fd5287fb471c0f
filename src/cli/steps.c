/* A chain of image steps, which writes images. */
#include "batch/file_job.h"
#include "cli/destination.h"

static enum imgpre_status choose_format(struct invocation *invocation, struct file_format *format)
{
    struct options *options = &invocation->options;
    bool is_mask = invocation->chain->options.plan.mask;

    /* A mask's own format may be lossy, and standard input has no name to keep. */
    if (!options->format && !options->batch.in_place && destination_of(options) == TO_FOLDER &&
        (is_mask || (options->batch.input_count == 0 && !options->batch.files_from)))
        options->format = "png";
    TRY(choose_image_format(invocation, &format->image));
    format->extension = options->format ? format->image.extension : NULL;
    return IMGPRE_OK;
}

static enum imgpre_status write_one_image(struct invocation *invocation,
                                          const struct file_format *format)
{
    struct batch *batch = &invocation->batch;
    size_t count = batch->selection.whole_count;

    if (count > 1 && destination_of(&invocation->options) == TO_FILE)
        return fail(&invocation->error, IMGPRE_ERR_ARGUMENT,
                    "%zu images cannot go into the one file %s; end -o in / for a folder", count,
                    batch->options->output);
    if (count > 1)
        return fail(&invocation->error, IMGPRE_ERR_ARGUMENT,
                    "%zu images cannot share one stream; add -o FOLDER/, or --tar", count);
    invocation->report.omits_tally = !batch->list.has_collection;
    return write_one_file(batch, format, &invocation->error);
}

static enum imgpre_status run(struct invocation *invocation)
{
    static const char *const not_in_place[] = { "output", "format", "resume", NULL };
    struct file_format format = { 0 };

    TRY(invocation_refuse_beside(invocation, "in-place", not_in_place));
    TRY(check_destination(invocation));
    TRY(choose_format(invocation, &format));
    if (print_dry_run(invocation))
        return IMGPRE_OK;

    TRY(batch_open(&invocation->batch, &invocation->error));
    if (destination_of(&invocation->options) == TO_FOLDER)
        return write_folder(&invocation->batch, &format, &invocation->error);
    return write_one_image(invocation, &format);
}

const struct command command_steps = {
    .name = "image steps",
    .kind = COMMAND_STEPS,
    .operands = "[+ STEP]... [INPUT...] [-o OUTPUT]",
    .manual.description =
        "Turns folders of images into cleaned images and tensor files, with the same pixels as "
        "Pillow, OpenCV and PyTorch. A lone + joins steps into a chain: one decode, and no files "
        "in "
        "between. Inputs are files, folders, archives, a list, or standard input.",
    .groups = TAKES(GROUP_INPUT) | TAKES(GROUP_PIXELS) | TAKES(GROUP_OUTPUT) |
              TAKES(GROUP_ENCODING) | TAKES(GROUP_BATCH) | TAKES(GROUP_IMAGES) |
              TAKES(GROUP_TENSORS),
    .run = run,
};
