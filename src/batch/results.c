#include "batch/results.h"

#include "base/hash.h"
#include "base/path.h"
#include "batch/annotation_pieces.h"
#include "batch/companion_pieces.h"
#include "items/frames.h"
#include "items/names.h"

uint64_t task_key(const struct task *task, const struct batch *batch)
{
    return hash_item_key(batch->options->seed, batch->options->epoch, task->item.name);
}

enum imgpre_status task_open_bytes(struct task *task, const struct batch *batch)
{
    struct playback *playback = &task->worker->playback;

    task->worker->frame = item_frame_choice(&task->item, playback);
    if (!task->fetched)
        return item_open_frame(&batch->list, &task->item, playback, task->source, &task->error);
    source_open_memory(task->source, task->fetched->data, task->fetched->size);
    return IMGPRE_OK;
}

static enum imgpre_status note_drawn(struct task *task)
{
    struct result *result = task_last_result(task);
    struct buffer text = { 0 };

    worker_format_drawn(task->worker, &text);
    result->drawn = text.failed ? NULL : sample_keep_text(&task->sample, buffer_text(&text));
    buffer_free(&text);
    return result->drawn ? IMGPRE_OK : fail_memory(&task->error);
}

static enum imgpre_status begin_result(struct task *task)
{
    const struct plan *plan = worker_plan(task->worker);
    char suffix[LONGEST_SUFFIX + 1];

    worker_get_suffix(task->worker, suffix);
    worker_get_warnings(task->worker, &task->notices);
    TRY(sample_add_result(&task->sample, suffix, plan->transform, &task->error));
    task_last_result(task)->has_moved = plan->clips || !matrix_is_identity(plan->transform);
    return task->worker->notes_draws ? note_drawn(task) : IMGPRE_OK;
}

enum imgpre_status task_plan_image(struct task *task, const struct batch *batch)
{
    task->worker->key = task_key(task, batch);
    task->worker->notes_draws = batch->chain->is_random;
    task->worker->keeps_metadata = batch->options->in_place || batch->options->keep_metadata;
    TRY(worker_open(task->worker, batch->chain, task->source, &task->error));
    task->source_size = worker_upright(task->worker);
    task->dropped = worker_info(task->worker)->dropped;
    if (!task->item.frame)
        TRY(frames_check_whole(batch->list.range, task->source,
                               task->dropped.pages || task->dropped.frames, &task->error));
    return begin_result(task);
}

enum imgpre_status task_open_image(struct task *task, const struct batch *batch)
{
    TRY(task_open_bytes(task, batch));
    return task_plan_image(task, batch);
}

static enum imgpre_status check_dropped(struct task *task, const struct batch *batch)
{
    if (!batch->options->strict || !dropped_text(task->dropped))
        return IMGPRE_OK;
    return fail(&task->error, IMGPRE_ERR_UNSUPPORTED, "%s%s", dropped_text(task->dropped),
                advice_on_dropped(task->dropped, worker_format(task->worker)));
}

enum imgpre_status task_make_results(struct task *task, const struct batch *batch,
                                     image_maker *make, void *context)
{
    bool is_copy = make == make_copy;

    TRY(task_open_image(task, batch));
    TRY(task_open_companions(task, batch));
    if (is_copy)
        task->dropped = (struct dropped){ 0 };
    TRY(check_dropped(task, batch));
    TRY(task_read_annotations(task, batch));
    for (;;) {
        bool has_more;

        if (!task->skipped)
            TRY(make(context, task));
        /* The output's format may be what leaves them out. */
        task->dropped.bands |= worker_plan(task->worker)->traits.drops_bands;
        TRY(check_dropped(task, batch));
        TRY(task_add_companions(task, batch, is_copy));
        TRY(task_add_annotations(task, batch));
        worker_get_warnings(task->worker, &task->notices);
        TRY(worker_next(task->worker, &has_more));
        TRY(task_next_mask(task));
        if (!has_more)
            return IMGPRE_OK;
        TRY(begin_result(task));
    }
}

