#include <inttypes.h>

#include "base/path.h"
#include "cli/destination.h"
#include "cli/table.h"
#include "jobs/pack/pack_job.h"

#define FOLDER_PATTERN "shard-%05d.tar"

struct pack_args {
    uint64_t shard_items, shard_size;
    bool json;
};

static const struct param params[] = {
    { .name = "shard-items",
      .type = PARAM_COUNT,
      .value_name = "N",
      .positive = true,
      .group = 1,
      .default_text = "10000",
      .offset = offsetof(struct pack_args, shard_items),
      .help = "put this many items in each shard" },
    { .name = "shard-size",
      .type = PARAM_COUNT,
      .value_name = "SIZE",
      .positive = true,
      .group = 1,
      .offset = offsetof(struct pack_args, shard_size),
      .help = "or fill each shard up to this many bytes, as in 500M" },
    { .name = "json",
      .type = PARAM_FLAG,
      .offset = offsetof(struct pack_args, json),
      .help = "print the index, rather than a table" },
    { 0 },
};

static enum imgpre_status choose_format(struct invocation *invocation, struct file_format *format)
{
    struct options *options = &invocation->options;

    format->copies = asks_for_no_change(invocation);
    /* A mask's own format may be lossy. */
    if (!format->copies && !options->format && invocation->chain->options.plan.mask)
        options->format = "png";
    TRY(choose_member_format(invocation, &format->image));
    format->extension = options->format ? format->image.extension : NULL;
    invocation->batch.extension = format->extension;
    /* Only that member is read back. */
    if (!options->batch.annotations.output && !options->batch.annotations.format)
        options->batch.annotations.format = ANNOTATIONS_COCO;
    return IMGPRE_OK;
}

static enum imgpre_status read_pattern(struct invocation *invocation, struct shard_pattern *pattern)
{
    const struct batch_options *options = &invocation->options.batch;
    struct buffer text = { 0 };

    buffer_add_text(&text, options->output);
    if (destination_of(&invocation->options) == TO_FOLDER)
        buffer_printf(&text, "%s%s", path_ends_with(options->output, "/") ? "" : "/",
                      FOLDER_PATTERN);

    enum imgpre_status status = buffer_status(&text, &invocation->error);

    if (status == IMGPRE_OK)
        status =
            shard_pattern_parse(pattern, buffer_text(&text), options->part, &invocation->error);
    buffer_free(&text);
    return status;
}

static enum imgpre_status choose_limits(struct invocation *invocation, struct packing *packing)
{
    static const char *const limits[] = { "shard-items", "shard-size", NULL };
    const struct pack_args *args = invocation->args;
    const char *typed = param_first_given(&invocation->own, limits);
    bool is_numbered = packing->pattern && packing->pattern->is_numbered;

    if (typed && !is_numbered)
        return fail(&invocation->error, IMGPRE_ERR_ARGUMENT,
                    "--%s needs a number in the shards' name, as in -o 'train-%%05d.tar'", typed);
    if (args->json && !packing->pattern)
        return fail(&invocation->error, IMGPRE_ERR_ARGUMENT,
                    "--json prints the index, which a stream does not have; add -o");
    packing->limits = (struct shard_limits){ UINT64_MAX, UINT64_MAX };
    if (args->shard_size)
        packing->limits.size = args->shard_size;
    else if (is_numbered)
        packing->limits.items = args->shard_items;
    return IMGPRE_OK;
}

static void add_row(struct buffer *out, const struct table *table, const struct shard *shard)
{
    char items[24], size[24];

    snprintf(items, sizeof items, "%zu", shard->items);
    snprintf(size, sizeof size, "%" PRIu64, shard->size);
    table_add_row(out, table, (const char *[]){ items, size, shard->path }, STYLE_PLAIN);
}

static void add_table(struct buffer *out, const struct shard_index *index)
{
    static const struct column columns[] = { { "items", 8, true },
                                             { "bytes", 13, true },
                                             { "shard", 0, false } };
    struct table table = table_of(columns);
    struct shard total = { .path = "total", .items = index->items };

    table_add_heading(out, &table);
    for (size_t number = 0; number < index->count; number++) {
        add_row(out, &table, shard_index_at(index, number));
        total.size += shard_index_at(index, number)->size;
    }
    if (index->count != 1)
        add_row(out, &table, &total);
}

