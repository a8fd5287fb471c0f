#include "jobs/info/description.h"

#include <stdio.h>

#include "base/path.h"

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

/* Whoever reports a task's failure names the item. */
static void remove_prefix(struct imgpre_error *error, const char *path)
{
    char *message = error->message;
    size_t length = strlen(path);

    if (strncmp(message, path, length) == 0 && strncmp(message + length, ": ", 2) == 0)
        memmove(message, message + length + 2, strlen(message + length + 2) + 1);
}

static enum imgpre_status open_with_sidecar(struct tensor_input *tensor, struct task *task,
                                            const char *key)
{
    const struct observer observer = { .context = task, .warn = keep_warning };
    const char *path = task->item.path;
    enum imgpre_status status = tensor_input_open(tensor, path, key, &observer, &task->error);

    if (status != IMGPRE_OK)
        remove_prefix(&task->error, path);
    return status;
}

static bool is_named_raw(const char *path)
{
    const char *extension = path_extension(path);
    enum tensor_format format;

    return *extension && tensor_format_by_extension(extension + 1, &format) && format == TENSOR_RAW;
}

static bool starts_like_an_image(struct span head)
{
    for (size_t i = 0; image_formats[i]; i++) {
        if (image_formats[i]->recognise(head))
            return true;
    }
    return false;
}

/* The samples of a headerless tensor may start like anything, so its sidecar decides. */
static enum imgpre_status open_raw(struct description *description, struct task *task,
                                   struct span head, const char *key)
{
    enum imgpre_status status = open_with_sidecar(&description->tensor, task, key);

    description->is_tensor = status == IMGPRE_OK;
    return status != IMGPRE_ERR_MEMORY && starts_like_an_image(head) ? IMGPRE_OK : status;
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

    if (is_plain_file && is_named_raw(task->item.path)) {
        TRY(open_raw(description, task, head, key));
    } else if (tensor_format_recognise(head, &format) &&
               (format == TENSOR_NPY || !starts_like_an_image(head))) {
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
