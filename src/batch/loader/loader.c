#include "batch/loader/loader.h"

#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/hash.h"
#include "base/size.h"
#include "base/thread_count.h"
#include "chain/draws.h"
#include "chain/parse.h"
#include "items/archives/list.h"

static void keep_warning(void *context, const char *subject, const char *text)
{
    buffer_printf(context, "%s%s%s\n", subject ? subject : "", subject ? ": " : "", text);
}

/* Whether the size that the step gives can differ from draw to draw, for one size before it. */
static bool draws_size(const struct step *step, bool follows_draw)
{
    const struct step_type *type = step->type;
    bool looks_at_pixels = type == step_find("trim") || type == step_find("deskew");

    return (step->is_random || (looks_at_pixels && follows_draw)) && type->geometric &&
           !(type->keeps_size && type->keeps_size(step->options.args));
}

static bool judges_pixels(const struct step *step)
{
    return step->type == step_find("select") && param_given(&step->options, "min-data");
}

/* Finds out whether the number of batches follows from the number of items. */
static enum imgpre_status study_chain(struct imgpre_loader *loader, struct imgpre_error *error)
{
    const struct imgpre_chain *chain = loader->chain;
    bool follows_draw = false;
    bool is_drawn = false;

    loader->copies = chain_has_tiles(chain) ? 0 : (uint64_t)chain->options.copies;
    for (const struct step *step = chain->steps; step; step = step->next) {
        bool is_tile = step->type->cut && step->type != &step_copies;
        bool is_select = step->type == step_find("select");

        is_drawn |= draws_size(step, follows_draw) || (follows_draw && judges_pixels(step));
        follows_draw |= step->is_random;
        loader->groups_sizes |= step->type == step_find("bucket");
        /* Parts would make up with repeats for all that select passes over. */
        loader->info.reads_headers |=
            is_tile || loader->groups_sizes || (is_select && loader_has_parts(loader));
        if (is_tile || is_select || loader->groups_sizes)
            loader->sizes_are_drawn = is_drawn;
    }
    if (loader->groups_sizes && loader->sizes_are_drawn && chain->cut_count)
        return fail(error, IMGPRE_ERR_ARGUMENT,
                    "an image's tiles and --copies go into one bucket, so with those no size may "
                    "be random");
    return IMGPRE_OK;
}

static enum imgpre_status open_stream(struct imgpre_loader *loader, struct imgpre_error *error)
{
    const struct batch_options *options = &loader->options.items;

    loader->info.reads_headers = false;
    if (options->shuffle || options->sample || loader_has_parts(loader) || loader->groups_sizes)
        return fail(error, IMGPRE_ERR_UNSUPPORTED,
                    "--shuffle, --sample, --part and bucket need the whole list, which a stream "
                    "cannot give");
    return IMGPRE_OK;
}

static enum imgpre_status list_given(struct imgpre_loader *loader, struct imgpre_error *error)
{
    for (uint64_t index = 0; index < loader->options.given_count; index++) {
        char name[24];

        snprintf(name, sizeof name, "%" PRIu64, index);
        TRY(item_list_add(&loader->items.list, name, NULL, error));
    }
    return batch_select(&loader->items, error);
}

static enum imgpre_status list_files(struct imgpre_loader *loader, struct imgpre_error *error)
{
    const struct batch_options *options = &loader->options.items;
    const struct item_list *list = &loader->items.list;
    const char *lone = options->input_count == 1 ? options->inputs[0] : NULL;

    /* A slip in the folder's name must not pass for an epoch with one bad file. */
    if (lone && !archive_path_length(lone) && access(lone, R_OK) != 0)
        return fail_errno(error, errno, lone);
    TRY(batch_find(&loader->items, error));
    if (batch_is_stream(&loader->items))
        return fail(error, IMGPRE_ERR_ARGUMENT, "a pipe would last for only one epoch; %s",
                    piped_input_remedy(&list->piped));
    if (list->compressed && loader->groups_sizes)
        return fail(error, IMGPRE_ERR_ARGUMENT,
                    "%.400s: a compressed tar can be read only in order, so not bucket by bucket; "
                    "decompress it to a plain .tar",
                    list->compressed);
    TRY(batch_select(&loader->items, error));
    if (!loader->chain->ending && (loader->items.masks.has_any || options->annotations.input))
        return fail(error, IMGPRE_ERR_ARGUMENT,
                    "masks and boxes become arrays only if the chain ends in tensorize");
    return IMGPRE_OK;
}

static uint64_t take_fingerprint(const struct imgpre_loader *loader)
{
    const struct batch_options *options = &loader->options.items;
    const uint64_t numbers[] = { options->seed,
                                 options->shuffle,
                                 options->sample,
                                 (uint64_t)options->part.count,
                                 (uint64_t)loader->options.batch_size,
                                 loader->options.drop_last };
    uint64_t hash = hash_text(0, buffer_text(&loader->chain->recipe));

    for (size_t i = 0; i < COUNT_OF(numbers); i++)
        hash = hash_next(hash, numbers[i]);
    for (size_t i = 0; i < loader->items.list.count; i++)
        hash = hash_text(hash, item_list_at(&loader->items.list, i)->name);
    return hash;
}

static enum imgpre_status describe(struct imgpre_loader *loader, struct imgpre_error *error)
{
    const struct labels *labels = loader->items.labels;
    size_t count = labels ? labels_class_count(labels) : 0;
    const char **classes = arena_alloc(&loader->chain->arena, count + 1, sizeof *classes);

    if (!classes)
        return fail_memory(error);
    for (size_t id = 0; id < count; id++)
        classes[id] = labels_class_name(labels, id);
    if (loader->chain->warning)
        keep_warning(&loader->warnings, NULL, loader->chain->warning);
    loader->info.classes = classes;
    loader->info.class_count = count;
    loader->info.warnings = loader->warnings.data;
    loader->info.fingerprint = take_fingerprint(loader);
    return buffer_status(&loader->warnings, error);
}

enum imgpre_status loader_open(struct imgpre_loader *loader, const char *chain,
                               const char *const *words, struct imgpre_error *error)
{
    TRY(chain_new(&loader->chain, error));
    TRY(loader_parse(&loader->options, loader->chain, chain, words, error));
    TRY(study_chain(loader, error));
    loader->options.items.jobs = loader_threads(loader, 1);
    loader->observer = (struct observer){ .context = &loader->warnings, .warn = keep_warning };
    loader->items = (struct batch){ &loader->options.items, loader->chain, &loader->observer };
    if (loader->options.is_stream)
        TRY(open_stream(loader, error));
    else if (loader->options.given_count)
        TRY(list_given(loader, error));
    else
        TRY(list_files(loader, error));
    /* Each epoch makes its own. */
    selection_free(&loader->items.selection);
    return describe(loader, error);
}

void loader_close(struct imgpre_loader *loader)
{
    free(loader->survey);
    batch_close(&loader->items);
    buffer_free(&loader->warnings);
    chain_free(loader->chain);
}

int loader_threads(const struct imgpre_loader *loader, int workers)
{
    return loader->options.jobs ? loader->options.jobs : max_int(default_jobs() / workers, 1);
}
