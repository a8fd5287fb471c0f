#include "jobs/stats/stats_job.h"

#include <string.h>

#include "engine/stages/orient.h"
#include "engine/stages/pixels.h"

struct gatherer {
    struct statistics *statistics;
    const struct batch *batch;
    bool has_color;
};

/* A result's first piece. A mask's label counts are its second. */
struct measurement {
    struct extent size;
    int channels;
    struct channel_sums sums[MAX_CHANNELS];
};

static enum imgpre_status measure_colors(struct measurement *measurement, struct plan *plan,
                                         const struct statistics *statistics)
{
    /* Gray is summed once, and then stands for each colour. */
    bool keeps_colors = statistics->channels == 0 || statistics->channels == 3;

    measurement->channels = keeps_colors ? shape_colors(plan->shape) : statistics->channels;
    plan_channels(plan, measurement->channels);
    TRY(plan->status);
    return channel_sums_measure(measurement->sums, plan, statistics->wants_histogram);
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
    TRY(plan->options->mask ? label_counts_measure(&task->data, plan)
                            : measure_colors(&measurement, plan, statistics));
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

static void add_measurement(struct gatherer *gatherer, const struct measurement *measurement,
                            const struct label *label)
{
    struct statistics *statistics = gatherer->statistics;
    uint64_t pixels = (uint64_t)measurement->size.width * (uint64_t)measurement->size.height;
    int channels = measurement->channels ? max_int(measurement->channels, 3) : 0;

    statistics->count++;
    statistics->pixels += pixels;
    add_side(&statistics->width, measurement->size.width);
    add_side(&statistics->height, measurement->size.height);
    gatherer->has_color |= measurement->channels > 1;
    for (int c = 0; c < channels; c++) {
        const struct channel_sums *sums = &measurement->sums[c % measurement->channels];

        channel_sums_add(&statistics->sums[c], sums);
        statistics->image_stds[c] += channel_sums_std(sums);
    }

    add_label(statistics, label, pixels);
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
        add_measurement(gatherer, &measurement, &task->label);
        TRY(sample_read(sample, sample_piece(sample, result, 1), &bytes, &task->error));
        for (size_t done = 0; done < bytes.size; done += sizeof count) {
            memcpy(&count, bytes.data + done, sizeof count);
            label_counts_add(&statistics->mask_labels, count);
        }
    }
    TRY(buffer_status(&statistics->classes, &task->error));
    TRY(buffer_status(&statistics->label_values, &task->error));
    return buffer_status(&statistics->mask_labels, &task->error);
}

enum imgpre_status statistics_gather(struct statistics *statistics, struct runner *runner,
                                     struct imgpre_error *error)
{
    const struct batch *batch = runner->batch;
    struct gatherer gatherer = { .statistics = statistics, .batch = batch };
    const struct job job = { .context = &gatherer, .process = process, .commit = commit };

    for (size_t id = 0; batch->labels && id < labels_class_count(batch->labels); id++)
        label_counts_add(&statistics->classes, (struct label_count){ .label = (int64_t)id });
    TRY(buffer_status(&statistics->classes, error));
    TRY(annotator_only_measure(&runner->batch->annotator, error));
    TRY(runner_run(runner, &job, error));
    TRY(object_counts_finish(&statistics->objects, &batch->annotator.set.coco.categories, error));
    if (batch->chain->options.plan.mask || statistics->count == 0)
        statistics->channels = 0;
    else if (statistics->channels == 0)
        statistics->channels = gatherer.has_color ? 3 : 1;
    return IMGPRE_OK;
}

void statistics_free(struct statistics *statistics)
{
    object_counts_free(&statistics->objects);
    buffer_free(&statistics->classes);
    buffer_free(&statistics->label_values);
    buffer_free(&statistics->mask_labels);
}
