/* Finding the tensors, and naming their samples. */
#include <inttypes.h>
#include <stdio.h>
#include <unistd.h>

#include "base/path.h"
#include "io/text/path_list.h"
#include "items/names.h"
#include "items/walk.h"
#include "jobs/tensors/manifest_reader.h"
#include "jobs/untensorize/undoing.h"

enum { FEWEST_DIGITS = 5 };

/* A tile is named as it would be in a folder. NULL if memory runs out. */
static const char *name_of_result(struct tensor_list *list, const struct manifest_entry *entry)
{
    buffer_clear(&list->name);
    buffer_add_text(&list->name, entry->name);
    rename_stem(&list->name, entry->suffix, NULL);
    return list->name.failed ? NULL : buffer_text(&list->name);
}

static enum imgpre_status add_row(void *context, const struct manifest_entry *entry,
                                  struct imgpre_error *error)
{
    struct tensor_list *list = context;
    const struct listed_tensor *tensor = tensor_list_find(list, SIZE_MAX);
    const char *name = name_of_result(list, entry);

    if (!name)
        return fail_memory(error);

    size_t stem = has_image_extension(name) ? (size_t)(path_extension(name) - name) : strlen(name);
    size_t known = list->stems.count;
    size_t number;

    if (entry->row < 0)
        return IMGPRE_OK;
    TRY(name_set_add(&list->stems, name, stem, &number, error));
    if (number < known)
        return fail(error, IMGPRE_ERR_ARGUMENT,
                    "%.300s: two images would both be named after '%.300s'; add --numbered",
                    tensor->path, name_set_at(&list->stems, number));
    return item_list_add(&list->runner->batch->list, name, tensor->path, error);
}

/* After the tensor's file: "x.npy" has the samples "x-00000", "x-00001" and so on. */
static enum imgpre_status add_numbered(struct tensor_list *list, const struct listed_tensor *tensor,
                                       const char *name, struct imgpre_error *error)
{
    int64_t rows = tensor->file.shape.sizes[0];
    int digits = max_int(snprintf(NULL, 0, "%" PRId64, rows - 1), FEWEST_DIGITS);
    enum imgpre_status status = IMGPRE_OK;
    struct buffer text = { 0 };

    for (int64_t row = 0; row < rows && status == IMGPRE_OK; row++) {
        buffer_clear(&text);
        buffer_add(&text, name, (size_t)(path_extension(name) - name));
        if (rows > 1)
            buffer_printf(&text, "-%0*" PRId64, digits, row);
        status = buffer_status(&text, error);
        if (status == IMGPRE_OK)
            status =
                item_list_add(&list->runner->batch->list, buffer_text(&text), tensor->path, error);
    }
    buffer_free(&text);
    return status;
}

static enum imgpre_status keep_piped_bytes(struct tensor_list *list, struct source *source,
                                           struct listed_tensor *tensor, struct imgpre_error *error)
{
    buffer_add(&list->pipes, &source->buffer, sizeof source->buffer);
    TRY(buffer_status(&list->pipes, error));
    tensor->piped = source->held;
    source->buffer = (struct buffer){ 0 };
    return IMGPRE_OK;
}

static enum imgpre_status add_samples(struct tensor_list *list, struct tensor_input *input,
                                      struct listed_tensor *tensor, const char *name,
                                      struct imgpre_error *error)
{
    const struct observer *observer = list->runner->batch->observer;

    TRY(tensor_input_open(input, tensor->path, list->options->key, observer, error));
    TRY(settle_undoing(list, input, tensor, error));
    tensor_input_protect(input, &list->runner->guard);
    if (!input->source.has_file)
        TRY(keep_piped_bytes(list, &input->source, tensor, error));

    if (!tensor_input_is_stack(input) || list->options->numbered ||
        input->sidecar.form == FORM_TILES)
        return add_numbered(list, tensor, name, error);
    if (access(tensor_input_path(input, STACK_MANIFEST), F_OK) != 0) {
        observer->warn(observer->context, tensor_input_path(input, STACK_MANIFEST),
                       "it is missing, so the images are numbered");
        return add_numbered(list, tensor, name, error);
    }
    return manifest_read(input, add_row, list, error);
}

