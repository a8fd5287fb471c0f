#include "jobs/stats/stats_job.h"

#include <string.h>

#include "engine/stages/orient.h"
#include "engine/stages/pixels.h"

struct gatherer {
    struct statistics *statistics;
    const struct batch *batch;
    struct shape first;           /* of the first result */
    bool are_unlike;              /* any has other channels than that */
    bool has_bands, lacks_colors; /* any has bands; and does not start with RGB */
};

/* A result's first piece. The records of its channels, or a mask's label counts, are its second. */
struct measurement {
    struct extent size;
    struct shape shape; /* as it was measured; zeroed for a mask */
};

static enum imgpre_status measure_channels(struct measurement *measurement, struct plan *plan,
                                           int wanted, struct buffer *records)
{
    if (wanted == CHANNELS_AUTO && shape_has_bands(plan->shape)) {
        plan_warn_of_unsaid_alpha(plan);
        wanted = CHANNELS_ALL;
    }
    if (wanted == CHANNELS_AUTO || wanted == 3) {
        /* Gray is summed once, and then stands for each colour. */
        plan_colors(plan);
        wanted = shape_colors(plan->shape);
    }
    if (wanted != CHANNELS_ALL)
        plan_channels(plan, wanted);
    TRY(plan->status);
    measurement->shape = plan->shape;
    return channel_sums_measure(records, plan);
}

static enum imgpre_status add_bytes(struct task *task, const void *data, size_t size)
{
    const struct named_array bytes = { "", { IMGPRE_U8, 1, { (int64_t)size } } };

    return sample_add_array(&task->sample, &bytes, data, &task->error);
}

static enum imgpre_status measure(void *context, struct task *task)
{
    const struct statistics *statistics = context;
    struct plan *plan = worker_plan(task->worker);
    struct measurement measurement = { .size = { plan->shape.width, plan->shape.height } };

    if (statistics->turns_sizes)
        measurement.size = task->source_size =
            oriented_size(measurement.size, worker_info(task->worker)->metadata.orientation);
    buffer_clear(&task->data);
    TRY(plan->options->mask
            ? label_counts_measure(&task->data, plan)
            : measure_channels(&measurement, plan, statistics->wanted_channels, &task->data));
    TRY(add_bytes(task, &measurement, sizeof measurement));
    return add_bytes(task, task->data.data, task->data.size);
}

static enum imgpre_status process(void *context, struct task *task)
{
    const struct gatherer *gatherer = context;

    return task_make_results(task, gatherer->batch, measure, gatherer->statistics);
}

static void add_side(struct side_range *range, int side)
{
    range->min = range->min ? min_int(range->min, side) : side;
    range->max = max_int(range->max, side);
    range->sum += (uint64_t)side;
}

static void add_label(struct statistics *statistics, const struct label *label, uint64_t pixels)
{
    const struct label_vector *vector = label->vector;

    if (label->id != NO_LABEL)
        label_counts_add(&statistics->classes, (struct label_count){ label->id, 1, pixels });
    if (label_type_of(label) == LABEL_FLOAT)
        value_ranges_add(&statistics->label_values, vector);
    for (size_t i = 0; label_type_of(label) == LABEL_MULTI && i < vector->count; i++)
        label_counts_add(&statistics->classes,
                         (struct label_count){ (int64_t)vector->values[i], 1, pixels });
}

static void add_size(struct statistics *statistics, struct extent size, const struct label *label)
{
    uint64_t pixels = (uint64_t)size.width * (uint64_t)size.height;

    statistics->count++;
    statistics->pixels += pixels;
    add_side(&statistics->width, size.width);
    add_side(&statistics->height, size.height);
    add_label(statistics, label, pixels);
}

/* Images whose channels differ have only their colours in common, if they all have some. */
static enum imgpre_status note_shape(struct gatherer *gatherer, struct shape shape,
                                     struct task *task)
{
    struct statistics *statistics = gatherer->statistics;

    if (gatherer->first.channels == 0) {
        gatherer->first = shape;
        statistics->white = sample_max(shape.type);
    }
    if (shape.type != gatherer->first.type)
        statistics->white = 0;
    gatherer->are_unlike |= shape.channels != gatherer->first.channels;
    gatherer->has_bands |= shape_has_bands(shape);
    gatherer->lacks_colors |= shape_has_bands(shape) && shape.picture_channels < 3;
    if (gatherer->are_unlike &&
        (gatherer->lacks_colors || statistics->wanted_channels == CHANNELS_ALL))
        return fail(&task->error, IMGPRE_ERR_SHAPE,
                    "%s has %d channels, unlike an image before it; pick the same of all with "
                    "--bands",
                    task->item.name, shape.channels);
    return IMGPRE_OK;
}

