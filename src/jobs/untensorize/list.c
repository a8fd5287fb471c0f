/* Finding the tensors, working out how to undo them, and naming their samples. */
#include <inttypes.h>
#include <stdio.h>
#include <unistd.h>

#include "base/dtype.h"
#include "base/hash.h"
#include "base/path.h"
#include "io/text/path_list.h"
#include "items/names.h"
#include "items/walk.h"
#include "jobs/tensors/manifest_reader.h"
#include "jobs/untensorize/untensorize.h"

enum { FEWEST_DIGITS = 5 };

static enum imgpre_status override(double *values, const char *option, struct numbers typed,
                                   int channels, struct imgpre_error *error)
{
    if (typed.count > 1 && typed.count != channels)
        return fail(error, IMGPRE_ERR_ARGUMENT,
                    "--%s has %d values for %d channels; type one value, or one for each", option,
                    typed.count, channels);
    for (int c = 0; c < channels && typed.count; c++)
        values[c] = typed.values[typed.count == 1 ? 0 : c];
    return IMGPRE_OK;
}

static enum imgpre_status settle_scaling(struct scaling *scaling, struct restoring *how,
                                         const struct sidecar *sidecar,
                                         const struct untensorize_options *typed,
                                         struct imgpre_error *error)
{
    bool is_typed = typed->preset || typed->divide || typed->mean.count || typed->std.count;
    int channels = (int)how->picture.channels;

    if (is_typed && !dtype_is_scaled(how->dtype))
        return fail(error, IMGPRE_ERR_ARGUMENT,
                    "a tensor of %s holds pixels as they are, with no scaling to undo",
                    dtype_name(how->dtype));
    if (typed->preset && channels != 3)
        return fail(error, IMGPRE_ERR_ARGUMENT, "--preset is for 3 channels, not %d", channels);

    how->stretches = typed->stretch || (sidecar->groups && !is_typed);
    *scaling = sidecar->has_tensor ? sidecar->scaling : (struct scaling){ 0 };
    for (int c = 0; c < MAX_CHANNELS && !sidecar->has_tensor; c++)
        scaling->std[c] = 1;
    for (int c = 0; c < channels && typed->preset; c++) {
        scaling->divide = typed->preset->divide;
        scaling->mean[c] = typed->preset->mean[reorder_channel(c, channels, how->order)];
        scaling->std[c] = typed->preset->std[reorder_channel(c, channels, how->order)];
    }
    if (typed->divide)
        scaling->divide = typed->divide;
    TRY(override(scaling->mean, "mean", typed->mean, channels, error));
    TRY(override(scaling->std, "std", typed->std, channels, error));

    /* Dequantising is one more shift and factor. */
    for (int c = 0; c < channels && sidecar->quantising.scale > 0; c++) {
        scaling->std[c] *= sidecar->quantising.scale;
        scaling->mean[c] -= sidecar->quantising.zero_point * scaling->std[c];
    }
    return IMGPRE_OK;
}

static bool scalings_equal(const struct scaling *a, const struct scaling *b)
{
    for (int c = 0; c < MAX_CHANNELS; c++) {
        if (a->mean[c] != b->mean[c] || a->std[c] != b->std[c])
            return false;
    }
    return a->divide == b->divide;
}

/* A scaling is large, and the tensors of a folder all have the same. */
static enum imgpre_status keep_scaling(struct tensor_list *list, const struct scaling *scaling,
                                       struct imgpre_error *error)
{
    if (!list->last_scaling || !scalings_equal(list->last_scaling, scaling))
        list->last_scaling = arena_copy(&list->arena, scaling, sizeof *scaling);
    return list->last_scaling ? IMGPRE_OK : fail_memory(error);
}

static enum imgpre_status describe(struct tensor_list *list, const struct tensor_input *input,
                                   struct listed_tensor *tensor, struct imgpre_error *error)
{
    const struct untensorize_options *typed = list->options;
    enum layout layout = typed->has_layout ? typed->layout : layout_of(input);
    struct restoring *how = &tensor->how;
    struct scaling scaling;

