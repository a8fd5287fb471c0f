#include "batch/loader/collation.h"

#include <string.h>

/* task->data holds one for each result. */
struct made_result {
    struct extent size;
    bool is_picture;
    void *pixels; /* in a tray; or NULL if they are in the sample */
    struct tensor_shape pixels_shape;
};

static const struct forecast *forecast_for(const struct collation *collation,
                                           const struct task *task)
{
    const struct schedule *schedule = collation->schedule;

    return schedule->survey ? &schedule->survey->items[schedule->order[task->position]] : NULL;
}

static bool exceeds_forecast(const struct collation *collation, const struct task *task)
{
    const struct forecast *forecast = forecast_for(collation, task);

    return forecast && task->sample.result_count > forecast->results;
}

/* The schedule and the trays' memory rest on it. Only buckets need its size. */
static enum imgpre_status check_forecast(const struct collation *collation, struct task *task)
{
    static const char changed[] = "it has changed since the batches were counted";
    const struct made_result *made = task->data.data;
    bool groups_sizes = collation->schedule->loader->groups_sizes;

    if (exceeds_forecast(collation, task))
        return fail(&task->error, IMGPRE_ERR_DATA, "%s", changed);
    for (size_t i = 0; groups_sizes && i < task->sample.result_count; i++) {
        if (!extents_equal(made[i].size, forecast_for(collation, task)->size))
            return fail(&task->error, IMGPRE_ERR_DATA, "%s",
                        i == 0 ? changed : "its tiles fall into different buckets");
    }
    return IMGPRE_OK;
}

static void *claim_row(const struct collation *collation, const struct task *task, size_t size)
{
    const struct schedule *schedule = collation->schedule;

    if (!schedule_foresees_rows(schedule) || exceeds_forecast(collation, task))
        return NULL;

    uint64_t before = schedule_results_before(schedule, task->position);

    return ring_claim(collation->ring, before + task->sample.result_count - 1, size);
}

static enum imgpre_status make_row(void *context, struct task *task)
{
    const struct collation *collation = context;
    struct made_result made = { .size = task_result_size(task) };
    struct result_arrays arrays;

    TRY(monitor_check(collation->ring->monitor, &task->error));
    worker_describe(task->worker, &arrays);
    made.is_picture = arrays.format != IMGPRE_ND;
    made.pixels_shape = arrays.set.at[0].shape;
    made.pixels = claim_row(collation, task, tensor_shape_bytes(&made.pixels_shape, 0));
    buffer_add(&task->data, &made, sizeof made);
    TRY(buffer_status(&task->data, &task->error));
    return task_make_arrays(task, made.pixels);
}

enum imgpre_status collation_process(const struct collation *collation, struct task *task)
{
    TRY(monitor_check(collation->ring->monitor, &task->error));
    TRY(task_make_results(task, collation->items, make_row, (void *)collation));
    /* Last, so that an item which fails by itself gives its own cause. */
    return check_forecast(collation, task);
}

static enum imgpre_status tell(struct collation *collation, struct imgpre_event event,
                               struct imgpre_error *error)
{
    return notes_add(collation->notes, collation->ring->filling, event, error);
}

static enum imgpre_status tell_warnings(struct collation *collation, struct task *task)
{
    struct imgpre_event event = { .kind = IMGPRE_EVENT_WARNING };

    for (int i = 0; i < MAX_WARNINGS; i++) {
        event.message = task->notices.texts[i];
        if (notice_log_add(&collation->notices, event.message))
            TRY(tell(collation, event, &task->error));
    }
    event.name = task->item.name;
    event.message = task->warning;
    return task->warning[0] ? tell(collation, event, &task->error) : IMGPRE_OK;
}

static enum imgpre_status tell_failure(struct collation *collation, struct task *task)
{
    const struct imgpre_event event = { .kind = IMGPRE_EVENT_FAILURE,
                                        .status = task->status,
                                        .name = task->item.name,
                                        .message = task->error.message };

    if (collation->items->options->strict) {
        error_prefix(&task->error, "%s", task->item.name);
        return task->status;
    }
    /* It has had its turn, here or in another part. */
    return collation->is_repeating ? IMGPRE_OK : tell(collation, event, &task->error);
}

static enum imgpre_status read_row(struct task *task, size_t index, struct row *row)
{
    const struct made_result *made = (const struct made_result *)task->data.data + index;
    const struct result *result = sample_result(&task->sample, index);
    const struct piece *pieces[MAX_ARRAYS];

    row->texts[ROW_NAME] = task->item.name;
    row->texts[ROW_SUFFIX] = result->suffix;
    row->texts[ROW_DRAWN] = result->drawn ? result->drawn : "";
    row->size = made->size;
    row->is_picture = made->is_picture;
    TRY(sample_list_arrays(&task->sample, result, &row->arrays, pieces, &task->error));
    for (int i = 0; i < row->arrays.count; i++) {
        struct span bytes;

        /* With no folder to spill into, all pieces stay in memory. */
        TRY(sample_read(&task->sample, pieces[i], &bytes, &task->error));
        row->data[i] = bytes.data;
    }
    if (made->pixels) {
        row->arrays.at[0].shape = made->pixels_shape;
        row->data[0] = made->pixels;
    }
    return IMGPRE_OK;
}