/* Takes a record from the start of `bytes`, which need not be aligned. False if memory ran out. */
static bool add_record(struct channel_statistics *channel, struct arena *arena,
                       const uint8_t **bytes)
{
    struct channel_record record;
    struct value_count entry;

    if (!channel->values.pages && !value_counts_init(&channel->values, VALUE_KEYS, arena))
        return false;
    memcpy(&record, *bytes, sizeof record);
    *bytes += sizeof record;
    channel_sums_add(&channel->sums, &record.sums);
    if (!channel_sums_are_empty(&record.sums)) {
        channel->images++;
        channel->image_stds += channel_sums_std(&record.sums);
    }
    for (size_t i = 0; i < record.values; i++, *bytes += sizeof entry) {
        memcpy(&entry, *bytes, sizeof entry);
        if (!value_counts_add(&channel->values, (uint32_t)entry.key, entry.count))
            return false;
    }
    return true;
}

static enum imgpre_status add_channels(struct gatherer *gatherer, struct shape shape,
                                       struct span records, struct task *task)
{
    struct statistics *statistics = gatherer->statistics;
    const uint8_t *next = records.data;

    TRY(note_shape(gatherer, shape, task));
    for (int c = 0; c < (shape.channels == 1 ? 3 : shape.channels); c++) {
        if (shape.channels == 1)
            next = records.data;
        if (!add_record(&statistics->by_channel[c], &statistics->arena, &next))
            return fail_memory(&task->error);
    }
    return IMGPRE_OK;
}

static enum imgpre_status commit(void *context, struct task *task)
{
    struct gatherer *gatherer = context;
    struct statistics *statistics = gatherer->statistics;
    struct sample *sample = &task->sample;

    for (size_t index = 0; task->status == IMGPRE_OK && index < sample->result_count; index++) {
        const struct result *result = sample_result(sample, index);
        struct measurement measurement;
        struct label_count count;
        struct span bytes;

        if (result->annotations)
            TRY(object_counts_add(&statistics->objects, result->annotations, &task->error));
        TRY(sample_read(sample, sample_piece(sample, result, 0), &bytes, &task->error));
        memcpy(&measurement, bytes.data, sizeof measurement);
        add_size(statistics, measurement.size, &task->label);
        TRY(sample_read(sample, sample_piece(sample, result, 1), &bytes, &task->error));
        if (measurement.shape.channels) {
            TRY(add_channels(gatherer, measurement.shape, bytes, task));
            continue;
        }
        for (size_t done = 0; done < bytes.size; done += sizeof count) {
            memcpy(&count, bytes.data + done, sizeof count);
            label_counts_add(&statistics->mask_labels, count);
        }
    }
    TRY(buffer_status(&statistics->classes, &task->error));
    TRY(buffer_status(&statistics->label_values, &task->error));
    return buffer_status(&statistics->mask_labels, &task->error);
}

static enum imgpre_status settle_channels(const struct gatherer *gatherer,
                                          struct imgpre_error *error)
{
    struct statistics *statistics = gatherer->statistics;
    const struct observer *observer = gatherer->batch->observer;
    int wanted = statistics->wanted_channels;

    statistics->channels = gatherer->first.channels;
    if (statistics->channels && (gatherer->are_unlike || wanted == 3))
        statistics->channels = 3;
    statistics->has_bands =
        wanted == CHANNELS_ALL || (gatherer->has_bands && !gatherer->are_unlike);
    if (gatherer->has_bands && gatherer->are_unlike && wanted == CHANNELS_AUTO)
        observer->warn(observer->context, NULL,
                       "only some images have bands beside their colours, which are left out");

    for (int c = 0; c < statistics->channels; c++) {
        struct channel_statistics *channel = &statistics->by_channel[c];
        double *found = channel->percentiles;

        if (!value_counts_percentiles(&channel->values, statistics->percents.values,
                                      statistics->percents.count, found))
            return fail_memory(error);
        if (channel_sums_are_empty(&channel->sums))
            channel->sums.min = channel->sums.max = NAN;
        /* Floats were rounded to be counted. */
        for (int i = 0; i < statistics->percents.count; i++)
            found[i] = fmin(fmax(found[i], channel->sums.min), channel->sums.max);
    }
    return IMGPRE_OK;
}

enum imgpre_status statistics_gather(struct statistics *statistics, struct runner *runner,
                                     struct imgpre_error *error)
{
    const struct batch *batch = runner->batch;
    struct gatherer gatherer = { .statistics = statistics, .batch = batch };
    const struct job job = { .context = &gatherer, .process = process, .commit = commit };

    statistics->by_channel =
        arena_zalloc(&statistics->arena, MAX_CHANNELS, sizeof *statistics->by_channel);
    if (!statistics->by_channel)
        return fail_memory(error);
    for (size_t id = 0; batch->labels && id < labels_class_count(batch->labels); id++)
        label_counts_add(&statistics->classes, (struct label_count){ .label = (int64_t)id });
    TRY(buffer_status(&statistics->classes, error));
    TRY(annotator_only_measure(&runner->batch->annotator, error));
    TRY(runner_run(runner, &job, error));
    TRY(object_counts_finish(&statistics->objects, &batch->annotator.set.coco.categories, error));
    return settle_channels(&gatherer, error);
}

void statistics_free(struct statistics *statistics)
{
    arena_free(&statistics->arena);
    object_counts_free(&statistics->objects);
    buffer_free(&statistics->classes);
    buffer_free(&statistics->label_values);
    buffer_free(&statistics->mask_labels);
}
