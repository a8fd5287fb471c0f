/* The trim step. */
#include "steps/page/trim.h"

#include <float.h>

#include "engine/look.h"
#include "engine/stages/frame.h"
#include "steps/step.h"

struct trim {
    struct border_rule border;
    struct ink_rule ink;
    bool seeks_ink;
};

static const char *const peer_names[] = { "pillow", "torchvision", NULL };

static const struct param params[] = {
    { .name = "color",
      .type = PARAM_NUMBERS,
      .offset = offsetof(struct trim, border.color),
      .value_name = "V[,V...]",
      .max_count = MAX_CHANNELS,
      .percent = PERCENT_OF_COLOR,
      .help = "cut only a border of this colour, written as pad's --fill" },
    { .name = "tolerance",
      .type = PARAM_NUMBERS,
      .offset = offsetof(struct trim, border.tolerance),
      .value_name = "T",
      .max_count = 1,
      .max = FLT_MAX,
      .percent = PERCENT_OF_WHITE,
      .help = "how far a sample of the border may be from its colour" },
    { .name = "specks",
      .type = PARAM_INT,
      .offset = offsetof(struct trim, border.specks),
      .value_name = "N",
      .max = MAX_SIDE,
      .default_text = "0",
      .help = "a row or column of the border may hold this many other pixels" },
    { .name = "threshold",
      .type = PARAM_REAL,
      .offset = offsetof(struct trim, ink.threshold),
      .value_name = "T",
      .positive = true,
      .max = 255,
      .default_text = "200",
      .help = "keep the ink: what is darker than this, from 0 for the darkest pixel to 255" },
    { .name = "like",
      .type = PARAM_CHOICE,
      .offset = offsetof(struct trim, ink.like),
      .choices = peer_names,
      .default_text = "pillow",
      .help = "keep the ink, by this peer's gray of 8-bit colour" },
    { 0 },
};

static enum imgpre_status setup(void *args, const struct step_setup *setup)
{
    static const char *const of_border[] = { "color", "tolerance", "specks", NULL };
    static const char *const of_ink[] = { "threshold", "like", NULL };
    const char *border = param_first_given(setup->options, of_border);
    const char *ink = param_first_given(setup->options, of_ink);
    struct trim *trim = args;

    if (border && ink)
        return fail(setup->error, IMGPRE_ERR_ARGUMENT, "--%s and --%s exclude each other; keep one",
                    border, ink);
    trim->seeks_ink = ink != NULL;
    return IMGPRE_OK;
}

static void plan_trim(struct plan *plan, const void *args)
{
    const struct trim *trim = args;
    const struct view *pixels = plan_look(plan);

    if (pixels)
        plan->sighting->content = trim->seeks_ink ? find_ink(plan, pixels, &trim->ink)
                                                  : find_content(plan, pixels, &trim->border);
    plan_frame(plan, plan->sighting->content, (struct numbers){ 0 });
}

static const char *const examples[] = {
    "imgpre trim page.png -o content.png",
    "imgpre trim --color white --tolerance 20% --specks 3 scans/ -o trimmed/",
    "imgpre trim --threshold 200 page.png -o ink.png",
    NULL,
};

const struct step_type step_trim = {
    .name = "trim",
    .manual = {
        .summary = "cut off a plain border or margin",
        .description =
            "Keeps the smallest rectangle that holds every pixel unlike the border. The border has "
            "the colour that fills the most of the image's four edges, and may be transparent. An "
            "image with no even edge, or with nothing but border, stays whole. One stray pixel "
            "counts, unless --specks.\n\n"
            "The tolerance is 4% of the range, or up to 16% along a noisy edge; the range of 16 "
            "bits and floats is the one that the image uses. A turn hides the edges' noise, so "
            "give --tolerance after deskew.\n\n"
            "--threshold or --like keeps the dark pixels instead, whatever the edges hold, and "
            "does not look at alpha.\n\n"
            "The manifest's transform tells the cut, and masks and annotations follow it. The "
            "whole image is held in memory.",
        .matches = "getbbox of Pillow's difference from the colour; with --like, crop_margin of "
                   "transformers' Nougat",
        .examples = examples,
    },
    .params = params,
    .args_size = sizeof(struct trim),
    .geometric = true,
    .takes_bands = true,
    .minds_no_data = true,
    .setup = setup,
    .plan = plan_trim,
};
