#include "dataset/merge.h"

#include <inttypes.h>

#include "cli/destination.h"

static enum imgpre_status join(struct invocation *invocation, struct merge *merge)
{
    const struct batch_options *options = &invocation->options.batch;
    const struct observer *observer = &invocation->report.observer;
    const struct sidecar *whole = &merge->whole;
    enum tensor_format format;

    TRY(merge_open(merge, options->inputs, options->input_count, &invocation->error));
    TRY(choose_tensor_format(invocation, whole->shape.dtype, &format, NULL));
    if (whole->has_labels && format != TENSOR_SAFETENSORS &&
        destination_of(&invocation->options) == TO_STREAM)
        observer->warn(observer->context, NULL,
                       "this output has no place for labels; add -o FILE or -f safetensors");
    TRY(merge_write(merge, options, format, observer, &invocation->error));

    if (!options->dry_run && (!invocation->options.quiet || whole->failed))
        say("merged %d part%s: %" PRId64 " of %zu items have rows, %zu had failed", merge->count,
            merge->count == 1 ? "" : "s", whole->shape.sizes[0], whole->items, whole->failed);
    return IMGPRE_OK;
}

static enum imgpre_status run(struct invocation *invocation)
{
    struct merge merge = { 0 };

    if (destination_of(&invocation->options) == TO_FOLDER)
        return fail(&invocation->error, IMGPRE_ERR_ARGUMENT,
                    "merge writes one tensor; give -o a file's name, such as val.npy");
    TRY(check_destination(invocation));

    enum imgpre_status status = join(invocation, &merge);

    merge_close(&merge);
    return status;
}

static const char *const examples[] = {
    "imgpre tensorize --preset imagenet --labels dirs --part 0/2 photos/ -o all.npy",
    "imgpre tensorize --preset imagenet --labels dirs --part 1/2 photos/ -o all.npy",
    "imgpre merge all.part-* -o all.npy",
    NULL,
};

const struct command command_merge = {
    .name = "merge",
    .kind = COMMAND_ALONE,
    .operands = "PART... -o OUTPUT",
    .manual = {
        .summary = "join the tensors of a --part run into one",
        .description =
            "Joins the parts into the very bytes that one run would have written: tensor, labels, "
            "manifest and .json. They may be given in any order, and in another format than the "
            "output's. Each part's .json, .jsonl and .labels.npy are found beside it, and do no "
            "harm among the operands.\n\n"
            "Nothing is written if a part is missing, repeated or unfinished, or if the parts "
            "differ in their recipe, list of inputs, classes or size. The parts stay where they are. "
            "Items that a part left out are counted, and do not change the exit status.\n\n"
            "Folders of images and shards need no merge, and the files of a --manifest are joined "
            "with cat.",
        .examples = examples,
    },
    .groups = TAKES(GROUP_OUTPUT),
    .run = run,
};