static enum imgpre_status add_file(struct tensor_list *list, const char *path, const char *name,
                                   bool is_alone, struct imgpre_error *error)
{
    struct item_list *items = &list->runner->batch->list;
    struct listed_tensor *tensor = buffer_extend(&list->tensors, sizeof *tensor);
    struct tensor_input input = { 0 };

    if (!tensor)
        return fail_memory(error);
    *tensor = (struct listed_tensor){ .path = arena_text(&list->arena, path, strlen(path)),
                                      .first_item = items->count };

    enum imgpre_status status =
        tensor->path ? add_samples(list, &input, tensor, name, error) : fail_memory(error);

    tensor_input_close(&input);
    if (status == IMGPRE_OK || status == IMGPRE_ERR_MEMORY || status == IMGPRE_ERR_ARGUMENT ||
        is_alone || items->count > tensor->first_item)
        return status;

    /* One bad file among many is an item that fails in its turn, under its own name. */
    tensor_input_unname(error, path);
    tensor->problem = arena_text(&list->arena, error->message, strlen(error->message));
    return tensor->problem ? item_list_add(items, name, path, error) : fail_memory(error);
}

static bool is_tensor_name(const char *name)
{
    const char *extension = path_extension(name);
    enum tensor_format format;

    return *extension && tensor_format_by_extension(extension + 1, &format) &&
           !path_ends_with(name, ".labels.npy");
}

static enum imgpre_status add_folder(struct tensor_list *list, const char *folder,
                                     struct imgpre_error *error)
{
    struct item_list files = { 0 };
    const struct walk walk = { .list = &files,
                               .takes = is_tensor_name,
                               .name_prefix = "",
                               .observer = list->runner->batch->observer,
                               .error = error };
    enum imgpre_status status = walk_folder(&walk, folder);

    for (size_t i = 0; i < files.count && status == IMGPRE_OK; i++) {
        const struct item *file = item_list_at(&files, i);

        status = add_file(list, file->path, file->name, false, error);
    }
    item_list_free(&files);
    return status;
}

static enum imgpre_status add_input(struct tensor_list *list, const char *path, const char *name,
                                    struct imgpre_error *error)
{
    const struct batch_options *options = list->runner->batch->options;
    bool is_alone = options->input_count <= 1 && !options->files_from;
    bool is_standard_input = strcmp(path, "-") == 0;
    enum imgpre_status status = IMGPRE_OK;
    struct buffer text = { 0 };

    if (!is_standard_input && is_folder(path)) {
        status = add_folder(list, path, error);
    } else if (options->root && !is_standard_input) {
        status = name_below_root(&text, path, options->root, error);
        if (status == IMGPRE_OK)
            status = add_file(list, path, buffer_text(&text), is_alone, error);
    } else {
        status = add_file(list, path, is_standard_input ? "stdin" : name, is_alone, error);
    }
    buffer_free(&text);
    return status;
}

static enum imgpre_status add_listed(void *context, const char *path, struct imgpre_error *error)
{
    return add_input(context, path, name_of_listed_path(path), error);
}

enum imgpre_status tensor_list_fill(struct tensor_list *list, struct imgpre_error *error)
{
    struct batch *batch = list->runner->batch;
    const struct batch_options *options = batch->options;

    for (size_t i = 0; i < options->input_count; i++)
        TRY(add_input(list, options->inputs[i], path_base(options->inputs[i]), error));
    if (options->files_from)
        TRY(path_list_read(options->files_from, options->nul_separated, add_listed, list, error));
    else if (options->input_count == 0)
        TRY(add_input(list, "-", "-", error));
    if (batch->list.count == 0)
        return fail(error, IMGPRE_ERR_DATA, "found no tensor with a sample in the inputs");
    TRY(selection_make(&batch->selection, &batch->list, options, error));
    batch->tally.total = batch->selection.count;
    return IMGPRE_OK;
}

const struct listed_tensor *tensor_list_find(const struct tensor_list *list, size_t item)
{
    const struct listed_tensor *tensors = list->tensors.data;
    size_t low = 0;
    size_t high = list->tensors.size / sizeof *tensors;

    /* The last that starts at or before the item: tensors with no samples share their start. */
    while (high - low > 1) {
        size_t middle = low + (high - low) / 2;

        if (tensors[middle].first_item <= item)
            low = middle;
        else
            high = middle;
    }
    return &tensors[low];
}

void tensor_list_free(struct tensor_list *list)
{
    struct buffer *pipes = list->pipes.data;

    for (size_t i = 0; i < list->pipes.size / sizeof *pipes; i++)
        buffer_free(&pipes[i]);
    buffer_free(&list->pipes);
    name_set_free(&list->stems);
    buffer_free(&list->name);
    buffer_free(&list->tensors);
    arena_free(&list->arena);
}
