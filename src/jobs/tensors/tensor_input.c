#include "jobs/tensors/tensor_input.h"

#include <errno.h>
#include <limits.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/dtype.h"
#include "base/path.h"

static enum imgpre_status blame(const char *name, enum imgpre_status status,
                                struct imgpre_error *error)
{
    if (status != IMGPRE_OK)
        error_prefix(error, "%s", name);
    return status;
}

void tensor_input_unname(struct imgpre_error *error, const char *path)
{
    char *message = error->message;
    size_t length = strlen(path);

    if (strncmp(message, path, length) == 0 && strncmp(message + length, ": ", 2) == 0)
        memmove(message, message + length + 2, strlen(message + length + 2) + 1);
}

static bool is_standard_input(const struct tensor_input *input)
{
    return strcmp(input->path, "-") == 0;
}

static enum imgpre_status open_standard_input(struct source *source, struct imgpre_error *error)
{
    struct stat file;

    /* A redirected file may be larger than memory. */
    if (fstat(STDIN_FILENO, &file) == 0 && S_ISREG(file.st_mode) &&
        lseek(STDIN_FILENO, 0, SEEK_CUR) == 0 &&
        source_open_path(source, "/dev/stdin", error) == IMGPRE_OK)
        return IMGPRE_OK;
    TRY(read_to_end(STDIN_FILENO, &source->buffer, LARGEST_PIPED_INPUT, error));
    source_open_memory(source, source->buffer.data, source->buffer.size);
    return IMGPRE_OK;
}

enum imgpre_status tensor_input_open_bytes(struct tensor_input *input, const char *path,
                                           struct imgpre_error *error)
{
    *input = (struct tensor_input){ .path = path, .name = path };
    for (enum stack_file file = STACK_MANIFEST; file < STACK_FILES; file++) {
        stack_file_path(&input->paths[file], path, file);
        TRY(buffer_status(&input->paths[file], error));
    }
    if (!is_standard_input(input))
        return blame(path, source_open_path(&input->source, path, error), error);
    if (isatty(STDIN_FILENO))
        return fail(error, IMGPRE_ERR_ARGUMENT, "name an input file, or pipe one in");
    input->name = "standard input";
    return blame(input->name, open_standard_input(&input->source, error), error);
}

bool is_raw_tensor_name(const char *path)
{
    const char *extension = path_extension(path);
    enum tensor_format format;

    return *extension && tensor_format_by_extension(extension + 1, &format) && format == TENSOR_RAW;
}

static bool has_tensor_header(struct tensor_input *input)
{
    enum tensor_format format;
    struct span head;

    return source_peek(&input->source, 0, 16, &head, NULL) == IMGPRE_OK &&
           tensor_format_recognise(head, &format);
}

bool tensor_input_is_tensor(struct tensor_input *input)
{
    return has_tensor_header(input) || is_raw_tensor_name(input->path);
}

static enum imgpre_status open_raw(struct tensor_input *input, struct imgpre_error *error)
{
    const struct tensor_shape *shape = &input->sidecar.shape;

    if (!tensor_input_is_stack(input))
        return fail(error, IMGPRE_ERR_UNSUPPORTED,
                    "it has no header, and no .json beside it to give its shape");
    if (tensor_shape_bytes(shape, 0) != input->source.size)
        return fail(error, IMGPRE_ERR_DATA, "its size is not the one that its .json describes");
    input->file =
        (struct tensor_file){ .source = &input->source, .format = TENSOR_RAW, .shape = *shape };
    return IMGPRE_OK;
}

/* In a sidecar's layout. Patches have no such axis. */
static bool has_channels(const struct sidecar *sidecar, const struct tensor_shape *shape)
{
    int axis = shape->rank - (sidecar->layout == LAYOUT_NCHW ? 3 : 1);

    if (sidecar->form == FORM_PATCHES)
        return shape->rank >= 2;
    return (sidecar->form == FORM_TILES ? shape->rank >= 4 : shape->rank == 4) &&
           (shape->sizes[axis] == sidecar->channels || sidecar->channels == 0);
}

