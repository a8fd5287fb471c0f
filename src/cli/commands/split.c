#include "base/path.h"
#include "cli/destination.h"
#include "cli/table.h"
#include "io/text/json_writer.h"
#include "jobs/check/near_search.h"
#include "jobs/split/split_job.h"

struct split_args {
    struct numbers ratios;
    int near_bits;
    bool link;
    bool json;
};

static const struct param params[] = {
    { .name = "ratios",
      .type = PARAM_NUMBERS,
      .value_name = "TRAIN,VAL[,TEST]",
      .min_count = 2,
      .max_count = MOST_SETS,
      .max = 1e15,
      .default_text = "80,20",
      .offset = offsetof(struct split_args, ratios),
      .help = "the sets' shares, as percentages, fractions or any parts" },
    { .name = "near",
      .type = PARAM_INT,
      .value_name = "BITS",
      .max = MOST_NEAR_BITS,
      .offset = offsetof(struct split_args, near_bits),
      .help = "keep pictures whose hashes differ in up to BITS of 64 in one set; 6 suits photos" },
    { .name = "link",
      .type = PARAM_FLAG,
      .offset = offsetof(struct split_args, link),
      .help = "make symbolic links to the files, in place of copies" },
    { .name = "json",
      .type = PARAM_FLAG,
      .offset = offsetof(struct split_args, json),
      .help = "print the counts as JSON" },
    { 0 },
};

static enum imgpre_status settle_ratios(struct numbers typed, struct ratios *ratios,
                                        struct imgpre_error *error)
{
    double sum = 0;

    for (int set = 0; set < typed.count; set++)
        sum += typed.values[set];
    if (sum == 0)
        return fail(error, IMGPRE_ERR_ARGUMENT, "--ratios are all 0");
    ratios->count = typed.count;
    for (int set = 0; set < typed.count; set++)
        ratios->shares[set] = typed.values[set] / sum;
    return IMGPRE_OK;
}

static enum imgpre_status check_options(struct invocation *invocation)
{
    static const char *const changing[] = { "format", "mask-map",    "mask-dtype",
                                            "mask",   "min-visible", "annotations-format",
                                            NULL };
    const struct annotation_options *annotations = &invocation->options.batch.annotations;
    struct imgpre_error *error = &invocation->error;

    for (const char *const *name = changing; *name; name++) {
        if (invocation_has(invocation, *name))
            return fail(error, IMGPRE_ERR_ARGUMENT,
                        "split keeps the original bytes, so --%s does not apply", *name);
    }
    if (invocation->options.batch.part_text)
        return fail(error, IMGPRE_ERR_ARGUMENT, "split must see every item at once; drop --part");
    if (annotations->output && path_ends_with(annotations->output, ".json"))
        return fail(error, IMGPRE_ERR_ARGUMENT,
                    "--annotations-out: each set gets its own, such as train.json; name a folder");
    if (annotations->output && !annotations->input)
        return fail(error, IMGPRE_ERR_ARGUMENT, "--annotations-out needs --annotations");
    TRY(take_output_as_folder(invocation));
    if (destination_of(&invocation->options) != TO_FOLDER)
        return fail(error, IMGPRE_ERR_ARGUMENT, "split writes a folder; add -o FOLDER/");
    return IMGPRE_OK;
}

static enum imgpre_status check_inputs(struct invocation *invocation)
{
    const struct split_args *args = invocation->args;
    const struct batch *batch = &invocation->batch;

    if (batch_is_stream(batch))
        return fail(&invocation->error, IMGPRE_ERR_ARGUMENT,
                    "split needs the whole list, which a tar stream cannot give; save the stream, "
                    "and name the file");
    if (batch->annotator.set.archive && !batch->annotator.set.coco.root)
        return fail(&invocation->error, IMGPRE_ERR_ARGUMENT,
                    "--annotations: split copies YOLO and VOC files; extract the archive first");
    if (args->link && batch->list.archives.size)
        return fail(&invocation->error, IMGPRE_ERR_ARGUMENT,
                    "--link cannot lead into an archive; drop it, or extract the archive");
    return IMGPRE_OK;
}

static void format_json(struct buffer *text, const struct split *split)
{
    const struct survey *survey = split->survey;
    struct json_writer json = { .out = text };

    json_begin_object(&json, NULL, JSON_INLINE);
    for (int set = 0; set < survey->ratios.count; set++)
        json_add_count(&json, set_names[set], split->counts[set]);
    if (survey->finds_near) {
        json_add_count(&json, "groups", survey->groups);
        json_add_count(&json, "largest_group", survey->largest_group);
    }
    json_end(&json);
}