/* Pictures and their masks are filled in place. With buckets there is room for the largest. */
static void lay_out(struct collation *collation, const struct row *row)
{
    const struct schedule *schedule = collation->schedule;
    size_t area = extent_area(row->size);
    size_t largest = schedule->loader->groups_sizes ? schedule->survey->largest_area : area;
    size_t row_sizes[MAX_ARRAYS] = { 0 };

    for (int i = 0; i < row->arrays.count && row->is_picture; i++) {
        const struct tensor_shape *shape = &row->arrays.at[i].shape;

        if (shape->rank >= 3)
            row_sizes[i] = size_mul(tensor_shape_bytes(shape, 0), largest) / area;
    }
    collation->first = row->arrays;
    collation->first_size = row->size;
    ring_lay_out(collation->ring, row_sizes,
                 schedule->loader->options.is_stream ? UINT64_MAX : schedule->batch_count);
}

static bool has_same_names(const struct array_set *a, const struct array_set *b)
{
    for (int i = 0; i < a->count && i < b->count; i++) {
        if (strcmp(a->at[i].name, b->at[i].name) != 0)
            return false;
    }
    return a->count == b->count;
}

static enum imgpre_status check_like_first(const struct collation *collation, const struct row *row,
                                           struct imgpre_error *error)
{
    bool groups_sizes = collation->schedule->loader->groups_sizes;
    struct array_set first = collation->first;
    struct extent size = collation->first_size;

    if (!has_same_names(&first, &row->arrays)) {
        TRY(array_set_join(&first, &row->arrays, error));
        return fail(error, IMGPRE_ERR_SHAPE, "it has other arrays than those before it");
    }
    for (int i = 0; i < row->arrays.count; i++) {
        const struct tensor_shape *shape = &row->arrays.at[i].shape;
        size_t room = collation->ring->row_sizes[i];

        if (!room || (groups_sizes ? tensor_shape_bytes(shape, 0) <= room
                                   : tensor_shapes_equal(shape, &first.at[i].shape)))
            continue;
        if (extents_equal(row->size, size) || groups_sizes)
            return fail(error, IMGPRE_ERR_SHAPE,
                        "its %s have other channels or another dtype than those before it; end the "
                        "chain in tensorize, with a --dtype",
                        row->arrays.at[i].name);
        return fail(error, IMGPRE_ERR_SHAPE,
                    "it is %dx%d but those before it are %dx%d, and a batch needs one size; add "
                    "--preset, --pad-to WxH, or a step such as random-crop or bucket",
                    row->size.width, row->size.height, size.width, size.height);
    }
    return IMGPRE_OK;
}

static void hand_over(struct collation *collation, struct tray *tray, size_t position,
                      size_t result)
{
    tray->is_repeat = collation->is_repeating;
    tray->place =
        (struct imgpre_place){ collation->epoch, collation->ring->filling + 1, position, result };
    ring_advance(collation->ring);
}

void collation_end_batch(struct collation *collation, size_t position, size_t result)
{
    struct tray *tray = ring_started_tray(collation->ring);

    /* Repeats are kept, lest a part whose buckets never fill should wait for ever. */
    if (tray && collation->schedule->loader->options.drop_last && !collation->is_repeating)
        tray_clear(tray);
    else if (tray)
        hand_over(collation, tray, position, result);
}

static enum imgpre_status stop_at_count(struct collation *collation, struct imgpre_error *error)
{
    const struct schedule *schedule = collation->schedule;

    collation->has_all_batches =
        loader_has_parts(schedule->loader) && collation->ring->filling >= schedule->batch_count;
    return collation->has_all_batches ? fail(error, IMGPRE_ERR_LIMIT, "no batch is left")
                                      : IMGPRE_OK;
}

static enum imgpre_status add_result(struct collation *collation, struct task *task, size_t index)
{
    struct tray *tray = ring_started_tray(collation->ring);
    bool is_last = index + 1 == task->sample.result_count;
    struct row row;

    TRY(read_row(task, index, &row));
    if (collation->rows_added == 0)
        lay_out(collation, &row);
    TRY(check_like_first(collation, &row, &task->error));
    if (tray && collation->schedule->loader->groups_sizes && !extents_equal(row.size, tray->size))
        collation_end_batch(collation, task->position, index);

    TRY(stop_at_count(collation, &task->error));
    TRY(ring_await_tray(collation->ring, &tray, &task->error));
    TRY(tray_add(tray, &row, &task->error));
    collation->rows_added++;
    if (tray->count == collation->ring->batch_size)
        hand_over(collation, tray, task->position + is_last, is_last ? 0 : index + 1);
    return IMGPRE_OK;
}

static enum imgpre_status add_results(struct collation *collation, struct task *task)
{
    if (!collation->is_repeating && !collation->results_to_skip)
        TRY(tell_warnings(collation, task));
    for (uint64_t index = collation->results_to_skip; index < task->sample.result_count; index++) {
        enum imgpre_status status = add_result(collation, task, (size_t)index);

        if (status == IMGPRE_ERR_SHAPE)
            error_prefix(&task->error, "%s", task->item.name);
        TRY(status);
    }
    return IMGPRE_OK;
}

void collation_begin(struct collation *collation, size_t position)
{
    if (schedule_foresees_rows(collation->schedule))
        ring_align(collation->ring, schedule_results_before(collation->schedule, position));
}

enum imgpre_status collation_commit(struct collation *collation, struct task *task)
{
    TRY(monitor_check(collation->ring->monitor, &task->error));
    if (task->status == IMGPRE_OK)
        TRY(add_results(collation, task));
    else if (!task->is_passed_over)
        TRY(tell_failure(collation, task));
    collation->results_to_skip = 0;
    collation_begin(collation, task->position + 1);
    return collation->is_repeating ? stop_at_count(collation, &task->error) : IMGPRE_OK;
}
