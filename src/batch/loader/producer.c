#include "batch/loader/producer.h"

#include <stdlib.h>

static enum imgpre_status fetch(void *context, struct task *task, struct buffer *bytes)
{
    const struct producer *producer = context;

    return feed_fetch(producer->feed, task, bytes);
}

/* Runs the job over these positions of the schedule, or of the list if that is NULL. */
static enum imgpre_status run_pass(struct producer *producer, struct job job,
                                   const struct schedule *schedule, struct selection selection,
                                   struct imgpre_error *error)
{
    bool is_stream = producer->loader->options.is_stream;

    job.context = producer;
    if (items_are_given(&producer->loader->options)) {
        job.fetch = fetch;
        feed_start(producer->feed, schedule, selection.first, selection.first + selection.count);
    }
    producer->items.selection = selection;
    producer->items.tally = (struct tally){ .total = is_stream ? SIZE_MAX : selection.count };
    return batch_run(&producer->items, &job, error);
}

static enum imgpre_status forecast_item(void *context, struct task *task)
{
    const struct producer *producer = context;

    TRY(monitor_check(producer->ring->monitor, &task->error));
    return task_forecast(task, &producer->items, task->state);
}

static enum imgpre_status note_forecast(void *context, struct task *task)
{
    const struct producer *producer = context;

    if (task->status == IMGPRE_OK)
        survey_note(producer->own_survey, task->position, *(struct forecast *)task->state);
    return monitor_check(producer->ring->monitor, &task->error);
}

static enum imgpre_status make_survey(struct producer *producer, struct imgpre_error *error)
{
    static const struct job job = { .state_size = sizeof(struct forecast),
                                    .process = forecast_item,
                                    .commit = note_forecast };
    const struct item_list *list = &producer->loader->items.list;
    struct selection all = { 0 };
    enum imgpre_status status = selection_make(&all, list, &(struct batch_options){ 0 }, error);

    /* A bad item is told when its turn comes. */
    producer->options.strict = false;
    producer->own_survey = survey_new(list->count);
    if (status == IMGPRE_OK)
        status =
            producer->own_survey ? run_pass(producer, job, NULL, all, error) : fail_memory(error);
    producer->options.strict = producer->loader->options.items.strict;
    selection_free(&all);
    return status;
}

static enum imgpre_status find_survey(struct producer *producer, struct imgpre_error *error)
{
    struct imgpre_loader *loader = producer->loader;
    struct survey *none = NULL;

    producer->schedule.survey = loader->survey;
    if (producer->schedule.survey || !loader->info.reads_headers)
        return IMGPRE_OK;
    TRY(make_survey(producer, error));
    producer->schedule.survey = producer->own_survey;
    if (!loader->sizes_are_drawn &&
        atomic_compare_exchange_strong(&loader->survey, &none, producer->own_survey))
        producer->own_survey = NULL;
    return IMGPRE_OK;
}

static enum imgpre_status process(void *context, struct task *task)
{
    return collation_process(&((struct producer *)context)->collation, task);
}

static enum imgpre_status commit(void *context, struct task *task)
{
    return collation_commit(&((struct producer *)context)->collation, task);
}

/* Of the items from position `first` up to `end`. */
static enum imgpre_status make_batches(struct producer *producer, size_t first, size_t end,
                                       struct imgpre_error *error)
{
    const struct selection selection = { producer->schedule.order, .first = first,
                                         .count = end - first };
    const struct job job = { .process = process, .commit = commit };

    collation_begin(&producer->collation, first);

    enum imgpre_status status = run_pass(producer, job, &producer->schedule, selection, error);

    return producer->collation.has_all_batches ? IMGPRE_OK : status;
}

/* A part that has too few batches takes its own items again, and then those of the others. */
static enum imgpre_status repeat_items(struct producer *producer, size_t first,
                                       struct imgpre_error *error)
{
    const struct schedule *schedule = &producer->schedule;
    struct collation *collation = &producer->collation;

    collation->is_repeating = true;
    while (producer->ring->filling < schedule->batch_count) {
        uint64_t rows_before = collation->rows_added;
        bool takes_all = first == schedule->own_count && !collation->results_to_skip;

        TRY(make_batches(producer, first, schedule->count, error));
        if (takes_all && collation->rows_added == rows_before)
            return fail(error, IMGPRE_ERR_DATA, "every item has failed, in all parts");
        if (!producer->loader->options.drop_last)
            collation_end_batch(collation, schedule->count, 0);
        first = schedule->own_count;
    }
    return IMGPRE_OK;
}

static enum imgpre_status begin(struct producer *producer, struct imgpre_error *error)
{
    const struct imgpre_loader *loader = producer->loader;

    producer->options = loader->options.items;
    producer->options.epoch = producer->start.epoch;
    producer->options.jobs = loader_threads(loader, (int)producer->turn.workers);
    producer->items = loader->items;
    producer->items.options = &producer->options;
    /* The job tells what concerns an item. What is said of a whole run would come each epoch. */
    producer->items.observer = &silent_observer;
    producer->schedule = (struct schedule){ .loader = loader, .turn = producer->turn };
    producer->collation = (struct collation){ .items = &producer->items,
                                              .schedule = &producer->schedule,
                                              .ring = producer->ring,
                                              .notes = producer->notes,
                                              .epoch = producer->start.epoch,
                                              .results_to_skip = producer->start.result };

    TRY(find_survey(producer, error));
    TRY(schedule_make(&producer->schedule, &producer->options, error));
    if (loader->options.is_stream)
        return IMGPRE_OK;
    return notes_add(producer->notes, 0,
                     (struct imgpre_event){ .kind = IMGPRE_EVENT_COUNT,
                                            .number = producer->schedule.batch_count },
                     error);
}

enum imgpre_status producer_run(struct producer *producer, struct imgpre_error *error)
{
    const struct schedule *schedule = &producer->schedule;

    TRY(begin(producer, error));

    size_t first =
        producer->start.item < schedule->count ? (size_t)producer->start.item : schedule->count;

    if (first < schedule->own_count) {
        TRY(make_batches(producer, first, schedule->own_count, error));
        collation_end_batch(&producer->collation, schedule->own_count, 0);
        first = schedule->own_count;
    }
    return loader_has_parts(producer->loader) ? repeat_items(producer, first, error) : IMGPRE_OK;
}

void producer_free(struct producer *producer)
{
    schedule_free(&producer->schedule);
    free(producer->own_survey);
}
