/* A chain of image steps, which writes images. */
#include <string.h>

#include "base/path.h"
#include "cli/destination.h"
#include "jobs/write/one_file.h"
#include "jobs/write/paged_file.h"
#include "jobs/write/tar_job.h"

/* Under --tar, -o names the tar, and says nothing of the images in it. */
static enum imgpre_status choose_format(struct invocation *invocation, struct file_format *format,
                                        bool is_piped)
{
    struct options *options = &invocation->options;
    bool keeps_names = options->tar || destination_of(options) == TO_FOLDER;
    /* A mask's own format may be lossy, and a piped image has no extension to keep. */
    bool needs_png = invocation->chain->options.plan.mask || is_piped;

    format->keeps_bytes = keeps_names && !options->batch.frames && !options->batch.joins_pages &&
                          !is_piped && asks_for_no_change(invocation);
    if (needs_png && !format->keeps_bytes && keeps_names && !options->format &&
        !options->batch.in_place)
        options->format = "png";
    TRY(options->tar ? choose_member_format(invocation, &format->image)
                     : choose_image_format(invocation, &format->image));
    format->has_typed_quality = param_given(&invocation->groups[GROUP_ENCODING], "quality");
    format->extension = options->format ? format->image.extension : NULL;
    invocation->batch.extension = format->extension;
    invocation->batch.keeps_formats =
        keeps_names && !format->extension && !format->keeps_bytes && !options->batch.in_place;
    return IMGPRE_OK;
}

static enum imgpre_status settle_tar(struct invocation *invocation)
{
    struct options *options = &invocation->options;
    enum destination destination = destination_of(options);

    if (destination == TO_FILE && path_ends_with(options->batch.output, ".tar"))
        options->tar = true;
    if (!options->tar)
        return IMGPRE_OK;
    if (destination == TO_FOLDER)
        return fail(&invocation->error, IMGPRE_ERR_ARGUMENT,
                    "--tar writes one file or stream, not a folder; drop it, or give -o NAME.tar");
    if (options->batch.resume)
        return fail(&invocation->error, IMGPRE_ERR_ARGUMENT,
                    "one tar cannot be resumed; write to a folder, or end the chain in 'pack'");
    return check_tar_name(invocation);
}

/* From here on, joins_pages holds only for a folder. One TIFF simply takes every item. */
static enum imgpre_status settle_pages(struct invocation *invocation,
                                       const struct file_format *format)
{
    static const char *const not_joined[] = { "sample", "shuffle",     "with",
                                              "masks",  "annotations", NULL };
    struct options *options = &invocation->options;
    struct batch_options *batch = &options->batch;
    const char *option = batch->joins_pages ? "multipage" : "frames";
    bool has_folder = destination_of(options) == TO_FOLDER;

    if (batch->joins_pages &&
        (options->tar || invocation->chain->cut_count ||
         ((format->image.format || !has_folder) && !format_has_pages(format->image.format))))
        return fail(&invocation->error, IMGPRE_ERR_ARGUMENT,
                    "--multipage writes one image of each page, into -o FILE.tif or the TIFF files "
                    "of a folder");
    if (batch->joins_pages && !batch->frames)
        batch->frames = "all";
    if (batch->in_place && batch->frames && strcmp(batch->frames, "all") != 0)
        return fail(&invocation->error, IMGPRE_ERR_ARGUMENT,
                    "--in-place would lose the pages that --frames leaves out; give --frames all");
    batch->joins_pages = batch->frames && has_folder && (batch->joins_pages || batch->in_place);
    return batch->joins_pages ? invocation_refuse_beside(invocation, option, not_joined)
                              : IMGPRE_OK;
}

static enum imgpre_status check_room_for_cutouts(struct invocation *invocation)
{
    const struct options *options = &invocation->options;
    bool takes_many = options->tar || destination_of(options) == TO_FOLDER;

    if (invocation->chain->cut_count == 0 || (takes_many && !options->batch.in_place))
        return IMGPRE_OK;
    return fail(&invocation->error, IMGPRE_ERR_ARGUMENT,
                "%s makes many images of one; write them with -o FOLDER/, or --tar",
                chain_has_tiles(invocation->chain) ? "tile" : "--copies");
}

static enum imgpre_status check_room_for_annotations(struct invocation *invocation)
{
    const struct options *options = &invocation->options;
    bool takes_many = options->tar || destination_of(options) == TO_FOLDER;

