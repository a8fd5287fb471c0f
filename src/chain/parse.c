#include "chain/parse.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "base/number.h"
#include "base/suggest.h"
#include "chain/draws.h"
#include "chain/models/presets.h"
#include "chain/step_files.h"
#include "codecs/profile/profile.h"
#include "steps/other_names.h"

static const char *const alpha_names[] = { "white", "black", "drop", NULL };

const struct param chain_params[] = {
    { .name = "alpha",
      .type = PARAM_CHOICE,
      .choices = alpha_names,
      .default_text = "white",
      .offset = offsetof(struct chain_options, plan.alpha),
      .help = "where alpha must go, lay the image over this colour, or drop the channel" },
    { .name = "bands",
      .type = PARAM_NUMBERS,
      .value_name = "N,...",
      .whole = true,
      .max = MAX_CHANNELS - 1,
      .max_count = MAX_CHANNELS,
      .offset = offsetof(struct chain_options, bands),
      .help = "read only these channels of each image, in this order; the first is 0" },
    { .name = "no-orient",
      .type = PARAM_FLAG,
      .offset = offsetof(struct chain_options, no_orient),
      .help = "leave the pixels as stored, and keep the EXIF orientation in the output" },
    { .name = "srgb",
      .type = PARAM_FLAG,
      .offset = offsetof(struct chain_options, srgb),
      .help = "convert the colours from the file's profile to sRGB, before any step" },
    { .name = "mask",
      .type = PARAM_FLAG,
      .offset = offsetof(struct chain_options, plan.mask),
      .help = "read label images; only geometric steps run, and take the nearest pixel" },
    { .name = "mask-fill",
      .type = PARAM_INT,
      .value_name = "V",
      .max = 65535,
      .default_text = "255",
      .offset = offsetof(struct chain_options, plan.mask_fill),
      .help = "the label that replaces every fill in a mask" },
    { .name = "fast-decode",
      .type = PARAM_FLAG,
      .offset = offsetof(struct chain_options, fast_decode),
      .help = "decode JPEG at reduced size before a shrink; changes the pixels a little" },
    { .name = "copies",
      .type = PARAM_INT,
      .value_name = "N",
      .min = 1,
      .max = MAX_COPIES,
      .default_text = "1",
      .offset = offsetof(struct chain_options, copies),
      .help = "give N results of each image, each with its own draws, from one decode" },
    { .name = "max-pixels",
      .type = PARAM_COUNT,
      .value_name = "N",
      .positive = true,
      .default_text = "500000000",
      .offset = offsetof(struct chain_options, plan.max_pixels),
      .help = "refuse an input, a result or a buffer with more pixels than this" },
    { 0 },
};

const struct param chance_params[] = {
    { .name = "chance",
      .type = PARAM_REAL,
      .value_name = "P",
      .max = 1,
      .default_text = "1",
      .percent = PERCENT_OF_ONE,
      .offset = offsetof(struct step, chance),
      .help = "do this step to an image with this probability" },
    { 0 },
};

static enum imgpre_status read_environment(struct imgpre_chain *chain, struct imgpre_error *error)
{
    const char *strip_rows = getenv("IMGPRE_STRIP_ROWS");
    const char *fast_jpeg = getenv("IMGPRE_FAST_JPEG");
    uint64_t rows = 0;

    /* Our portable transforms lose to the older vector instructions that libjpeg-turbo uses. */
    if (!fast_jpeg || !*fast_jpeg)
        fast_jpeg = cpu_detect() == CPU_C ? "0" : "1";
    chain->libjpeg_only = strcmp(fast_jpeg, "0") == 0;
    if (!chain->libjpeg_only && strcmp(fast_jpeg, "1") != 0)
        return fail(error, IMGPRE_ERR_ARGUMENT, "IMGPRE_FAST_JPEG must be 0 or 1");
    if (strip_rows && *strip_rows && (!number_parse_unsigned(strip_rows, &rows) || rows > 65536))
        return fail(error, IMGPRE_ERR_ARGUMENT, "IMGPRE_STRIP_ROWS must be from 0 to 65536");
    chain->strip_rows = (int)rows;
    TRY(cpu_choose(&chain->cpu, error));
    dsp_init(&chain->dsp, chain->cpu);
    return IMGPRE_OK;
}

enum imgpre_status chain_new(struct imgpre_chain **chain, struct imgpre_error *error)
{
    struct imgpre_chain *made = calloc(1, sizeof *made);

    *chain = made;
    if (!made)
        return fail_memory(error);
    TRY(read_environment(made, error));
    return param_set_init(&made->option_set, chain_params, &made->options, &made->arena, error);
}

void chain_free(struct imgpre_chain *chain)
{
    if (!chain)
        return;
    buffer_free(&chain->recipe);
    arena_free(&chain->arena);
    free(chain);
}

