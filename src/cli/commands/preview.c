/* --preview, which takes the place of whatever the chain would have written. */
#include "jobs/preview/preview.h"

#include "base/path.h"
#include "cli/destination.h"

enum imgpre_status run_preview(struct invocation *invocation)
{
    const char *path = invocation->options.preview;
    const char *extension = output_is_stream(path) ? ".png" : path_extension(path);
    struct batch_options *options = &invocation->options.batch;
    struct encoding encoding = { .options = invocation->options.encoding };

    if (*extension)
        encoding.format = image_format_by_extension(extension + 1, &encoding.extension);
    if (!encoding.format)
        return fail(
            &invocation->error, IMGPRE_ERR_ARGUMENT,
            "--preview takes the name of an image to write, such as sheet.png, not '%.400s'", path);
    TRY(refuse_terminal(path, &invocation->error));
    if (print_dry_run(invocation))
        return IMGPRE_OK;

    if (options->sample == 0 || options->sample > PREVIEW_MOST_ITEMS)
        options->sample = PREVIEW_USUAL_ITEMS;
    options->part = (struct part){ 0 };
    options->manifest = NULL;
    options->annotations.output = NULL;
    TRY(batch_open(&invocation->batch, &invocation->error));
    if (!options->dry_run)
        return write_preview(&invocation->runner, path, &encoding, &invocation->error);
    return batch_tell_plan(&invocation->batch, path, &invocation->error);
}