    tensor->file = input->file;
    tensor->is_mask = input->sidecar.is_mask || dtype_holds_labels(input->file.shape.dtype);
    if (input->sidecar.form == FORM_PATCHES)
        return tensor_input_refuse_shape(
            input, "holds patches, not images; tensorize --preview shows what they were cut from",
            error);
    if (input->sidecar.form == FORM_TILES)
        shape_join_tiles(&tensor->file.shape);
    if (!shape_as_pictures(&tensor->file.shape, layout))
        return tensor_input_refuse_shape(input, "holds no images; it needs 2 to 4 axes", error);
    *how = (struct restoring){ .dtype = input->file.shape.dtype,
                               .picture = picture_of(&tensor->file.shape, layout),
                               .order = typed->has_order ? typed->order : input->sidecar.order,
                               .has_type = typed->has_depth,
                               .type = typed->depth };
    if (tensor->file.shape.sizes[0] == 0)
        return IMGPRE_OK;
    if (how->picture.channels < 1 || how->picture.channels > MAX_CHANNELS)
        return tensor_input_refuse_shape(input, "holds no images of 1 to 256 channels", error);
    if (how->picture.channels > MAX_COLOR_CHANNELS && !typed->takes_bands)
        return tensor_input_refuse_shape(
            input, "holds no images of 1 to 4 channels; -f tiff or -f npy writes bands", error);

    enum imgpre_status status =
        check_image_size((int64_t)how->picture.width, (int64_t)how->picture.height,
                         list->runner->batch->chain->options.plan.max_pixels, error);

    if (status == IMGPRE_OK)
        status = settle_scaling(&scaling, how, &input->sidecar, typed, error);
    if (status == IMGPRE_OK)
        status = keep_scaling(list, &scaling, error);
    how->scaling = list->last_scaling;
    if (status != IMGPRE_OK)
        error_prefix(error, "%s", input->name);
    return status;
}

/* Of at least four channels, as in the folders that release 1.0 wrote. */
static uint64_t hash_scaling(uint64_t hash, const struct restoring *how)
{
    size_t count = how->scaling ? max_size(how->picture.channels, 4) : 4;
    double numbers[1 + 2 * MAX_CHANNELS] = { how->scaling ? how->scaling->divide : 0 };

    for (size_t c = 0; how->scaling && c < count; c++) {
        numbers[1 + c] = how->scaling->mean[c];
        numbers[1 + count + c] = how->scaling->std[c];
    }
    return hash_bytes(hash, numbers, (1 + 2 * count) * sizeof *numbers);
}

/* Tensors that are alike count once, so that a folder of them may grow between two runs. */
static void add_to_fingerprint(struct tensor_list *list, const struct restoring *how,
                               const struct sidecar *sidecar)
{
    const uint64_t facts[] = { how->dtype,          how->order, how->stretches,
                               how->has_type,       how->type,  how->picture.column_step,
                               sidecar->fingerprint };
    uint64_t hash = hash_text(0, sidecar->recipe ? sidecar->recipe : "");

    for (size_t i = 0; i < COUNT_OF(facts); i++)
        hash = hash_mix(hash + facts[i]);
    hash = hash_scaling(hash, how);
    hash = hash_mix(hash + (list->options->numbered ? sidecar->inputs : 0));
    if (hash != list->last_fingerprint)
        list->fingerprint = hash_mix(list->fingerprint) ^ hash;
    list->last_fingerprint = hash;
}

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
    TRY(describe(list, input, tensor, error));
    add_to_fingerprint(list, &tensor->how, &input->sidecar);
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
    const char *problem = error->message;

    if (strncmp(problem, path, strlen(path)) == 0 && problem[strlen(path)] == ':')
        problem += strlen(path) + strlen(": ");
    tensor->problem = arena_text(&list->arena, problem, strlen(problem));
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

        *(tensors[middle].first_item <= item ? &low : &high) = middle;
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
