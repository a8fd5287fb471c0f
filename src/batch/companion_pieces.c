#include "batch/companion_pieces.h"

#include "base/path.h"
#include "batch/result_names.h"
#include "chain/encode.h"
#include "items/frames.h"

static enum imgpre_status blame_companion(struct task *task, enum imgpre_status status)
{
    task->blames_companion = status != IMGPRE_OK;
    return status;
}

static enum imgpre_status blame_mask(struct task *task, enum imgpre_status status)
{
    if (status != IMGPRE_OK)
        error_prefix(&task->error, "its mask %s", task->mask->name.message);
    return blame_companion(task, status);
}

enum imgpre_status task_read_companions(struct task *task, const struct batch *batch)
{
    return blame_companion(
        task, companions_read(task->companions, &batch->list.rules, &task->item, &task->error));
}

static enum imgpre_status open_partner(struct task *task, const struct mask_set *masks,
                                       struct mask_file *found)
{
    struct mask_worker *mask = task->mask;
    const struct item *file;

    TRY(blame_companion(task, mask_set_find(masks, &task->item, &file, &task->error)));
    error_set(&mask->name, "%.400s", file->path ? file->path : file->name);
    *found = (struct mask_file){ path_extension(file->name) + 1, file->path };
    mask->worker.frame = item_frame_choice(file, &mask->worker.playback);
    return blame_mask(task, item_open_frame(&masks->partners.files, file, &mask->worker.playback,
                                            &mask->source, &task->error));
}

enum imgpre_status task_open_mask_bytes(struct task *task, const struct batch *batch,
                                        struct mask_file *found)
{
    struct companion_file *packed = companions_find(task->companions, MASK_ENDING);
    const char *base = path_base(task->item.name);

    *found = (struct mask_file){ 0 };
    task->mask->worker.frame = (struct frame_choice){ 0 };
    if (batch->options->companions.mask_use < MASKS_OPENED)
        return IMGPRE_OK;
    if (packed)
        packed->is_carried = false;
    if (batch->masks.partners.folder)
        return open_partner(task, &batch->masks, found);
    if (!packed)
        return IMGPRE_OK;
    error_set(&task->mask->name, "%.*s." MASK_ENDING, (int)stem_length(base), base);
    source_open_memory(&task->mask->source, packed->bytes.data, packed->bytes.size);
    found->extension = "png";
    return IMGPRE_OK;
}

static bool stacks_masks(const struct batch *batch)
{
    return batch->chain->ending && !batch->options->companions.masks_out;
}

enum imgpre_status task_open_companions(struct task *task, const struct batch *batch)
{
    const struct mask_set *masks = &batch->masks;
    struct mask_file file;

    mask_worker_close(task->mask);
    TRY(task_read_companions(task, batch));
    TRY(task_open_mask_bytes(task, batch, &file));
    if (!file.extension && masks->has_any && stacks_masks(batch))
        return blame_companion(task, fail(&task->error, IMGPRE_ERR_DATA,
                                          "it has no mask, as other items of this tensor have"));
    if (file.extension && !masks->has_any && stacks_masks(batch))
        warnings_add(&task->notices,
                     "masks are left out, since the first sample of the stream has none");
    else if (file.extension)
        return blame_mask(task,
                          mask_worker_open(task->mask, task->worker,
                                           masks->has_map ? &masks->map : NULL, &task->error));
    return IMGPRE_OK;
}

enum imgpre_status task_check_companions(struct task *task, const struct batch *batch)
{
    struct mask_file file;

    TRY(task_read_companions(task, batch));
    TRY(task_open_mask_bytes(task, batch, &file));
    if (!file.extension)
        return IMGPRE_OK;
    return blame_mask(task, mask_worker_check_size(task->mask, task->worker, &task->error));
}

enum imgpre_status task_next_mask(struct task *task)
{
    bool has_more;

    if (!mask_worker_is_open(task->mask))
        return IMGPRE_OK;
    return blame_mask(task, worker_next(&task->mask->worker, &has_more));
}

static enum imgpre_status discard_rows(void *context, const struct view *rows,
                                       struct imgpre_error *error)
{
    (void)context;
    (void)rows;
    (void)error;
    return IMGPRE_OK;
}

