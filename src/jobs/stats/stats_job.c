#include "jobs/stats/stats_job.h"

#include "engine/stages/orient.h"
#include "engine/stages/pixels.h"

struct gatherer {
    struct statistics *statistics;
    const struct batch *batch;
    bool has_color;
};

/* A mask's label counts are in task->data. */
struct measurement {
    struct extent size;
    int channels;
    struct channel_sums sums[MAX_CHANNELS];
};

static enum imgpre_status process(void *context, struct task *task)
{
    const struct gatherer *gatherer = context;
    const struct statistics *statistics = gatherer->statistics;
    struct measurement *measurement = task->result;
    struct imgpre_worker *worker = task->worker;
    struct plan *plan = &worker->plan;

    TRY(batch_open_image(gatherer->batch, task));
    measurement->size = (struct extent){ plan->shape.width, plan->shape.height };
    if (statistics->turns_sizes)
        measurement->size = task->source_size =
            oriented_size(measurement->size, worker->reader.info.metadata.orientation);
    if (plan->options->mask)
        return label_counts_measure(&task->data, worker);

    /* Gray is summed once, and then stands for each colour. */
    bool keeps_colors = statistics->channels == 0 || statistics->channels == 3;

    measurement->channels = keeps_colors ? shape_colors(plan->shape) : statistics->channels;
    plan_channels(plan, measurement->channels);
    TRY(plan->status);
    return channel_sums_measure(measurement->sums, worker, statistics->wants_histogram);
}

static void add_side(struct side_range *range, int side)
{
    range->min = range->min ? min_int(range->min, side) : side;
    range->max = max_int(range->max, side);
    range->sum += (uint64_t)side;
}

static enum imgpre_status commit(void *context, struct task *task)
{
    struct gatherer *gatherer = context;
    struct statistics *statistics = gatherer->statistics;
    const struct measurement *measurement = task->result;
    const struct label_count *mask_labels = task->data.data;

    if (task->status != IMGPRE_OK)
        return IMGPRE_OK;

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

    if (task->label >= 0)
        label_counts_add(&statistics->classes, (struct label_count){ task->label, 1, pixels });
    for (size_t i = 0; i < label_counts_size(&task->data); i++)
        label_counts_add(&statistics->mask_labels, mask_labels[i]);
    TRY(buffer_status(&statistics->classes, &task->error));
    return buffer_status(&statistics->mask_labels, &task->error);
}

enum imgpre_status statistics_gather(struct statistics *statistics, struct batch *batch,
                                     struct imgpre_error *error)
{
    struct gatherer gatherer = { .statistics = statistics, .batch = batch };
    const struct job job = { .context = &gatherer,
                             .result_size = sizeof(struct measurement),
                             .process = process,
                             .commit = commit };

    for (size_t id = 0; batch->labels && id < labels_class_count(batch->labels); id++)
        label_counts_add(&statistics->classes, (struct label_count){ .label = (int64_t)id });
    TRY(buffer_status(&statistics->classes, error));
    TRY(batch_run(batch, &job, error));
    if (batch->chain->options.plan.mask || statistics->count == 0)
        statistics->channels = 0;
    else if (statistics->channels == 0)
        statistics->channels = gatherer.has_color ? 3 : 1;
    return IMGPRE_OK;
}

void statistics_free(struct statistics *statistics)
{
    buffer_free(&statistics->classes);
    buffer_free(&statistics->mask_labels);
}