static enum imgpre_status append_step(struct imgpre_chain *chain, struct step *step,
                                      struct imgpre_error *error)
{
    struct step **end = &chain->steps;

    if (++chain->step_count > MAX_STEPS)
        return fail(error, IMGPRE_ERR_ARGUMENT, "a chain has at most %d steps", MAX_STEPS);
    if (step->type->cut && ++chain->cut_count > MAX_CUTS)
        return fail(error, IMGPRE_ERR_ARGUMENT, "a chain has at most %d steps such as %s", MAX_CUTS,
                    step->type->name);
    while (*end)
        end = &(*end)->next;
    *end = step;
    return IMGPRE_OK;
}

enum imgpre_status chain_add(struct imgpre_chain *chain, const char *name,
                             struct param_set **options, struct imgpre_error *error)
{
    const struct step_type *type = step_find(name);

    *options = NULL;
    if (chain->ending)
        return fail(error, IMGPRE_ERR_ARGUMENT, "%s ends a chain; put '%.60s' before it",
                    chain->ending->type->name, name);
    if (!type)
        return IMGPRE_OK;

    struct step *step = arena_zalloc(&chain->arena, 1, sizeof *step);
    void *args = arena_zalloc(&chain->arena, 1, type->args_size);

    if (!step || !args)
        return fail_memory(error);
    *step = (struct step){ .type = type, .place = chain->step_count };
    if (type->sink)
        chain->ending = step;
    else
        TRY(append_step(chain, step, error));
    *options = &step->options;
    TRY(param_set_init(&step->options, type->params, args, &chain->arena, error));
    step->options.takes_ranges = !type->sink && !type->cut;
    step->options.more = &step->chance_option;
    return param_set_init(&step->chance_option, chance_params, step, &chain->arena, error);
}

static enum imgpre_status refuse_step(const char *name, struct imgpre_error *error)
{
    struct suggestion nearest = { .typed = name };

    if (step_known_as(name))
        return fail(error, IMGPRE_ERR_ARGUMENT, "unknown step '%s'; did you mean %s?", name,
                    step_known_as(name));
    suggestion_offer_steps(&nearest);
    if (nearest.best)
        return fail(error, IMGPRE_ERR_ARGUMENT, "unknown step '%.60s'; did you mean '%s'?", name,
                    nearest.best);
    return fail(error, IMGPRE_ERR_ARGUMENT, "unknown step '%.60s'", name);
}

enum imgpre_status chain_add_text(struct imgpre_chain *chain, const char *text,
                                  struct param_set *const *common, struct imgpre_error *error)
{
    struct scanner scanner = { .common = common, .arena = &chain->arena, .error = error };

    TRY(split_words(text, &chain->arena, &scanner.words, error));
    for (bool more = true; more;) {
        const char *name;
        struct param_set *options;

        TRY(scan_name(&scanner, &name));
        if (!name)
            return fail(error, IMGPRE_ERR_ARGUMENT, "a step is missing; 'convert' changes nothing");
        TRY(chain_add(chain, name, &options, error));
        if (!options)
            return refuse_step(name, error);

        enum imgpre_status status = scan_step(&scanner, options, &more);

        if (status != IMGPRE_OK) {
            error_prefix(error, "%s", name);
            return status;
        }
    }
    return IMGPRE_OK;
}

static enum imgpre_status add_text(struct imgpre_chain *chain, const char *text,
                                   struct imgpre_error *error)
{
    return chain_add_text(chain, text, (struct param_set *[]){ &chain->option_set, NULL }, error);
}

static enum imgpre_status add_to_recipe(struct imgpre_chain *chain, struct step *step,
                                        struct imgpre_error *error)
{
    struct buffer *recipe = &chain->recipe;

    buffer_add_text(recipe, recipe->size ? " + " : "");

    size_t start = recipe->size;

    buffer_add_text(recipe, step->type->name);
    param_set_format(recipe, &step->options);
    step->text = arena_text(&chain->arena, buffer_text(recipe) + start, recipe->size - start);
    param_set_format(recipe, &step->chance_option);
    return step->text ? IMGPRE_OK : fail_memory(error);
}

static enum imgpre_status write_recipe(struct imgpre_chain *chain, struct imgpre_error *error)
{
    struct param_set common = chain->option_set;

    for (struct step *step = chain->steps; step; step = step->next)
        TRY(add_to_recipe(chain, step, error));
    if (chain->ending)
        TRY(add_to_recipe(chain, chain->ending, error));
    if (chain->recipe.size == 0)
        buffer_add_text(&chain->recipe, "convert");

    /* A limit changes no pixel, so a run may be resumed with a higher one. */
    param_forget(&common, "max-pixels");
    param_set_format(&chain->recipe, &common);
    return buffer_status(&chain->recipe, error);
}

