#include "batch/loader/options.h"

#include <string.h>

#include "base/size.h"
#include "chain/parse.h"
#include "items/option_tables.h"

static const struct param loader_params[] = {
    { .name = "batch-size",
      .type = PARAM_INT,
      .min = 1,
      .max = 1 << 20,
      .default_text = "1",
      .offset = offsetof(struct loader_options, batch_size) },
    { .name = "drop-last",
      .type = PARAM_FLAG,
      .offset = offsetof(struct loader_options, drop_last) },
    { .name = "prefetch",
      .type = PARAM_INT,
      .min = 1,
      .max = 1024,
      .default_text = "2",
      .offset = offsetof(struct loader_options, prefetch) },
    { .name = "jobs",
      .letter = 'j',
      .type = PARAM_INT,
      .min = 1,
      .max = 1024,
      .offset = offsetof(struct loader_options, jobs) },
    { .name = "items",
      .type = PARAM_COUNT,
      .positive = true,
      .group = 1,
      .offset = offsetof(struct loader_options, given_count) },
    { .name = "stream",
      .type = PARAM_FLAG,
      .group = 1,
      .offset = offsetof(struct loader_options, is_stream) },
    { 0 },
};

enum { SET_LOADER, SET_INPUT, SET_LABELS, SET_MASKS, SET_ANNOTATIONS, SET_COUNT };

static const struct param *const tables[SET_COUNT] = {
    loader_params, input_params, label_params, mask_params, annotation_params,
};

/* The first of `names` that was typed, or NULL. */
static const char *first_given(const struct param_set sets[SET_COUNT], const char *const *names)
{
    const char *name = NULL;

    for (int i = 0; i < SET_COUNT && !name; i++)
        name = param_first_given(&sets[i], names);
    return name;
}

static enum imgpre_status refuse_pipe(const struct operand *operand, struct imgpre_error *error)
{
    if (strcmp(operand->word, "-") != 0)
        return IMGPRE_OK;
    return fail(error, IMGPRE_ERR_ARGUMENT,
                "a loader does not read standard input, which would last for only one epoch");
}

/* The options point into the words, which the caller need not keep. */
static enum imgpre_status keep_words(struct scanner *scanner, const char *const *words)
{
    size_t count = 0;

    while (words[count])
        count++;

    const char **kept = arena_zalloc(scanner->arena, count + 1, sizeof *kept);

    scanner->words = kept;
    scanner->operands = arena_alloc(scanner->arena, count + 1, sizeof *scanner->operands);
    if (!kept || !scanner->operands)
        return fail_memory(scanner->error);
    for (size_t i = 0; i < count; i++) {
        kept[i] = arena_text(scanner->arena, words[i], strlen(words[i]));
        if (!kept[i])
            return fail_memory(scanner->error);
    }
    return IMGPRE_OK;
}

static enum imgpre_status scan_words(struct batch_options *items, struct arena *arena,
                                     const char *const *words, struct param_set *const *common,
                                     struct imgpre_error *error)
{
    struct scanner scanner = {
        .common = common, .check_operand = refuse_pipe, .arena = arena, .error = error
    };
    bool has_plus;

    TRY(keep_words(&scanner, words));
    TRY(scan_step(&scanner, NULL, &has_plus));
    if (has_plus)
        return fail(error, IMGPRE_ERR_ARGUMENT, "steps belong in the chain, not among the inputs");
    items->inputs = scanner.operands;
    items->input_count = scanner.operand_count;
    return IMGPRE_OK;
}

static enum imgpre_status check_options(const struct loader_options *options,
                                        const struct param_set sets[SET_COUNT],
                                        struct imgpre_error *error)
{
    static const char *const of_outputs[] = { "manifest", "masks-out", NULL };
    static const char *const of_files[] = { "files-from",  "root",   "labels", "masks",
                                            "annotations", "frames", NULL };
    const struct batch_options *items = &options->items;

    TRY(check_label_options(&sets[SET_LABELS], error));
    if (first_given(sets, of_outputs))
        return fail(error, IMGPRE_ERR_ARGUMENT,
                    "--%s does not apply to a loader, which writes nothing",
                    first_given(sets, of_outputs));
    if (param_given(&sets[SET_INPUT], "epoch"))
        return fail(error, IMGPRE_ERR_ARGUMENT,
                    "--epoch does not apply to a loader; each epoch is given its number");
    if (!items_are_given(options) && !items->input_count && !items->files_from)
        return fail(error, IMGPRE_ERR_ARGUMENT, "no input; name files, folders or archives");
    if (items_are_given(options) && items->input_count)
        return fail(error, IMGPRE_ERR_ARGUMENT, "items that are given cannot be mixed with files");
    if (items_are_given(options) && first_given(sets, of_files))
        return fail(error, IMGPRE_ERR_ARGUMENT, "--%s is for files, not for items that are given",
                    first_given(sets, of_files));
    return IMGPRE_OK;
}

static enum imgpre_status settle_masks(struct companion_options *companions,
                                       struct imgpre_chain *chain, const struct param_set *masks,
                                       struct imgpre_error *error)
{
    static const char *const of_masks[] = { "masks", "mask-map", "mask-dtype", NULL };

    chain->may_have_masks = !chain->options.plan.mask;
    companions->mask_use = chain->may_have_masks ? MASKS_WRITTEN : MASKS_ARE_ITEMS;
    companions->mask_option = param_first_given(masks, of_masks);
    if (companions->mask_option && !chain->may_have_masks)
        return fail(error, IMGPRE_ERR_ARGUMENT, "--mask and --%s exclude each other; keep one",
                    companions->mask_option);
    return IMGPRE_OK;
}

/* One training script serves for a single process too, so "auto" needs no launcher here. */
static enum imgpre_status settle_part(struct batch_options *options, struct imgpre_error *error)
{
    const char *launcher;

    if (options->part_text && strcmp(options->part_text, "auto") == 0 && !part_has_launcher())
        options->part_text = NULL;
    return options->part_text ? part_parse(options->part_text, &options->part, &launcher, error)
                              : IMGPRE_OK;
}

enum imgpre_status loader_parse(struct loader_options *options, struct imgpre_chain *chain,
                                const char *text, const char *const *words,
                                struct imgpre_error *error)
{
    struct param_set sets[SET_COUNT];
    struct param_set *common[SET_COUNT + 2] = { 0 };

    for (int i = 0; i < SET_COUNT; i++) {
        void *values = i == SET_LOADER ? (void *)options : &options->items;

        TRY(param_set_init(&sets[i], tables[i], values, &chain->arena, error));
        common[i] = &sets[i];
    }
    common[SET_COUNT] = &chain->option_set;
    TRY(chain_add_text(chain, text, common, error));
    TRY(scan_words(&options->items, &chain->arena, words, common, error));
    TRY(check_options(options, sets, error));
    TRY(settle_masks(&options->items.companions, chain, &sets[SET_MASKS], error));
    TRY(settle_part(&options->items, error));
    return chain_settle(chain, error);
}