static void format_table(struct buffer *text, const struct split *split)
{
    const struct survey *survey = split->survey;

    for (int set = 0; set < survey->ratios.count; set++)
        table_add_field(text, set_names[set], "%zu", split->counts[set]);
    if (survey->groups)
        table_add_field(text, "groups", "%zu of near duplicates, the largest of %zu images",
                        survey->groups, survey->largest_group);
}

static enum imgpre_status print_counts(struct invocation *invocation, const struct split *split)
{
    const struct split_args *args = invocation->args;
    const struct observer *observer = &invocation->report.observer;
    struct buffer text = { 0 };

    for (int set = 0; set < split->survey->ratios.count; set++) {
        if (split->counts[set] == 0 && split->survey->ratios.shares[set] > 0)
            observer->warn(observer->context, set_names[set], "this set gets no image");
    }
    if (args->json)
        format_json(&text, split);
    else if (wants_summary(invocation))
        format_table(&text, split);
    return print_result(invocation, &text);
}

static enum imgpre_status run_split(struct invocation *invocation, struct survey *survey)
{
    const struct split_args *args = invocation->args;
    struct annotation_options *annotations = &invocation->options.batch.annotations;
    struct imgpre_error *error = &invocation->error;
    struct report *report = &invocation->report;
    struct split split = { .survey = survey,
                           .links = args->link,
                           .annotations_out = annotations->output };

    TRY(settle_ratios(args->ratios, &survey->ratios, error));
    TRY(check_options(invocation));
    /* The batch only reads them, to find the bad ones. The job writes them. */
    annotations->output = NULL;
    TRY(batch_open(&invocation->batch, error));
    TRY(check_inputs(invocation));
    TRY(annotator_only_measure(&invocation->batch.annotator, error));

    /* Each failure is told once, when the item's turn to be written comes. */
    report->omits_failures = !invocation->options.batch.strict;
    report->verbose = false;
    TRY(survey_take(survey, &invocation->batch, error));
    report_clear(report);
    report_start(report, report->quiet, invocation->options.verbose);

    TRY(write_split(&invocation->runner, &split, error));
    return print_counts(invocation, &split);
}

static enum imgpre_status run(struct invocation *invocation)
{
    const struct split_args *args = invocation->args;
    struct survey survey = { .finds_near = param_given(&invocation->own, "near"),
                             .near_bits = args->near_bits };

    if (invocation_has(invocation, "frames"))
        return fail(
            &invocation->error, IMGPRE_ERR_ARGUMENT,
            "split deals out whole files, which keeps a file's frames in one set; drop --frames");

    enum imgpre_status status = run_split(invocation, &survey);

    survey_free(&survey);
    return status;
}

static const char *const examples[] = {
    "imgpre split --ratios 80,10,10 --labels dirs --near 6 photos/ -o sets/",
    "imgpre split --link --masks masks/ --masks-out data/masks photos/ -o data/images/",
    "imgpre split --annotations train.json photos/ -o coco/",
    NULL,
};

const struct command command_split = {
    .name = "split",
    .kind = COMMAND_ALONE,
    .operands = "INPUT... -o FOLDER/",
    .manual = {
        .summary = "part a set into train, val and test, with no leak between them",
        .description =
            "Mirrors the inputs' tree into FOLDER/train, FOLDER/val and, given a third ratio, "
            "FOLDER/test, byte for byte. The choice follows from --seed and the items' names, "
            "whatever their order. With --labels each class is parted by the ratios, to within "
            "one image. Items of several classes count by their very set of classes, and float "
            "labels are not stratified.\n\n"
            "--near decodes every image, and compares them as check does. Copies, and copies of "
            "those, go to one set, even if their classes differ. A large group may keep the "
            "ratios from being met. Without --near only headers are read. An item that fails "
            "goes to no set.\n\n"
            "Companions go beside their images. So do masks, as STEM.mask.png, and the files of "
            "an --annotations folder; --masks-out and --annotations-out give those trees of "
            "their own, with the same train, val and test. A COCO file is parted into "
            "train.json, val.json and test.json, in FOLDER or in --annotations-out, which keep "
            "its ids and name each image from its set's folder. A link holds its target's "
            "absolute path.\n\n"
            "It refuses to run if an earlier split has left one of the images in another set. "
            "--json prints the keys train, val and test, and with --near groups and "
            "largest_group.",
        .examples = examples,
    },
    .params = params,
    .args_size = sizeof(struct split_args),
    .groups = TAKES(GROUP_INPUT) | TAKES(GROUP_LABELS) | TAKES(GROUP_COMPANIONS) |
              TAKES(GROUP_MASKS) | TAKES(GROUP_ANNOTATIONS) | TAKES(GROUP_OBJECTS) |
              TAKES(GROUP_PIXELS) | TAKES(GROUP_OUTPUT),
    .run = run,
};