static enum imgpre_status print_index(struct invocation *invocation,
                                      const struct shard_index *index)
{
    const struct pack_args *args = invocation->args;
    struct buffer text = { 0 };

    if (args->json)
        shard_index_format(&text, index);
    else if (wants_summary(invocation))
        add_table(&text, index);
    return print_result(invocation, &text);
}

static enum imgpre_status pack(struct invocation *invocation, struct shard_pattern *pattern,
                               struct shard_index *index)
{
    struct packing packing = { 0 };

    TRY(check_destination(invocation));
    TRY(check_tar_name(invocation));
    TRY(choose_format(invocation, &packing.format));
    if (destination_of(&invocation->options) != TO_STREAM) {
        TRY(read_pattern(invocation, pattern));
        packing.pattern = pattern;
    }
    TRY(choose_limits(invocation, &packing));
    packing_recipe(&index->recipe, &invocation->batch, &packing);
    TRY(buffer_status(&index->recipe, &invocation->error));
    if (print_dry_run_of(invocation, buffer_text(&index->recipe)))
        return IMGPRE_OK;

    invocation->options.batch.keeps_packed_labels = true;
    TRY(runner_open(&invocation->runner, 0, &invocation->error));
    TRY(write_shards(&invocation->runner, &packing, index, &invocation->error));
    if (!packing.pattern || invocation->options.batch.dry_run)
        return IMGPRE_OK;
    return print_index(invocation, index);
}

static enum imgpre_status run(struct invocation *invocation)
{
    struct shard_pattern pattern = { 0 };
    struct shard_index index = { 0 };
    enum imgpre_status status = pack(invocation, &pattern, &index);

    shard_pattern_free(&pattern);
    shard_index_free(&index);
    return status;
}

static const char *const examples[] = {
    "imgpre pack --labels dirs --shuffle train/ -o 'shards/train-%05d.tar'",
    "imgpre tensorize --preset imagenet --labels dirs shards/train-*.tar -o train.npy",
    "imgpre resize --short 256 + pack --labels dirs --shard-size 500M photos.zip -o small/",
    "imgpre pack --labels dirs train/ --part 1/2 --resume -o 'parts/train-%05d.tar'",
    NULL,
};

const struct command command_pack = {
    .name = "pack",
    .kind = COMMAND_ENDING,
    .operands = "[INPUT...] -o 'NAME-%05d.tar'",
    .manual = {
        .summary = "write WebDataset shards, with labels and an index",
        .description =
            "Packs the images into tar files that WebDataset and imgpre read. An item's key is its "
            "position in the whole list, in nine digits: KEY.json holds its name and class, "
            "KEY.cls its label, and KEY.jpg or KEY.png the image. With no step before it, and no "
            "-f or option of the encoder, the original bytes are copied after a look at the "
            "header alone; 'check' finds deeper damage. Few loaders decode KEY.heic, KEY.avif or "
            "KEY.jxl, which -f jpg converts. The same inputs give the same bytes.\n\n"
            "The output is a name with one number in it, a folder (for " FOLDER_PATTERN "), or one "
            "tar without a number, which may be standard output. Beside train-00000.tar stands "
            "train.index.json, with the recipe, the classes and each shard's count; it is written "
            "last. A file that matches the pattern, but that the run does not make, is an error, "
            "because a loader's glob would take it too.\n\n"
            "--resume keeps each shard that is whole and current, and makes the others. As "
            "inputs, shards give their items' original names, and the labels that they were "
            "packed with: pack keeps those by itself, and other commands take them under --labels "
            "dirs.",
        .examples = examples,
    },
    .params = params,
    .args_size = sizeof(struct pack_args),
    .groups = TAKES(GROUP_INPUT) | TAKES(GROUP_COMPANIONS) | TAKES(GROUP_MASKS) |
              TAKES(GROUP_LABELS) | TAKES(GROUP_ANNOTATIONS) | TAKES(GROUP_OBJECTS) |
              TAKES(GROUP_PIXELS) | TAKES(GROUP_OUTPUT) | TAKES(GROUP_ENCODING) |
              TAKES(GROUP_BATCH) | TAKES(GROUP_PREVIEW),
    .run = run,
};
