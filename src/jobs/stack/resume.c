#include "jobs/stack/resume.h"

#include <cJSON.h>
#include <string.h>

#include "batch/retry.h"
#include "io/file_id.h"
#include "jobs/tensors/manifest_reader.h"

struct earlier {
    struct sidecar sidecar;
    struct arena arena;
    struct tensor_input tensor;
    struct name_set failed;
    struct buffer positions; /* of the items of those names */
    struct buffer manifest;  /* the path of any --manifest */
};

static enum imgpre_status note_failure(void *context, const struct manifest_entry *entry,
                                       struct imgpre_error *error)
{
    size_t number;

    if (!cJSON_HasObjectItem(entry->fields, "error"))
        return IMGPRE_OK;
    return name_set_add(context, entry->name, strlen(entry->name), &number, error);
}

/* Reading the manifest also shows whether it is whole. */
static enum imgpre_status read_failures(struct earlier *earlier, const struct stack *stack,
                                        const struct batch *batch, struct imgpre_error *error)
{
    const struct selection *selection = &batch->selection;
    size_t number;

    TRY(tensor_input_open(&earlier->tensor, stack_path(stack, STACK_TENSOR), NULL, NULL, error));
    TRY(manifest_read(&earlier->tensor, note_failure, &earlier->failed, error));
    for (size_t position = selection->first; position < selection->first + selection->count;
         position++) {
        const char *name = batch_item(batch, position)->name;

        if (name_set_find(&earlier->failed, name, strlen(name), &number))
            buffer_add(&earlier->positions, &position, sizeof position);
    }
    return buffer_status(&earlier->positions, error);
}

/* A --manifest has the very lines of the tensor's own. */
static enum imgpre_status check_manifest(struct earlier *earlier, const struct stack *stack,
                                         const struct runner *runner, bool *is_current,
                                         struct imgpre_error *error)
{
    struct source own = { 0 };

    *is_current = !runner->batch->options->manifest;
    if (*is_current)
        return IMGPRE_OK;
    TRY(runner_manifest_path(runner, &earlier->manifest, error));
    *is_current = source_open_path(&own, stack_path(stack, STACK_MANIFEST), NULL) == IMGPRE_OK &&
                  source_equals_file(&own, 0, own.size, buffer_text(&earlier->manifest));
    source_free(&own);
    return IMGPRE_OK;
}

static bool has_same_inputs(const struct sidecar *old, const struct sidecar *wanted)
{
    return old->inputs == wanted->inputs && sidecars_share_classes(old, wanted) &&
           (!old->has_record || old->stamp == wanted->stamp);
}

static void report_kept(const struct earlier *earlier, const struct stack *stack,
                        struct batch *batch)
{
    const struct observer *observer = batch->observer;
    size_t failed = earlier->sidecar.failed;

    batch->tally.skipped = batch->selection.count - failed;
    batch->tally.failed = failed;
    if (!earlier->sidecar.has_record)
        observer->warn(observer->context, stack_path(stack, STACK_TENSOR), UNRECORDED_WARNING);
    if (failed)
        observer->warn(observer->context, stack_path(stack, STACK_MANIFEST),
                       "it lists the items that were left out, which still fail");
}

static enum imgpre_status examine(struct earlier *earlier, const struct stack *stack,
                                  const struct sidecar *sidecar, struct runner *runner,
                                  bool *is_done, struct imgpre_error *error)
{
    struct batch *batch = runner->batch;
    const char *path = stack_path(stack, STACK_SIDECAR);
    const struct sidecar *old = &earlier->sidecar;
    bool has_manifest;

    TRY(sidecar_read(&earlier->sidecar, path, &earlier->arena, error));
    if (!old->recipe)
        return IMGPRE_OK;
    TRY(sidecar_check_recipe(old, sidecar, path, error));
    TRY(check_manifest(earlier, stack, runner, &has_manifest, error));
    /* Only a run can stop under --strict at an item that is still bad. */
    if (batch_is_stream(batch) || !has_manifest || batch->options->annotations.output ||
        batch->options->companions.masks_out || (batch->options->strict && old->failed) ||
        !has_same_inputs(old, sidecar) || !stack_is_complete(stack, old))
        return IMGPRE_OK;

    enum imgpre_status status = read_failures(earlier, stack, batch, error);

    if (status != IMGPRE_OK)
        return status == IMGPRE_ERR_MEMORY ? status : IMGPRE_OK;
    TRY(batch_keep_mended(batch, &earlier->positions, make_arrays, NULL, error));
    *is_done = earlier->positions.size == 0;
    if (*is_done && !batch->options->dry_run)
        report_kept(earlier, stack, batch);
    return IMGPRE_OK;
}

enum imgpre_status stack_find_earlier_run(const struct stack *stack, const struct sidecar *sidecar,
                                          struct runner *runner, bool *is_done,
                                          struct imgpre_error *error)
{
    struct earlier earlier = { 0 };
    enum imgpre_status status = examine(&earlier, stack, sidecar, runner, is_done, error);

    arena_free(&earlier.arena);
    tensor_input_close(&earlier.tensor);
    name_set_free(&earlier.failed);
    buffer_free(&earlier.positions);
    buffer_free(&earlier.manifest);
    return status;
}
