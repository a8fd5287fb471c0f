#include "batch/loader/schedule.h"

#include <stdlib.h>
#include <string.h>

/* Some indices into the list. */
struct items {
    size_t *indices;
    size_t count;
};

static struct forecast forecast_of(const struct schedule *schedule, size_t index)
{
    if (!schedule->survey)
        return (struct forecast){ .results = (uint32_t)schedule->loader->copies };
    return schedule->survey->items[index];
}

static size_t batch_size(const struct schedule *schedule)
{
    return (size_t)schedule->loader->options.batch_size;
}

/* The items of one size that wait for their run to be complete. */
struct bucket {
    struct extent size;
    uint64_t results;
    struct buffer waiting; /* of size_t */
};

/* NULL if memory runs out. */
static struct bucket *find_bucket(struct buffer *buckets, struct extent size)
{
    for (size_t i = 0; i < buckets->size / sizeof(struct bucket); i++) {
        struct bucket *bucket = (struct bucket *)buckets->data + i;

        if (extents_equal(bucket->size, size))
            return bucket;
    }

    struct bucket *added = buffer_extend(buckets, sizeof *added);

    if (added)
        *added = (struct bucket){ .size = size };
    return added;
}

static void pour(struct bucket *bucket, size_t **out)
{
    if (bucket->waiting.size)
        memcpy(*out, bucket->waiting.data, bucket->waiting.size);
    *out += bucket->waiting.size / sizeof **out;
    buffer_truncate(&bucket->waiting, 0);
}

/* Puts each run where its last item was, and those that stay incomplete at the end. */
static enum imgpre_status group_by_size(const struct schedule *schedule, struct items items,
                                        struct imgpre_error *error)
{
    struct buffer buckets = { 0 };
    size_t *out = items.indices;
    bool has_memory = true;

    for (size_t i = 0; i < items.count && has_memory; i++) {
        struct forecast forecast = forecast_of(schedule, items.indices[i]);
        struct bucket *bucket = find_bucket(&buckets, forecast.size);

        if (bucket) {
            buffer_add(&bucket->waiting, &items.indices[i], sizeof(size_t));
            bucket->results += forecast.results;
        }
        has_memory = bucket && !bucket->waiting.failed;
        if (has_memory && bucket->results % batch_size(schedule) == 0)
            pour(bucket, &out);
    }
    for (size_t i = 0; i < buckets.size / sizeof(struct bucket); i++) {
        struct bucket *bucket = (struct bucket *)buckets.data + i;

        pour(bucket, &out);
        buffer_free(&bucket->waiting);
    }
    buffer_free(&buckets);
    return has_memory ? IMGPRE_OK : fail_memory(error);
}

/* Takes the first run off `rest`, and gives the number of its batches. */
static uint64_t take_run(const struct schedule *schedule, struct items *rest, struct items *run)
{
    size_t full = batch_size(schedule);
    struct extent size = { 0 };
    uint64_t results = 0;

    *run = (struct items){ rest->indices, 0 };
    while (run->count < rest->count && (results == 0 || results % full != 0)) {
        struct forecast forecast = forecast_of(schedule, run->indices[run->count]);

        if (schedule->loader->groups_sizes && results && !extents_equal(forecast.size, size))
            break;
        size = forecast.size;
        results += forecast.results;
        run->count++;
    }
    rest->indices += run->count;
    rest->count -= run->count;
    return (results + (schedule->loader->options.drop_last ? 0 : full - 1)) / full;
}

static uint64_t count_batches(const struct schedule *schedule, struct items items)
{
    struct items run;
    uint64_t count = 0;

    while (items.count)
        count += take_run(schedule, &items, &run);
    return count;
}