/* Whatever is wrong with a step's options or files, the chain as typed is at fault. */
static enum imgpre_status blame(const char *name, enum imgpre_status status,
                                struct imgpre_error *error)
{
    if (status == IMGPRE_OK || status == IMGPRE_ERR_MEMORY)
        return status;
    error_prefix(error, "%s", name);
    return IMGPRE_ERR_ARGUMENT;
}

static enum imgpre_status check_chance(const struct step *step, struct imgpre_error *error)
{
    const struct step_type *type = step->type;

    if (!step->chance_option.given || !type->geometric ||
        (type->keeps_size && type->keeps_size(step->options.args)))
        return IMGPRE_OK;
    return fail(error, IMGPRE_ERR_ARGUMENT, "%s: --chance is only for steps that keep the size",
                type->name);
}

static enum imgpre_status expand_preset(struct imgpre_chain *chain, struct imgpre_error *error)
{
    const struct step *typed = chain->ending;
    struct step_setup setup = step_files_setup(chain, &typed->options, error);
    struct buffer text = { 0 };

    TRY(check_chance(typed, error));

    enum imgpre_status status = preset_expand(&setup, &text);

    if (status == IMGPRE_OK) {
        chain->ending = NULL;
        status = add_text(chain, buffer_text(&text), error);
    }
    if (status == IMGPRE_OK && chain->ending)
        preset_settle(&typed->options, &chain->ending->options);
    buffer_free(&text);
    return blame(typed->type->name, status, error);
}

static enum imgpre_status set_up_step(struct imgpre_chain *chain, struct step *step,
                                      struct imgpre_error *error)
{
    const struct step_type *type = step->type;
    struct step_setup setup = step_files_setup(chain, &step->options, error);
    bool has_ranges = param_set_has_ranges(&step->options);

    TRY(check_chance(step, error));
    for (const struct step *other = chain->steps; other && other != step; other = other->next)
        setup.previous = other->type;
    if (has_ranges)
        TRY(blame(type->name, try_ranges(step, &setup), error));
    else if (type->setup)
        TRY(blame(type->name, type->setup(step->options.args, &setup), error));
    step->is_random =
        has_ranges || step->chance_option.given || step_type_draws(type, step->options.args);
    chain->is_random |= step->is_random;
    return IMGPRE_OK;
}

/* Copies part just before the first draw, so that they share the work up to there. */
static enum imgpre_status insert_copies(struct imgpre_chain *chain, struct imgpre_error *error)
{
    struct step **place = &chain->steps;

    while (*place && !(*place)->is_random)
        place = &(*place)->next;

    const struct step copies = {
        .type = &step_copies, .options.args = &chain->options, .place = -1, .next = *place
    };

    *place = arena_copy(&chain->arena, &copies, sizeof copies);
    chain->cut_count++;
    if (!chain->is_random)
        chain->warning = "no step is random, so an image's --copies are all alike";
    return *place ? IMGPRE_OK : fail_memory(error);
}

enum imgpre_status chain_settle(struct imgpre_chain *chain, struct imgpre_error *error)
{
    if (param_given(&chain->option_set, "mask-fill") && !chain->options.plan.mask &&
        !chain->may_have_masks)
        return fail(error, IMGPRE_ERR_ARGUMENT, "--mask-fill needs --mask; images take --fill");
    if (chain->options.srgb)
        TRY(profiles_require(error));
    if (chain->ending && preset_is_named(&chain->ending->options))
        TRY(expand_preset(chain, error));

    /* Before the setups, which may rework their values. */
    TRY(write_recipe(chain, error));
    for (struct step *step = chain->steps; step; step = step->next)
        TRY(set_up_step(chain, step, error));
    if (chain->ending)
        TRY(set_up_step(chain, chain->ending, error));
    return chain->options.copies > 1 ? insert_copies(chain, error) : IMGPRE_OK;
}

enum imgpre_status chain_note_seed(struct imgpre_chain *chain, uint64_t seed, uint64_t epoch,
                                   struct imgpre_error *error)
{
    if (chain->is_random && seed)
        buffer_printf(&chain->recipe, " --seed %" PRIu64, seed);
    if (chain->is_random && epoch)
        buffer_printf(&chain->recipe, " --epoch %" PRIu64, epoch);
    return buffer_status(&chain->recipe, error);
}

enum imgpre_status chain_parse(const char *text, struct imgpre_chain **chain,
                               struct imgpre_error *error)
{
    enum imgpre_status status = chain_new(chain, error);

    if (status == IMGPRE_OK)
        status = add_text(*chain, text, error);
    if (status == IMGPRE_OK)
        status = chain_settle(*chain, error);
    if (status != IMGPRE_OK) {
        chain_free(*chain);
        *chain = NULL;
    }
    return status;
}