/* True if the sidecar, a stack's or a folder's, could have been written for this tensor. */
static bool describes(const struct sidecar *sidecar, const struct tensor_shape *shape)
{
    if (!sidecar->has_tensor || !has_channels(sidecar, shape))
        return false;
    if (sidecar->shape.rank == 0 && sidecar->form != FORM_PICTURE)
        return sidecar->shape.dtype == shape->dtype;
    /* In a folder each mask keeps its own depth. */
    if (sidecar->shape.rank == 0)
        return shape->sizes[0] == 1 && (sidecar->is_mask ? !dtype_is_float(shape->dtype)
                                                         : sidecar->shape.dtype == shape->dtype);
    return tensor_shapes_equal(&sidecar->shape, shape);
}

/* An item's file may lie any number of folders below the sidecar. */
static enum imgpre_status find_folder_sidecar(struct tensor_input *input,
                                              struct imgpre_error *error)
{
    struct buffer *path = &input->paths[STACK_SIDECAR];
    char folder[PATH_MAX];

    if (!realpath(input->path, folder))
        return errno == ENOMEM ? fail_memory(error) : IMGPRE_OK;
    for (char *slash = strrchr(folder, '/'); slash && !input->sidecar.recipe;
         slash = strrchr(folder, '/')) {
        *slash = '\0';
        buffer_clear(path);
        buffer_printf(path, "%s/" FOLDER_SIDECAR, folder);
        TRY(buffer_status(path, error));
        TRY(sidecar_read(&input->sidecar, buffer_text(path), &input->arena, error));
    }
    if (!describes(&input->sidecar, &input->file.shape))
        input->sidecar = (struct sidecar){ 0 };
    return IMGPRE_OK;
}

/* Given what came of reading its own sidecar. */
static enum imgpre_status settle_sidecar(struct tensor_input *input, enum imgpre_status status,
                                         struct imgpre_error *problem)
{
    const struct tensor_shape *shape = &input->file.shape;

    TRY(status);
    if (!input->sidecar.recipe) {
        bool may_be_item = shape->rank >= 2 && !is_standard_input(input);

        return may_be_item ? find_folder_sidecar(input, problem) : IMGPRE_OK;
    }
    if (describes(&input->sidecar, shape))
        return IMGPRE_OK;
    return fail(problem, IMGPRE_ERR_DATA, "%s: it describes a tensor of another shape or dtype",
                tensor_input_path(input, STACK_SIDECAR));
}

static enum imgpre_status name_array_files(struct tensor_input *input, struct imgpre_error *error)
{
    const struct array_set *arrays = &input->sidecar.arrays;

    for (int i = 1; i < arrays->count; i++) {
        stack_array_path(&input->paths[i], input->path, arrays->at[i].name);
        TRY(buffer_status(&input->paths[i], error));
    }
    return IMGPRE_OK;
}

enum imgpre_status tensor_input_describe(struct tensor_input *input, const char *key,
                                         const struct observer *observer,
                                         struct imgpre_error *error)
{
    enum imgpre_status status = IMGPRE_OK;
    struct imgpre_error problem;

    if (!is_standard_input(input))
        status = sidecar_read(&input->sidecar, tensor_input_path(input, STACK_SIDECAR),
                              &input->arena, &problem);
    /* A headerless file may happen to start like one with a header. */
    if (is_raw_tensor_name(input->path) && (input->sidecar.recipe || !has_tensor_header(input)))
        TRY(status == IMGPRE_OK ? blame(input->name, open_raw(input, error), error)
                                : fail(error, status, "%s", problem.message));
    else
        TRY(blame(input->name, tensor_file_open(&input->file, &input->source, key, error), error));

    bool is_other_tensor =
        input->file.format == TENSOR_SAFETENSORS && key && strcmp(key, IMAGES_ARRAY) != 0;

    status = is_other_tensor ? IMGPRE_OK : settle_sidecar(input, status, &problem);
    if (status != IMGPRE_OK || is_other_tensor)
        input->sidecar = (struct sidecar){ 0 };
    if (status == IMGPRE_OK)
        return name_array_files(input, error);
    if (!observer || status == IMGPRE_ERR_MEMORY)
        return fail(error, status, "%s", problem.message);
    error_prefix(&problem, "ignoring the sidecar");
    observer->warn(observer->context, NULL, problem.message);
    return IMGPRE_OK;
}