const struct target discarding_target = { .put = discard_rows };

enum imgpre_status task_try_mask(struct task *task)
{
    if (!mask_worker_is_open(task->mask))
        return IMGPRE_OK;
    return blame_mask(task, engine_run(worker_plan(&task->mask->worker), &discarding_target));
}

bool describe_mask_array(const struct batch *batch, struct extent size, struct named_array *array)
{
    static const enum imgpre_dtype dtypes[] = {
        [MASK_U8] = IMGPRE_U8, [MASK_U16] = IMGPRE_U16, [MASK_I64] = IMGPRE_I64
    };

    *array = (struct named_array){
        MASKS_ARRAY,
        { dtypes[batch->options->companions.mask_dtype], 3, { 1, size.height, size.width } }
    };
    return batch->masks.has_any && stacks_masks(batch);
}

static enum imgpre_status end_mask_file(struct task *task, const struct batch *batch,
                                        const char *extension, uint64_t start)
{
    const char *folder = batch->options->companions.masks_out;
    struct imgpre_error ending;

    if (folder)
        return task_end_side_file(task, batch, folder, extension, start);
    error_set(&ending, "mask.%s", extension);
    return sample_end_file(&task->sample, ending.message, start, &task->error);
}

static enum imgpre_status copy_mask(struct task *task, const struct batch *batch,
                                    const char *extension)
{
    uint64_t start = task->sample.spool.sink.size;

    TRY(sample_write_source(&task->sample, &task->mask->source, &task->error));
    return end_mask_file(task, batch, extension, start);
}

static enum imgpre_status add_mask(struct task *task, const struct batch *batch, bool is_copy)
{
    struct worker *worker = &task->mask->worker;
    struct shape shape = worker_plan(worker)->shape;
    struct array_set set = { .count = 1 };
    struct encoding png = { 0 };
    struct sink *sink = &task->sample.spool.sink;
    uint64_t start = sink->size;
    void *data[MAX_ARRAYS];

    if (describe_mask_array(batch, (struct extent){ shape.width, shape.height }, &set.at[0])) {
        TRY(sample_add_arrays(&task->sample, &set, data, &task->error));
        return mask_worker_run(task->mask, set.at[0].shape.dtype, data[0]);
    }
    if (is_copy && task->mask->is_plain_png)
        return copy_mask(task, batch, "png");
    png.format = image_format_by_extension("png", &png.extension);
    TRY(encode_plan(worker, &png));
    TRY(encode_run(worker, &png, sink));
    return end_mask_file(task, batch, png.extension, start);
}

static enum imgpre_status add_files(struct task *task)
{
    struct sample *sample = &task->sample;
    const struct result *result = task_last_result(task);
    const char *image_ending = result->piece_count ? sample_piece(sample, result, 0)->ending : NULL;

    for (int i = 0; i < task->companions->count; i++) {
        const struct companion_file *file = &task->companions->files[i];

        if (!file->is_carried)
            continue;
        if (image_ending && strcasecmp(file->ending, image_ending) == 0)
            return fail(&task->error, IMGPRE_ERR_DATA,
                        "its companion .%s would have the image's own name; choose another -f",
                        file->ending);
        TRY(sample_add_file(sample, file->ending, file->bytes, &task->error));
    }
    return IMGPRE_OK;
}

enum imgpre_status task_add_companions(struct task *task, const struct batch *batch, bool is_copy)
{
    const struct companion_options *options = &batch->options->companions;
    /* No record tells whether the files of --masks-out are still there, so they are made again. */
    bool needs_mask = options->mask_use == MASKS_WRITTEN && (!task->skipped || options->masks_out);

    if (needs_mask && mask_worker_is_open(task->mask))
        TRY(blame_mask(task, add_mask(task, batch, is_copy)));
    return task->skipped ? IMGPRE_OK : add_files(task);
}

enum imgpre_status task_copy_companions(struct task *task, const struct batch *batch)
{
    struct mask_file file;

    TRY(task_read_companions(task, batch));
    TRY(task_open_mask_bytes(task, batch, &file));
    if (file.extension)
        TRY(blame_mask(task, copy_mask(task, batch, file.extension)));
    return add_files(task);
}
