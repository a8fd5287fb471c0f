#include "items/selection.h"

#include <stdlib.h>

#include "base/hash.h"
#include "base/size.h"

struct ranked {
    uint64_t rank;
    size_t index;
};

static int compare_ranks(const void *a, const void *b)
{
    const struct ranked *left = a;
    const struct ranked *right = b;

    if (left->rank != right->rank)
        return left->rank < right->rank ? -1 : 1;
    return compare_sizes(&left->index, &right->index);
}

/* A rank depends on the seed and the name alone, so other files never change an item's luck. */
static enum imgpre_status order_by_rank(size_t *order, size_t count, const struct item_list *list,
                                        uint64_t seed, uint64_t epoch, struct imgpre_error *error)
{
    struct ranked *ranked = calloc(max_size(count, 1), sizeof *ranked);

    if (!ranked)
        return fail_memory(error);
    for (size_t i = 0; i < count; i++) {
        const char *name = item_list_at(list, order[i])->name;

        ranked[i] = (struct ranked){ hash_item_key(seed, epoch, name), order[i] };
    }
    qsort(ranked, count, sizeof *ranked, compare_ranks);
    for (size_t i = 0; i < count; i++)
        order[i] = ranked[i].index;
    free(ranked);
    return IMGPRE_OK;
}

static enum imgpre_status check_possible(const struct item_list *list,
                                         const struct batch_options *options,
                                         struct imgpre_error *error)
{
    const char *option = options->sample ? "--sample or --preview" : NULL;

    if (options->shuffle)
        option = "--shuffle";
    if (options->part.count)
        option = "--part";
    if (list->piped.is_stream && option)
        return fail(error, IMGPRE_ERR_ARGUMENT,
                    "%s needs the whole list, which a stream cannot give; %s", option,
                    piped_input_remedy(&list->piped));
    if (list->compressed && options->shuffle)
        return fail(error, IMGPRE_ERR_ARGUMENT,
                    "%.400s: a compressed tar can be read only in order, so not with --shuffle; "
                    "decompress it to a plain .tar",
                    list->compressed);
    return IMGPRE_OK;
}

/* Pages that are joined again must be in one part. */
static size_t start_of_part(const struct item_list *list, const struct batch_options *options,
                            int index, size_t count)
{
    size_t start = part_start(options->part, index, count);

    while (options->joins_pages && start < count && item_is_later_frame(item_list_at(list, start)))
        start++;
    return start;
}

enum imgpre_status selection_make(struct selection *selection, const struct item_list *list,
                                  const struct batch_options *options, struct imgpre_error *error)
{
    TRY(check_possible(list, options, error));

    bool is_sampled = options->sample && options->sample < list->count;
    size_t count = is_sampled ? (size_t)options->sample : list->count;
    size_t *order = calloc(max_size(list->count, 1), sizeof *order);

    *selection = (struct selection){ .order = order, .whole_count = count, .count = count };
    if (!order)
        return fail_memory(error);

    for (size_t i = 0; i < list->count; i++)
        order[i] = i;
    /* Every epoch has the same sample. */
    if (is_sampled)
        TRY(order_by_rank(order, list->count, list, options->seed, 0, error));
    if (options->shuffle)
        TRY(order_by_rank(order, count, list, options->seed, options->epoch, error));
    else if (is_sampled)
        qsort(order, count, sizeof *order, compare_sizes);

    if (options->part.count) {
        selection->first = start_of_part(list, options, options->part.index, count);
        selection->count =
            start_of_part(list, options, options->part.index + 1, count) - selection->first;
    }
    return IMGPRE_OK;
}

void selection_free(struct selection *selection)
{
    free(selection->order);
    selection->order = NULL;
}