/* Orders each part's items, and gives the number of batches that every part is to have. */
static enum imgpre_status arrange_parts(const struct schedule *schedule,
                                        const struct selection *selection, struct part part,
                                        uint64_t *agreed, struct imgpre_error *error)
{
    bool drops = schedule->loader->options.drop_last;

    part.count = max_int(part.count, 1);
    for (int index = 0; index < part.count; index++) {
        size_t first = part_start(part, index, selection->whole_count);
        struct items items = { selection->order + first,
                               part_start(part, index + 1, selection->whole_count) - first };

        if (schedule->loader->groups_sizes)
            TRY(group_by_size(schedule, items, error));

        uint64_t count = count_batches(schedule, items);

        if (index == 0 || (drops ? count < *agreed : count > *agreed))
            *agreed = count;
    }
    return IMGPRE_OK;
}

static void append(struct schedule *schedule, struct items items)
{
    memcpy(schedule->order + schedule->count, items.indices, items.count * sizeof(size_t));
    schedule->count += items.count;
}

/* Batches that the part's own items cannot give are dealt out too, and come from repeats. */
static void deal_runs(struct schedule *schedule, struct items items, uint64_t batches_left)
{
    for (size_t turn = 0; items.count || batches_left; turn++) {
        struct items run = { items.indices, 0 };
        uint64_t batches = items.count ? take_run(schedule, &items, &run) : 1;

        if (batches > batches_left)
            batches = batches_left;
        batches_left -= batches;
        if (turn % schedule->turn.workers == schedule->turn.worker) {
            append(schedule, run);
            schedule->batch_count += batches;
        }
    }
    schedule->own_count = schedule->count;
}

static enum imgpre_status sum_results(struct schedule *schedule, struct imgpre_error *error)
{
    uint64_t *sums = calloc(schedule->count + 1, sizeof *sums);

    if (!sums)
        return fail_memory(error);
    for (size_t i = 0; i < schedule->count; i++)
        sums[i + 1] = sums[i] + forecast_of(schedule, schedule->order[i]).results;
    schedule->results_before = sums;
    return IMGPRE_OK;
}

static enum imgpre_status fill(struct schedule *schedule, const struct selection *selection,
                               struct part part, struct imgpre_error *error)
{
    size_t repeats = loader_has_parts(schedule->loader) ? selection->whole_count : 0;
    size_t *own = selection->order + selection->first;
    uint64_t agreed = 0;

    schedule->order = calloc(selection->count + repeats + 1, sizeof *schedule->order);
    if (!schedule->order)
        return fail_memory(error);
    TRY(arrange_parts(schedule, selection, part, &agreed, error));
    deal_runs(schedule, (struct items){ own, selection->count }, agreed);
    if (repeats) {
        append(schedule, (struct items){ own, repeats - selection->first });
        append(schedule, (struct items){ selection->order, selection->first });
    }
    return schedule->survey ? sum_results(schedule, error) : IMGPRE_OK;
}

enum imgpre_status schedule_make(struct schedule *schedule, const struct batch_options *options,
                                 struct imgpre_error *error)
{
    if (schedule->loader->options.is_stream) {
        schedule->own_count = schedule->count = SIZE_MAX;
        return IMGPRE_OK;
    }

    struct selection selection = { 0 };
    enum imgpre_status status =
        selection_make(&selection, &schedule->loader->items.list, options, error);

    if (status == IMGPRE_OK)
        status = fill(schedule, &selection, options->part, error);
    selection_free(&selection);
    return status;
}

void schedule_free(struct schedule *schedule)
{
    free(schedule->order);
    free(schedule->results_before);
}

size_t schedule_index(const struct schedule *schedule, size_t position)
{
    size_t run = batch_size(schedule);

    if (schedule->order)
        return schedule->order[position];
    return (position / run * schedule->turn.workers + schedule->turn.worker) * run + position % run;
}

bool schedule_foresees_rows(const struct schedule *schedule)
{
    return !schedule->loader->groups_sizes && (schedule->survey || schedule->loader->copies);
}

uint64_t schedule_results_before(const struct schedule *schedule, size_t position)
{
    return schedule->survey ? schedule->results_before[position]
                            : position * schedule->loader->copies;
}
