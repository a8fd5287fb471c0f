#include <errno.h>
#include <unistd.h>

#include "cli/command.h"
#include "cli/commands/check_text.h"
#include "jobs/check/near_search.h"

enum { PRINT_GOOD, PRINT_BAD };

struct check_args {
    bool duplicates;
    int near_bits;
    const char *against;
    int min_side;
    int print;
    bool json;
};

static enum check_output output_of(const struct invocation *invocation)
{
    const struct check_args *args = invocation->args;

    if (param_given(&invocation->own, "print"))
        return args->print == PRINT_GOOD ? CHECK_GOOD_PATHS : CHECK_BAD_PATHS;
    return args->json ? CHECK_JSON : CHECK_TABLE;
}

static enum imgpre_status blame_references(enum imgpre_status status, struct imgpre_error *error)
{
    if (status != IMGPRE_OK && error->message[0])
        error_prefix(error, "--against");
    return status;
}

static enum imgpre_status open_batches(struct invocation *invocation, struct runner *references)
{
    const struct check_args *args = invocation->args;
    struct imgpre_error *error = &invocation->error;

    if (args->against && access(args->against, R_OK) != 0) {
        error_set_errno(error, errno, args->against);
        return blame_references(IMGPRE_ERR_ARGUMENT, error);
    }
    if (invocation_has(invocation, "frames") && param_given(&invocation->own, "print"))
        return fail(error, IMGPRE_ERR_ARGUMENT,
                    "a frame has no path of its own to --print; use --json");
    TRY(batch_open(&invocation->batch, error));
    if (batch_is_stream(&invocation->batch) && param_given(&invocation->own, "print"))
        return fail(error, IMGPRE_ERR_ARGUMENT,
                    "the items of a stream have no paths to --print; use --json");
    if (!references)
        return IMGPRE_OK;
    TRY(blame_references(batch_open(references->batch, error), error));
    return runner_protect_inputs(references, invocation->options.batch.manifest, error);
}

static enum imgpre_status run_check(struct invocation *invocation, struct check *check)
{
    struct imgpre_error *error = &invocation->error;
    struct report *report = &invocation->report;
    struct check_printer printer = { output_of(invocation), check, report };

    TRY(open_batches(invocation, check->references));
    TRY(blame_references(check_start(check, error), error));
    /* The rate and the time left are those of the inputs alone. */
    report_clear(report);
    report_start(report, report->quiet, report->verbose);
    check_printer_start(&printer);

    enum imgpre_status status = check_items(check, error);

    if (status == IMGPRE_OK)
        status = check_orphans(check, error);
    if (status == IMGPRE_OK)
        status = check_copies(check, error);
    invocation->found_problems = check->bad > 0 || check->findings[FINDING_NO_IMAGE] > 0;
    return check_printer_finish(&printer, status, error);
}

static enum imgpre_status run(struct invocation *invocation)
{
    const struct check_args *args = invocation->args;
    struct chain_options *reading = &invocation->chain->options;
    bool finds_near = param_given(&invocation->own, "near");
    const struct batch_options other_set = { .inputs = &args->against,
                                             .input_count = 1,
                                             .frames = invocation->options.batch.frames,
                                             .max_frames = invocation->options.batch.max_frames,
                                             .jobs = invocation->options.batch.jobs };
    struct batch other_batch = { &other_set, invocation->chain, &invocation->report.observer };
    struct runner references = { .batch = &other_batch };
    struct check check = {
        .runner = &invocation->runner,
        .references = args->against ? &references : NULL,
        .rules = { args->duplicates || finds_near, finds_near, args->near_bits },
        .min_side = args->min_side,
        .orients = !reading->no_orient,
    };

    reading->read_everything = true;
    reading->no_orient = true;

    enum imgpre_status status = run_check(invocation, &check);

    check_free(&check);
    runner_close(&references);
    batch_close(&other_batch);
    return status;
}

static const char *const print_names[] = { "good", "bad", NULL };

