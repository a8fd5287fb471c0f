#include "chain/chain.h"

#include <stdlib.h>
#include <string.h>

#include "base/number.h"
#include "base/suggest.h"
#include "chain/step_files.h"
#include "steps/tensor/tensorize.h"

static const char *const alpha_names[] = { "white", "black", "drop", NULL };

const struct param chain_params[] = {
    { .name = "alpha",
      .type = PARAM_CHOICE,
      .choices = alpha_names,
      .default_text = "white",
      .offset = offsetof(struct chain_options, plan.alpha),
      .help = "where alpha must go, lay the image over this colour, or drop the channel" },
    { .name = "no-orient",
      .type = PARAM_FLAG,
      .offset = offsetof(struct chain_options, no_orient),
      .help = "leave the pixels as stored, and keep the EXIF orientation in the output" },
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
      .help = "the label that replaces every fill under --mask" },
    { .name = "fast-decode",
      .type = PARAM_FLAG,
      .offset = offsetof(struct chain_options, fast_decode),
      .help = "decode JPEG at reduced size before a shrink; changes the pixels a little" },
    { .name = "max-pixels",
      .type = PARAM_COUNT,
      .value_name = "N",
      .positive = true,
      .default_text = "500000000",
      .offset = offsetof(struct chain_options, plan.max_pixels),
      .help = "refuse an input, a result or a buffer with more pixels than this" },
    { 0 },
};

static enum imgpre_status read_environment(struct imgpre_chain *chain, struct imgpre_error *error)
{
    const char *strip_rows = getenv("IMGPRE_STRIP_ROWS");
    uint64_t rows = 0;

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

void imgpre_chain_free(struct imgpre_chain *chain)
{
    if (!chain)
        return;
    buffer_free(&chain->recipe);
    arena_free(&chain->arena);
    free(chain);
}

static enum imgpre_status add_step(struct imgpre_chain *chain, const struct step_type *type,
                                   struct param_set **options, struct imgpre_error *error)
{
    struct step *step = arena_zalloc(&chain->arena, 1, sizeof *step);
    void *args = arena_zalloc(&chain->arena, 1, type->args_size);
    struct step **end = &chain->steps;

    if (!step || !args)
        return fail_memory(error);
    if (++chain->step_count > MAX_STEPS)
        return fail(error, IMGPRE_ERR_ARGUMENT, "a chain has at most %d steps", MAX_STEPS);
    while (*end)
        end = &(*end)->next;
    *end = step;
    step->type = type;
    *options = &step->options;
    return param_set_init(&step->options, type->params, args, &chain->arena, error);
}

enum imgpre_status chain_add(struct imgpre_chain *chain, const char *name,
                             struct param_set **options, struct imgpre_error *error)
{
    const struct step_type *type = step_find(name);

    *options = NULL;
    if (chain->tensorize)
        return fail(error, IMGPRE_ERR_ARGUMENT, "tensorize ends a chain; put '%.60s' before it",
                    name);
    if (type)
        return add_step(chain, type, options, error);
    if (strcmp(name, "tensorize") != 0)
        return IMGPRE_OK;

    chain->tensorize = arena_zalloc(&chain->arena, 1, sizeof *chain->tensorize);
    if (!chain->tensorize)
        return fail_memory(error);
    *options = &chain->tensorize->options;
    return param_set_init(*options, tensorize_params, chain->tensorize, &chain->arena, error);
}

static enum imgpre_status refuse_step(const char *name, struct imgpre_error *error)
{
    struct suggestion nearest = { .typed = name };

    suggestion_offer(&nearest, "tensorize");
    for (const struct step_type *const *type = step_registry; *type; type++)
        suggestion_offer(&nearest, (*type)->name);
    if (nearest.best)
        return fail(error, IMGPRE_ERR_ARGUMENT, "unknown step '%.60s'; did you mean '%s'?", name,
                    nearest.best);
    return fail(error, IMGPRE_ERR_ARGUMENT, "unknown step '%.60s'", name);
}

enum imgpre_status chain_add_text(struct imgpre_chain *chain, const char *text,
                                  struct imgpre_error *error)
{
    struct param_set *const common[] = { &chain->option_set, NULL };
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

static void add_to_recipe(struct buffer *recipe, const char *name, const struct param_set *options)
{
    buffer_printf(recipe, "%s%s", recipe->size ? " + " : "", name);
    param_set_format(recipe, options);
}

static enum imgpre_status write_recipe(struct imgpre_chain *chain, struct imgpre_error *error)
{
    struct param_set common = chain->option_set;

    for (const struct step *step = chain->steps; step; step = step->next)
        add_to_recipe(&chain->recipe, step->type->name, &step->options);
    if (chain->tensorize)
        add_to_recipe(&chain->recipe, "tensorize", &chain->tensorize->options);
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

enum imgpre_status chain_settle(struct imgpre_chain *chain, struct imgpre_error *error)
{
    struct step_setup setup = step_files_setup(chain, error);

    if (param_given(&chain->option_set, "mask-fill") && !chain->options.plan.mask)
        return fail(error, IMGPRE_ERR_ARGUMENT, "--mask-fill needs --mask; images take --fill");
    if (chain->tensorize) {
        TRY(blame("tensorize", tensorize_check_typed(chain, error), error));
        TRY(blame("tensorize", tensorize_expand_preset(chain, error), error));
    }

    /* Before the setups, which may rework their values. */
    TRY(write_recipe(chain, error));
    for (const struct step *step = chain->steps; step; step = step->next) {
        setup.options = &step->options;
        if (step->type->setup)
            TRY(blame(step->type->name, step->type->setup(step->options.args, &setup), error));
    }
    return chain->tensorize ? blame("tensorize", tensorize_setup(chain, error), error) : IMGPRE_OK;
}

void chain_plan(const struct imgpre_chain *chain, struct plan *plan)
{
    for (const struct step *step = chain->steps; step; step = step->next) {
        if (plan->status != IMGPRE_OK)
            return;
        if (step->type->geometric || !plan->options->mask)
            step->type->plan(plan, step->options.args);
        if (plan->status != IMGPRE_OK)
            error_prefix(plan->error, "%s", step->type->name);
    }
    if (chain->tensorize && plan->status == IMGPRE_OK)
        tensorize_plan(chain->tensorize, plan);
}