static enum imgpre_status add_label(struct task *task)
{
    const struct array_set set = { 1, { label_array(&task->label) } };
    void *data[MAX_ARRAYS];

    TRY(sample_add_arrays(&task->sample, &set, data, &task->error));
    label_fill_row(&task->label, data[0]);
    return IMGPRE_OK;
}

enum imgpre_status task_make_arrays(struct task *task, void *pixels)
{
    struct result_arrays arrays;
    void *data[MAX_ARRAYS];

    worker_describe(task->worker, &arrays);
    if (pixels)
        arrays.set.at[0].shape.sizes[0] = 0;
    TRY(sample_add_arrays(&task->sample, &arrays.set, data, &task->error));
    if (pixels)
        data[0] = pixels;
    TRY(worker_run_arrays(task->worker, data));
    return label_exists(&task->label) ? add_label(task) : IMGPRE_OK;
}

enum imgpre_status make_arrays(void *context, struct task *task)
{
    (void)context;
    return task_make_arrays(task, NULL);
}

/* Loaders pick by extension, so .JPEG and .jpg must come out alike. */
static const char *usual_extension(const struct task *task)
{
    return worker_format(task->worker)->extensions[0];
}

struct encoding task_own_encoding(const struct task *task, struct write_options options)
{
    struct encoding encoding = { worker_format(task->worker), NULL, options };
    const char *extension = path_extension(task->item.name);

    if (!*extension ||
        image_format_by_extension(extension + 1, &encoding.extension) != encoding.format)
        encoding.extension = usual_extension(task);
    return encoding;
}

/* The image's own, if that can be written; else the one that its output's name will have. */
static struct encoding nearest_encoding(struct task *task, struct write_options options)
{
    struct encoding encoding = task_own_encoding(task, options);
    const char *name = task->item.name;
    bool is_renamed = needs_stand_in(name, task->item.path);

    if (!encoding.format->is_read_only && !is_renamed)
        return encoding;
    if (is_renamed)
        warnings_add(&task->notices, "GIF, HEIC and JPEG XL are not written, so their results are "
                                     "PNG; -f jpg makes photos smaller");

    const char *extension = path_extension(name);

    encoding.format =
        *extension ? image_format_by_extension(extension + 1, &encoding.extension) : NULL;
    if (!encoding.format || encoding.format->is_read_only)
        encoding.format = image_format_by_extension(STAND_IN_EXTENSION, &encoding.extension);
    return encoding;
}

enum imgpre_status make_encoded(void *context, struct task *task)
{
    const struct encoding *typed = context;
    struct encoding encoding = typed->format ? *typed : nearest_encoding(task, typed->options);
    struct sink *sink = &task->sample.spool.sink;
    uint64_t start = sink->size;

    TRY(encode_plan(task->worker, &encoding));
    TRY(encode_run(task->worker, &encoding, sink));
    return sample_end_file(&task->sample,
                           typed->format ? typed->extension : encoding.format->extensions[0], start,
                           &task->error);
}

/* A frame has no bytes of its own, so it is encoded without loss. */
static enum imgpre_status encode_frame(struct task *task)
{
    bool is_page = strcmp(worker_format(task->worker)->name, "tiff") == 0;
    struct encoding encoding = { 0 };

    encoding.format = image_format_by_extension(is_page ? "tiff" : "png", &encoding.extension);
    return make_encoded(&encoding, task);
}

enum imgpre_status make_copy(void *context, struct task *task)
{
    (void)context;
    if (task->item.frame)
        return encode_frame(task);
    if (worker_format(task->worker)->is_seldom_read)
        warnings_add(&task->notices,
                     "HEIC, AVIF and JPEG XL are copied as they are, and few loaders "
                     "decode them; -f jpg converts");
    return sample_copy_file(&task->sample, usual_extension(task), task->source, &task->error);
}