    if (!options->batch.annotations.input || options->batch.annotations.output || takes_many)
        return IMGPRE_OK;
    return fail(&invocation->error, IMGPRE_ERR_ARGUMENT,
                "the moved annotations need a place; add --annotations-out");
}

static enum imgpre_status check_one_item(struct invocation *invocation)
{
    const struct batch *batch = &invocation->batch;
    size_t count = batch->selection.whole_count;

    if (batch_is_stream(batch))
        return fail(&invocation->error, IMGPRE_ERR_ARGUMENT,
                    "a stream of images cannot go into one image; add -o FOLDER/, or --tar");
    if (count > 1 && destination_of(&invocation->options) == TO_FILE)
        return fail(&invocation->error, IMGPRE_ERR_ARGUMENT,
                    "%zu images cannot go into the one file %s; end -o in / for a folder%s", count,
                    batch->options->output, batch->options->frames ? ", or in .tif for pages" : "");
    if (count > 1)
        return fail(&invocation->error, IMGPRE_ERR_ARGUMENT,
                    "%zu images cannot share one stream; add -o FOLDER/, or --tar", count);
    return IMGPRE_OK;
}

static enum imgpre_status write_one_image(struct invocation *invocation,
                                          const struct file_format *format)
{
    struct batch *batch = &invocation->batch;
    bool has_pages = batch->options->frames && format_has_pages(format->image.format) &&
                     batch->selection.whole_count != 1;

    if (!has_pages)
        TRY(check_one_item(invocation));
    else if (batch->options->part.count)
        return fail(&invocation->error, IMGPRE_ERR_ARGUMENT,
                    "the parts of a job cannot share one TIFF; end -o in / for a folder");
    if (batch->list.rules.count > 0 ||
        (batch->masks.has_any && !batch->options->companions.masks_out))
        return fail(
            &invocation->error, IMGPRE_ERR_ARGUMENT,
            "one file has no room for companions or a mask; add -o FOLDER/, --tar or --masks-out");
    invocation->report.omits_tally = !batch->list.has_collection;
    return write_one_file(&invocation->runner, format, has_pages, &invocation->error);
}

static bool is_one_piped_image(const struct item_list *list)
{
    const struct item *last = list->count > 0 ? item_list_at(list, list->count - 1) : NULL;

    return last && (list->count == 1 || (last->frame && !item_list_at(list, 0)->path)) &&
           !last->path && !last->member && !*path_extension(last->name);
}

static enum imgpre_status run(struct invocation *invocation)
{
    static const char *const not_in_place[] = {
        "with", "masks", "annotations", "annotations-out", "output", "format", "resume", NULL
    };
    struct file_format format = { 0 };

    TRY(invocation_refuse_beside(invocation, "in-place", not_in_place));
    TRY(settle_tar(invocation));
    TRY(check_destination(invocation));
    TRY(choose_format(invocation, &format, false));
    TRY(settle_pages(invocation, &format));
    if (print_dry_run(invocation))
        return IMGPRE_OK;

    TRY(check_room_for_cutouts(invocation));
    TRY(check_room_for_annotations(invocation));
    invocation->options.batch.has_room_for_one = !invocation->options.tar &&
                                                 !invocation->options.batch.frames &&
                                                 destination_of(&invocation->options) != TO_FOLDER;
    TRY(open_for_images(&invocation->runner, &format, &invocation->error));
    if (is_one_piped_image(&invocation->batch.list)) {
        if (invocation->options.batch.joins_pages && !invocation->options.format)
            invocation->options.format = "tiff";
        TRY(choose_format(invocation, &format, true));
    }
    if (invocation->options.tar)
        return write_tar(&invocation->runner, &format, &invocation->error);
    if (destination_of(&invocation->options) == TO_FOLDER)
        return write_folder(&invocation->runner, &format, &invocation->error);
    return write_one_image(invocation, &format);
}

const struct command command_steps = {
    .name = "image steps",
    .kind = COMMAND_STEPS,
    .operands = "[+ STEP]... [INPUT...] [-o OUTPUT]",
    .groups = TAKES(GROUP_INPUT) | TAKES(GROUP_COMPANIONS) | TAKES(GROUP_MASKS) |
              TAKES(GROUP_ANNOTATIONS) | TAKES(GROUP_OBJECTS) | TAKES(GROUP_PIXELS) |
              TAKES(GROUP_OUTPUT) | TAKES(GROUP_ENCODING) | TAKES(GROUP_BATCH) |
              TAKES(GROUP_PREVIEW) | TAKES(GROUP_IMAGES) | TAKES(GROUP_TENSORS),
    .run = run,
};
