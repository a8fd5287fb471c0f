#include "jobs/info/description.h"

#include <stdio.h>

static const char *const tensor_format_names[] = {
    [TENSOR_NPY] = "npy",
    [TENSOR_SAFETENSORS] = "safetensors",
    [TENSOR_RAW] = "raw",
};

static enum imgpre_status describe_image(struct description *description, const struct batch *batch,
                                         struct task *task)
{
    struct worker *worker = task->worker;

    TRY(task_plan_image(task, batch));
    description->format = worker_format(worker)->name;
    description->image = worker_info(worker);
    description->size = task->source_size;

    enum imgpre_status status = worker_find_profile(worker, &description->profile);

    description->knows_profile = status == IMGPRE_OK;
    return status == IMGPRE_ERR_UNSUPPORTED ? IMGPRE_OK : status;
}

static void keep_warning(void *context, const char *subject, const char *text)
{
    struct task *task = context;

    (void)subject;
    (void)text;
    snprintf(task->warning, sizeof task->warning,
             "ignoring its sidecar, which is damaged or describes another tensor");
}

static enum imgpre_status open_with_sidecar(struct tensor_input *tensor, struct task *task,
                                            const char *key)
{
    const struct observer observer = { .context = task, .warn = keep_warning };
    const char *path = task->item.path;
    enum imgpre_status status = tensor_input_open(tensor, path, key, &observer, &task->error);

    if (status != IMGPRE_OK)
        tensor_input_unname(&task->error, path);
    return status;
}

/* The samples of a headerless tensor may start like anything, so its sidecar decides. */
static enum imgpre_status open_raw(struct description *description, struct task *task,
                                   struct span head, const char *key)
{
    enum imgpre_status status = open_with_sidecar(&description->tensor, task, key);

    description->is_tensor = status == IMGPRE_OK;
    return status != IMGPRE_ERR_MEMORY && image_format_of(head) ? IMGPRE_OK : status;
}

enum imgpre_status describe_item(struct description *description, const struct batch *batch,
                                 struct task *task, const char *key)
{
    enum { HEAD_SIZE = 64 };
    struct source *source = task->source;
    struct tensor_file *file = &description->tensor.file;
    enum tensor_format format;
    struct span head;

    TRY(task_open_bytes(task, batch));
    TRY(source_peek(source, 0, HEAD_SIZE, &head, &task->error));
    description->bytes = source->size;

    /* A pipe cannot be opened twice, and nothing stands beside it. */
    bool is_plain_file = task->item.path && source->has_file;

    if (is_plain_file && is_raw_tensor_name(task->item.path)) {
        TRY(open_raw(description, task, head, key));
    } else if (tensor_format_recognise(head, &format) &&
               (format == TENSOR_NPY || !image_format_of(head))) {
        TRY(is_plain_file ? open_with_sidecar(&description->tensor, task, key)
                          : tensor_file_open(file, source, key, &task->error));
        description->is_tensor = true;
    }
    if (!description->is_tensor)
        return describe_image(description, batch, task);

    description->format = tensor_format_names[file->format];
    if (file->format == TENSOR_NPY && describe_image(description, batch, task) == IMGPRE_ERR_MEMORY)
        return IMGPRE_ERR_MEMORY;
    return IMGPRE_OK;
}

void description_close(struct description *description)
{
    tensor_input_close(&description->tensor);
}