enum imgpre_status tensor_input_open(struct tensor_input *input, const char *path, const char *key,
                                     const struct observer *observer, struct imgpre_error *error)
{
    TRY(tensor_input_open_bytes(input, path, error));
    return tensor_input_describe(input, key, observer, error);
}

void tensor_input_close(struct tensor_input *input)
{
    source_free(&input->source);
    for (enum stack_file file = 0; file < STACK_FILES; file++)
        buffer_free(&input->paths[file]);
    arena_free(&input->arena);
}

enum imgpre_status tensor_input_read(const struct tensor_input *input, int64_t first, int64_t count,
                                     void *out, struct imgpre_error *error)
{
    return blame(input->name, tensor_file_read(&input->file, first, count, out, error), error);
}

enum imgpre_status tensor_input_arrays(struct tensor_input *input, struct array_set *arrays,
                                       struct imgpre_error *error)
{
    const struct tensor_shape labels = { IMGPRE_I64, 1, { input->file.shape.sizes[0] } };
    struct array_set listed;

    if (tensor_input_is_stack(input)) {
        *arrays = input->sidecar.arrays;
        return IMGPRE_OK;
    }
    *arrays = (struct array_set){ 1, { { .name = IMAGES_ARRAY, .shape = input->file.shape } } };
    TRY(blame(input->name, tensor_file_list(&input->file, &input->arena, &listed, error), error));
    for (int i = 0; i < listed.count; i++) {
        const struct named_array *array = &listed.at[i];
        bool are_labels =
            strcmp(array->name, LABELS_ARRAY) == 0 && tensor_shapes_equal(&array->shape, &labels);
        bool is_promised = input->sidecar.recipe && array->shape.rank > 0;

        if ((are_labels || is_promised) && array_set_find(arrays, array->name) < 0)
            TRY(array_set_add(arrays, array, error));
    }
    return IMGPRE_OK;
}

static enum imgpre_status open_array(struct tensor_input *input, const struct named_array *wanted,
                                     struct input_array *array, struct imgpre_error *error)
{
    struct source *source = &input->source;

    if (input->file.format != TENSOR_SAFETENSORS) {
        array->name =
            buffer_text(&input->paths[array_set_find(&input->sidecar.arrays, wanted->name)]);
        source = &array->source;
        TRY(source_open_path(source, array->name, error));
    }
    TRY(tensor_file_open(&array->file, source, wanted->name, error));
    if (!tensor_shapes_equal(&array->file.shape, &wanted->shape))
        return fail(error, IMGPRE_ERR_DATA,
                    "the %s are not of the shape and dtype that the sidecar describes",
                    wanted->name);
    return IMGPRE_OK;
}

enum imgpre_status tensor_input_open_array(struct tensor_input *input,
                                           const struct named_array *wanted,
                                           struct input_array *array, struct imgpre_error *error)
{
    *array = (struct input_array){ .name = input->name };

    enum imgpre_status status = open_array(input, wanted, array, error);

    return blame(array->name, status, error);
}

bool tensor_input_has(const struct tensor_input *input, enum stack_file file)
{
    if (file == STACK_SIDECAR)
        return input->sidecar.recipe != NULL;
    if (file == STACK_MANIFEST)
        return tensor_input_is_stack(input);
    return file != STACK_TENSOR && (int)file < input->sidecar.arrays.count &&
           input->file.format != TENSOR_SAFETENSORS;
}

void tensor_input_protect(const struct tensor_input *input, struct guard *guard)
{
    guard_add(guard, input->path);
    for (enum stack_file file = 0; file < STACK_FILES; file++) {
        if (tensor_input_has(input, file))
            guard_add(guard, tensor_input_path(input, file));
    }
}

enum imgpre_status tensor_input_refuse_shape(const struct tensor_input *input, const char *problem,
                                             struct imgpre_error *error)
{
    struct buffer shape = { 0 };

    tensor_shape_format(&shape, &input->file.shape);
    error_set(error, "%.400s: a tensor of %s %s", input->name, buffer_text(&shape), problem);
    buffer_free(&shape);
    return IMGPRE_ERR_SHAPE;
}
