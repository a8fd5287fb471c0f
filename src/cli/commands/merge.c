#include "jobs/tensors/merge.h"

#include <inttypes.h>
#include <stdio.h>

#include "base/dtype.h"
#include "base/path.h"
#include "cli/destination.h"
#include "cli/table.h"
#include "io/text/json_writer.h"
#include "jobs/output/coco_merge.h"

struct merge_args {
    bool json;
};

static const struct param params[] = {
    { .name = "json",
      .type = PARAM_FLAG,
      .offset = offsetof(struct merge_args, json),
      .help = "print the result's shape and counts as JSON" },
    { 0 },
};

static void add_json(struct buffer *out, const char *output, const struct merge *merge)
{
    const struct tensor_shape *shape = &merge->whole.shape;
    struct json_writer json = { .out = out };

    json_begin_object(&json, NULL, JSON_INLINE);
    json_add_name(&json, "output", output);
    json_add_integer(&json, "parts", merge->count);
    json_add_integers(&json, "shape", shape->sizes, shape->rank);
    json_add_text(&json, "dtype", dtype_name(shape->dtype));
    json_add_integer(&json, "count", merge->whole.results);
    json_add_count(&json, "failed", merge->whole.failed);
    json_end(&json);
}

static void add_table(struct buffer *out, const char *output, const struct merge *merge)
{
    struct buffer shape = { 0 };

    tensor_shape_format(&shape, &merge->whole.shape);
    table_add_field(out, "output", "%s", output);
    table_add_field(out, "parts", "%d", merge->count);
    table_add_field(out, "shape", "%s", buffer_text(&shape));
    table_add_field(out, "dtype", "%s", dtype_name(merge->whole.shape.dtype));
    out->failed |= shape.failed;
    buffer_free(&shape);
}

static enum imgpre_status print_tensor(struct invocation *invocation, const struct merge *merge)
{
    const struct merge_args *args = invocation->args;
    const char *output = invocation->options.batch.output;
    struct buffer text = { 0 };

    if (args->json)
        add_json(&text, output, merge);
    else if (wants_summary(invocation))
        add_table(&text, output, merge);
    return print_result(invocation, &text);
}

static void tell_counts(const struct merge *merge)
{
    const struct sidecar *whole = &merge->whole;

    say("%s %d part%s: %" PRId64 " results; %zu item%s had failed",
        merge->was_complete ? "already merged" : "merged", merge->count,
        merge->count == 1 ? "" : "s", whole->results, whole->failed, whole->failed == 1 ? "" : "s");
}

static enum imgpre_status join(struct invocation *invocation, struct merge *merge)
{
    const struct batch_options *options = &invocation->options.batch;
    const struct observer *observer = &invocation->report.observer;
    const struct sidecar *whole = &merge->whole;
    enum tensor_format format;

    TRY(merge_open(merge, options->inputs, options->input_count, &invocation->error));
    TRY(choose_tensor_format(invocation, whole->shape.dtype, &format, NULL));
    if (whole->arrays.count > 1 && format != TENSOR_SAFETENSORS &&
        destination_of(&invocation->options) == TO_STREAM) {
        char text[200];

        snprintf(text, sizeof text,
                 "this output has no place for %.64s%s; add -o FILE or -f safetensors",
                 whole->arrays.at[1].name, whole->arrays.count > 2 ? " and the other arrays" : "");
        observer->warn(observer->context, NULL, text);
    }
    TRY(merge_write(merge, options, format, observer, &invocation->error));

    if (!options->dry_run && (!invocation->options.quiet || whole->failed))
        tell_counts(merge);
    if (options->dry_run || destination_of(&invocation->options) == TO_STREAM)
        return IMGPRE_OK;
    return print_tensor(invocation, merge);
}

static enum imgpre_status join_annotations(struct invocation *invocation)
{
    const struct batch_options *options = &invocation->options.batch;
    struct coco_ids counts;

    if (invocation->own.given)
        return fail(&invocation->error, IMGPRE_ERR_ARGUMENT, "--json is only for tensors");
    TRY(coco_merge(options, &counts, &invocation->error));
    if (!options->dry_run && !invocation->options.quiet)
        say("merged %zu part%s: %" PRIu64 " images, %" PRIu64 " annotations", options->input_count,
            options->input_count == 1 ? "" : "s", counts.images, counts.objects);
    return IMGPRE_OK;
}

static enum imgpre_status run(struct invocation *invocation)
{
    const struct merge_args *args = invocation->args;
    const char *output = invocation->options.batch.output;
    struct merge merge = { 0 };

    if (args->json && destination_of(&invocation->options) == TO_STREAM)
        return fail(&invocation->error, IMGPRE_ERR_ARGUMENT,
                    "--json and the tensor cannot share standard output; add -o FILE");
    if (destination_of(&invocation->options) == TO_FOLDER)
        return fail(&invocation->error, IMGPRE_ERR_ARGUMENT,
                    "merge writes one tensor; give -o a file's name, such as val.npy");
    TRY(check_destination(invocation));
    if (output && path_ends_with(output, ".json"))
        return join_annotations(invocation);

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
            "differ in their recipe, list of inputs, classes or size. The parts stay where they "
            "are. Items that a part left out are counted, and do not change the exit status.\n\n"
            "Folders of images and shards need no merge, and the files of a --manifest are joined "
            "with cat.\n\n"
            "With an -o that ends in .json, it joins the parts' COCO files instead.",
        .examples = examples,
    },
    .params = params,
    .args_size = sizeof(struct merge_args),
    .groups = TAKES(GROUP_OUTPUT) | TAKES(GROUP_BATCH),
    .writes_tensors = true,
    .run = run,
};