static const struct param params[] = {
    { .name = "duplicates",
      .type = PARAM_FLAG,
      .offset = offsetof(struct check_args, duplicates),
      .help = "find files with the same bytes" },
    { .name = "near",
      .type = PARAM_INT,
      .value_name = "BITS",
      .max = MOST_NEAR_BITS,
      .offset = offsetof(struct check_args, near_bits),
      .help = "find those, and pictures whose hashes differ in up to BITS of 64; 6 suits photos" },
    { .name = "against",
      .type = PARAM_PATH,
      .value_name = "DIR",
      .offset = offsetof(struct check_args, against),
      .help = "find inputs that are also in this folder or archive" },
    { .name = "min-side",
      .type = PARAM_INT,
      .value_name = "N",
      .max = MAX_SIDE,
      .default_text = "32",
      .offset = offsetof(struct check_args, min_side),
      .help = "an image with a shorter side than this is tiny" },
    { .name = "print",
      .type = PARAM_CHOICE,
      .choices = print_names,
      .group = 1,
      .offset = offsetof(struct check_args, print),
      .help = "print only the paths of those items, one a line; with -0, each ends with NUL" },
    { .name = "json",
      .type = PARAM_FLAG,
      .group = 1,
      .offset = offsetof(struct check_args, json),
      .help = "print one JSON object" },
    { 0 },
};

static const char *const examples[] = {
    "imgpre check photos/",
    "imgpre check --near 6 photos/",
    "imgpre check --against train/ --json val/",
    "imgpre check --duplicates --print good -0 photos/ > good.list",
    NULL,
};

const struct command command_check = {
    .name = "check",
    .kind = COMMAND_ALONE,
    .operands = "[INPUT...]",
    .manual = {
        .summary = "find damaged and odd files, duplicates, and leaks between sets",
        .description =
            "Decodes every image to its end, and changes nothing. These findings make an item "
            "bad, and the exit status 3:\n\n"
            "  damaged          cut short, corrupt or empty\n"
            "  unreadable       no image, a format that imgpre does not read (JPEG\n"
            "                   2000), past --max-pixels, or not to be opened\n"
            "  unannotated      the COCO file or the VOC folder lacks it\n"
            "  bad-annotations  they are malformed\n"
            "  other-size       they state another size than it has\n"
            "  box-outside      a box passes its edge by more than a pixel\n"
            "  empty-box        a box has no area\n"
            "  no-image         annotations of an image that is not among the inputs\n"
            "  bad-companion    a --with file or a mask is missing or damaged, or the\n"
            "                   mask has another size\n"
            "  duplicate        the same bytes as a good item\n"
            "  near-duplicate   nearly the same picture as a good item\n"
            "  leak             a copy of an image in the --against set\n\n"
            "These are only notes, and the item stays good. imgpre reads it rightly, although "
            "other tools may not. A terminal gets the first 10 of each kind.\n\n"
            "  wrong-extension  its bytes are of another format than its name says\n"
            "  rotated          it has an EXIF orientation\n"
            "  cmyk, 16-bit\n"
            "  not-srgb         it has another colour profile, which --srgb applies\n"
            "  tiny             a side is below --min-side\n"
            "  blemish          a fault that harms no pixel, or unread pages\n"
            "  no-label-file    it has no YOLO file, and so no objects\n"
            "  repeated         one file was among the inputs twice\n"
            "  orphan           a file of --masks that has no image\n\n"
            "Of a group of copies one stays good: the one with the most pixels, then the most "
            "bytes, then the first. Files are compared by a 128-bit SipHash under a random key. "
            "--near, up to 16, compares the signs of the 64 lowest frequencies of each upright "
            "picture, in gray. That finds copies which were encoded again, resized or brightened, "
            "but not cropped or mirrored ones. Pages of one layout, and frames of one scene, may "
            "match too, so look before you delete. Flat and nearly blank images, and those under "
            "8 pixels a side, are only compared by their bytes. --against compares bytes, and "
            "with --near pictures too; with --part or --sample, copies within the inputs are only "
            "sought among those selected.\n\n"
            "--print bad never prints a path whose removal would take the kept copy with it, nor "
            "one that may be sound although it could not be read: a forbidden file, one past "
            "--max-pixels, or one in another format, such as JPEG 2000 or a 12-bit JPEG. Text or "
            "unknown bytes under an image's name are printed. It "
            "stops at a path with a line break unless -0. An item in an archive is printed as "
            "ARCHIVE/NAME.\n\n"
            "--json prints an object with these keys:\n\n"
            "  findings          each with name, path (or null), archive (if it is in\n"
            "                    one), kind, bad and detail; for a copy also original\n"
            "                    (its name, path and archive), same_bytes and distance\n"
            "  kinds             how many findings there are of each kind\n"
            "  count, good, bad  items\n"
            "  flat              items that --near could not compare\n"
            "  complete          false if the run failed before its end",
        .examples = examples,
    },
    .params = params,
    .args_size = sizeof(struct check_args),
    .groups = TAKES(GROUP_INPUT) | TAKES(GROUP_COMPANIONS) | TAKES(GROUP_MASKS) |
              TAKES(GROUP_ANNOTATIONS) | TAKES(GROUP_PIXELS),
    .run = run,
};
