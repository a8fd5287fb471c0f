#include "cli/destination.h"
#include "cli/table.h"
#include "io/text/json_writer.h"
#include "jobs/write/file_job.h"

struct unpack_args {
    bool json;
};

static const struct param params[] = {
    { .name = "json",
      .type = PARAM_FLAG,
      .offset = offsetof(struct unpack_args, json),
      .help = "print the counts as JSON" },
    { 0 },
};

static enum imgpre_status print_counts(struct invocation *invocation)
{
    const struct unpack_args *args = invocation->args;
    const struct batch_options *options = &invocation->options.batch;
    const struct tally *tally = &invocation->batch.tally;
    struct buffer text = { 0 };

    if (args->json) {
        struct json_writer json = { .out = &text };

        json_begin_object(&json, NULL, JSON_INLINE);
        json_add_name(&json, "folder", options->output);
        json_add_count(&json, "count", tally->done + tally->skipped);
        json_add_count(&json, "skipped", tally->skipped);
        json_add_count(&json, "failed", tally->failed);
        json_end(&json);
    } else if (wants_summary(invocation)) {
        table_add_field(&text, "folder", "%s", options->output);
        table_add_field(&text, "images", "%zu", tally->done + tally->skipped);
    }
    return print_result(invocation, &text);
}

static enum imgpre_status run(struct invocation *invocation)
{
    const struct options *options = &invocation->options;

    if (options->format)
        return fail(&invocation->error, IMGPRE_ERR_ARGUMENT,
                    "unpack restores the original bytes; for another format, use 'convert -f'");
    if (options->batch.frames)
        return fail(&invocation->error, IMGPRE_ERR_ARGUMENT,
                    "unpack restores whole files; for their frames, use 'convert --frames'");
    if (options->batch.companions.mask_map)
        return fail(&invocation->error, IMGPRE_ERR_ARGUMENT,
                    "unpack restores the original bytes; to map masks, use 'convert'");
    TRY(take_output_as_folder(invocation));
    if (destination_of(options) != TO_FOLDER)
        return fail(&invocation->error, IMGPRE_ERR_ARGUMENT,
                    "unpack writes a folder; add -o FOLDER/");
    TRY(batch_open(&invocation->batch, &invocation->error));
    TRY(write_folder(&invocation->runner, &(struct file_format){ .copies = true },
                     &invocation->error));
    return options->batch.dry_run ? IMGPRE_OK : print_counts(invocation);
}

static const char *const examples[] = {
    "imgpre pack photos/ -o 'packed/photos-%05d.tar'",
    "imgpre unpack packed/photos-*.tar -o restored/",
    "imgpre unpack photos.zip --sample 3 -o few/",
    NULL,
};

const struct command command_unpack = {
    .name = "unpack",
    .kind = COMMAND_ALONE,
    .operands = "SHARD... -o FOLDER/",
    .manual = {
        .summary = "restore the images of shards, under their original names",
        .description =
            "Writes each image of the shards under the name that it had before 'pack', byte for "
            "byte. From any other tar or zip it takes the images, under their own names. "
            "Companions and masks go beside them, or the masks to --masks-out.\n\n"
            "Nothing is written outside the folder: an item fails if its name would lead out, or "
            "through a symbolic link. No links are made; one in the archive becomes a copy. "
            "--resume skips each file that is there with the same bytes.",
        .examples = examples,
    },
    .params = params,
    .args_size = sizeof(struct unpack_args),
    .groups = TAKES(GROUP_INPUT) | TAKES(GROUP_COMPANIONS) | TAKES(GROUP_MASKS) |
              TAKES(GROUP_OUTPUT) | TAKES(GROUP_BATCH) | TAKES(GROUP_PREVIEW),
    .run = run,
};
