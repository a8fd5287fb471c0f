#include "chain/draws.h"

#include <math.h>
#include <stdio.h>

#include "base/hash.h"
#include "chain/loaded_files.h"
#include "engine/options/scanner.h"
#include "steps/random/draw.h"

enum { MAX_RANGES = 64 }; /* in one step */

struct planner {
    struct draw draw;
    const struct imgpre_chain *chain;
    struct buffer *drawn;
    bool has_planned;
};

/* Reads one step that has no ranges, and sets it up in the arena of `setup`. */
static enum imgpre_status read_step(const char *text, struct step *step, struct step_setup setup)
{
    struct param_set *const none[] = { NULL };
    struct scanner scanner = { .common = none, .arena = setup.arena, .error = setup.error };
    bool has_more;

    TRY(split_words(text, setup.arena, &scanner.words, setup.error));
    *step = (struct step){ .type = step_find(*scanner.words++), .text = text };

    void *args = arena_zalloc(setup.arena, 1, step->type->args_size);

    if (!args)
        return fail_memory(setup.error);
    TRY(param_set_init(&step->options, step->type->params, args, setup.arena, setup.error));
    TRY(scan_step(&scanner, &step->options, &has_more));
    setup.options = &step->options;
    return step->type->setup ? step->type->setup(args, &setup) : IMGPRE_OK;
}

static void plan_plain(const struct step *step, struct plan *plan, struct buffer *drawn)
{
    if (drawn) {
        buffer_add_text(drawn, " + ");
        buffer_add_text(drawn, step->text);
    }
    if (step->type->geometric || !plan->options->mask)
        step_plan(step->type, plan, step->options.args);
}

static void plan_or_draw(struct planner *planner, const struct step *step)
{
    if (step_type_draws(step->type, step->options.args)) {
        step->type->draw(&planner->draw, step->options.args);
        return;
    }
    plan_plain(step, planner->draw.plan, planner->drawn);
    planner->has_planned = true;
}

static void take_step(struct draw *draw, const char *text)
{
    struct planner *planner = (struct planner *)draw;
    struct plan *plan = draw->plan;
    struct step step;
    enum imgpre_status status =
        read_step(text, &step, loaded_files_setup(planner->chain, plan->arena, plan->error));

    if (status == IMGPRE_OK) {
        plan_or_draw(planner, &step);
        return;
    }
    /* The chain as typed was sound, so only this image fails. */
    plan->status = status == IMGPRE_ERR_ARGUMENT ? IMGPRE_ERR_SHAPE : status;
    error_prefix(plan->error, "drew '%.200s'", text);
}

static void format_picked(struct buffer *text, const struct step *step, struct range_picker *picker)
{
    buffer_add_text(text, step->type->name);
    param_set_format_picked(text, &step->options, picker);
}

struct random_picker {
    struct range_picker picker;
    struct draw *draw;
};

static double pick_at_random(struct range_picker *picker, double low, double high, int spacing)
{
    struct draw *draw = ((struct random_picker *)picker)->draw;

    if (!spacing)
        return draw_decimal(draw, low, high);
    return low + spacing * floor(draw_uniform(draw, 0, (high - low) / spacing + 1));
}

static void draw_from_ranges(struct draw *draw, const struct step *step)
{
    struct random_picker random = { { pick_at_random }, draw };
    struct buffer text = { 0 };

    format_picked(&text, step, &random.picker);
    if (text.failed)
        draw->plan->status = fail_memory(draw->plan->error);
    else
        take_step(draw, buffer_text(&text));
    buffer_free(&text);
}

void plan_step(const struct imgpre_chain *chain, const struct step *step, uint64_t key,
               struct plan *plan, struct buffer *drawn)
{
    if (!step->is_random) {
        plan_plain(step, plan, drawn);
        return;
    }
    if (plan->options->mask && !step->type->geometric)
        return;

    struct planner planner = {
        { .key = hash_next(key, (uint64_t)step->place), .plan = plan, .take_step = take_step },
        chain,
        drawn,
    };

    /* Drawn even if it is certain, so that --chance leaves the step's other numbers alone. */
    if (draw_chance(&planner.draw, step->chance)) {
        if (param_set_has_ranges(&step->options))
            draw_from_ranges(&planner.draw, step);
        else
            plan_or_draw(&planner, step);
    }
    /* tensorize stores a grid's tiles apart only if no step comes between them. */
    if (!planner.has_planned && plan->tiling)
        draw_step(&planner.draw, "convert");
}

/* Takes one end of every range, but the other end of range `odd_one`. */
struct end_picker {
    struct range_picker picker;
    bool takes_high;
    int odd_one;
    int count;
};

static double pick_end(struct range_picker *picker, double low, double high, int spacing)
{
    struct end_picker *ends = (struct end_picker *)picker;

    (void)spacing;
    return ends->takes_high != (ends->count++ == ends->odd_one) ? high : low;
}

static enum imgpre_status try_ends(const struct step *step, struct end_picker *ends,
                                   struct step_setup setup)
{
    struct buffer text = { 0 };
    struct arena scratch = { 0 };
    struct step tried;

    setup.arena = &scratch;
    format_picked(&text, step, &ends->picker);

    enum imgpre_status status = buffer_status(&text, setup.error);

    if (status == IMGPRE_OK)
        status = read_step(buffer_text(&text), &tried, setup);
    buffer_free(&text);
    arena_free(&scratch);
    return status;
}

enum imgpre_status try_ranges(const struct step *step, const struct step_setup *setup)
{
    /* These meet every pair of ranges in all four ways, for options that bound each other. */
    for (int odd_one = -1, count = 0; odd_one < count; odd_one++) {
        struct end_picker lows = { { pick_end }, false, odd_one };
        struct end_picker highs = { { pick_end }, true, odd_one };

        TRY(try_ends(step, &lows, *setup));
        TRY(try_ends(step, &highs, *setup));
        count = lows.count;
        if (count > MAX_RANGES)
            return fail(setup->error, IMGPRE_ERR_ARGUMENT, "a step takes at most %d ranges",
                        MAX_RANGES);
    }
    return IMGPRE_OK;
}

static bool cut_copy(const void *args, struct extent image, size_t index, struct cutout *cutout)
{
    const struct chain_options *options = args;

    if (index >= (size_t)options->copies)
        return false;
    cutout->rect = (struct rect){ 0, 0, image.width, image.height };
    snprintf(cutout->suffix, sizeof cutout->suffix, "_c%zu", index);
    return true;
}

const struct step_type step_copies = { .name = "--copies", .geometric = true, .cut = cut_copy };
