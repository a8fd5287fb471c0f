#include "jobs/stack/stack.h"

#include <errno.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/dtype.h"
#include "base/path.h"
#include "io/file_id.h"

struct tensor_shape stack_shape(const struct imgpre_result *result, int64_t rows)
{
    if (result->format == IMGPRE_NCHW)
        return (struct tensor_shape){ result->dtype,
                                      4,
                                      { rows, result->channels, result->height, result->width } };
    return (struct tensor_shape){ result->dtype,
                                  4,
                                  { rows, result->height, result->width, result->channels } };
}

bool tensor_shapes_equal(const struct tensor_shape *a, const struct tensor_shape *b)
{
    return a->dtype == b->dtype && a->rank == b->rank &&
           memcmp(a->sizes, b->sizes, (size_t)a->rank * sizeof *a->sizes) == 0;
}

void stack_file_path(struct buffer *out, const char *path, enum stack_file file)
{
    static const char *const endings[STACK_FILES] = { "", ".labels.npy", ".jsonl", ".json" };

    buffer_add(out, path,
               file == STACK_LABELS ? (size_t)(path_extension(path) - path) : strlen(path));
    buffer_add_text(out, endings[file]);
}

enum imgpre_status stack_name(struct stack *stack, const char *path, enum tensor_format format,
                              bool has_labels, struct imgpre_error *error)
{
    stack->is_stream = output_is_stream(path);
    stack->has_labels = has_labels;
    stack->header.format = format;
    stack->header.has_labels = has_labels && format == TENSOR_SAFETENSORS;

    for (enum stack_file file = 0; file < STACK_FILES; file++) {
        stack_file_path(&stack->paths[file], path, file);
        TRY(buffer_status(&stack->paths[file], error));
    }
    return IMGPRE_OK;
}

bool stack_has(const struct stack *stack, enum stack_file file)
{
    if (file == STACK_LABELS && (!stack->has_labels || stack->header.has_labels))
        return false;
    return file == STACK_TENSOR || !(stack->is_stream || stack->is_bare);
}

bool stack_needs_order(const struct stack *stack)
{
    return stack->is_stream && stack->header.format == TENSOR_RAW;
}

/* Another tensor whose labels are in the same file. */
struct namesake {
    const char *extension; /* NULL if there is none */
    uint64_t inputs;
};

static int stem_length(const char *path)
{
    return (int)(path_extension(path) - path);
}

static enum imgpre_status find_namesake(const struct stack *stack, struct namesake *found,
                                        struct imgpre_error *error)
{
    static const char *const extensions[] = { ".npy", ".raw", ".bin" };
    const char *own = stack_path(stack, STACK_TENSOR);

    *found = (struct namesake){ 0 };
    for (size_t i = 0; i < COUNT_OF(extensions); i++) {
        char path[PATH_MAX];
        struct arena arena = { 0 };
        struct sidecar other;

        snprintf(path, sizeof path, "%.*s%s", stem_length(own), own, extensions[i]);
        if (!is_regular_file(path) || is_same_place(path, own))
            continue;
        snprintf(path, sizeof path, "%.*s%s.json", stem_length(own), own, extensions[i]);

        enum imgpre_status status = sidecar_read(&other, path, &arena, error);

        if (status == IMGPRE_OK && other.recipe && other.has_labels)
            *found = (struct namesake){ extensions[i], other.inputs };
        arena_free(&arena);
        if (status == IMGPRE_ERR_MEMORY)
            return status;
    }
    return IMGPRE_OK;
}

enum imgpre_status stack_protect_labels(const struct stack *stack, uint64_t inputs,
                                        struct imgpre_error *error)
{
    const char *own = stack_path(stack, STACK_TENSOR);
    struct namesake other;

    TRY(find_namesake(stack, &other, error));
    if (!other.extension || other.inputs == inputs)
        return IMGPRE_OK;
    return fail(error, IMGPRE_ERR_ARGUMENT,
                "%.400s holds the labels of %.*s%s, whose items differ; remove that tensor, or "
                "choose another name",
                stack_path(stack, STACK_LABELS), stem_length(own), own, other.extension);
}

static enum imgpre_status open_spool(struct stack *stack, struct imgpre_error *error)
{
    const char *folder = getenv("TMPDIR");
    struct buffer path = { 0 };

    buffer_printf(&path, "%s/imgpre-spool", folder && *folder ? folder : "/tmp");

    enum imgpre_status status = buffer_status(&path, error);

    if (status == IMGPRE_OK)
        status = output_open(&stack->spool, buffer_text(&path), OUTPUT_ITEM, error);
    /* It is never published, and with no name not even kill -9 can leave it behind. */
    if (status == IMGPRE_OK)
        unlink(buffer_text(&stack->spool.temporary.path));
    buffer_free(&path);
    return status;
}

enum imgpre_status stack_open(struct stack *stack, unsigned output_flags,
                              struct imgpre_error *error)
{
    for (enum stack_file file = 0; file < STACK_FILES; file++) {
        if (stack_has(stack, file))
            TRY(output_open(&stack->outputs[file], stack_path(stack, file), output_flags, error));
    }
    return stack->is_stream && !stack_needs_order(stack) ? open_spool(stack, error) : IMGPRE_OK;
}

static enum imgpre_status measure_header(const struct tensor_header *header, size_t *size,
                                         struct imgpre_error *error)
{
    struct buffer bytes = { 0 };
    enum imgpre_status status = tensor_header_format(&bytes, header, error);

    *size = bytes.size;
    buffer_free(&bytes);
    return status;
}

enum imgpre_status stack_set_shape(struct stack *stack, const struct tensor_shape *shape,
                                   struct imgpre_error *error)
{
    stack->header.shape = *shape;
    stack->header.shape.sizes[0] = 0;
    stack->row_size = size_mul(tensor_shape_count(shape, 1), dtype_size(shape->dtype));
    return measure_header(&stack->header, &stack->header_size, error);
}

static uint64_t row_offset(const struct stack *stack, int64_t row)
{
    return stack->header_size + (uint64_t)row * stack->row_size;
}

static struct output *seekable_output(struct stack *stack)
{
    return stack->spool.is_open ? &stack->spool : &stack->outputs[STACK_TENSOR];
}

int64_t stack_add_rows(struct stack *stack, int64_t count, const int64_t *labels)
{
    int64_t first = stack->header.shape.sizes[0];

    if (stack->has_labels && count > 0)
        buffer_add(&stack->labels, labels, (size_t)count * sizeof *labels);
    stack->header.shape.sizes[0] += count;
    output_reserve(seekable_output(stack), row_offset(stack, first + count));
    return first;
}

int64_t stack_add_row(struct stack *stack, int64_t label)
{
    return stack_add_rows(stack, 1, &label);
}

enum imgpre_status stack_write_rows(struct stack *stack, int64_t first, int64_t count,
                                    const void *data, struct imgpre_error *error)
{
    size_t size = (size_t)count * stack->row_size;

    if (!stack_needs_order(stack))
        return output_write_at(seekable_output(stack), data, size, row_offset(stack, first), error);
    TRY(output_write(&stack->outputs[STACK_TENSOR], data, size, error));
    return output_flush(&stack->outputs[STACK_TENSOR], error);
}

static enum imgpre_status copy_spool(struct stack *stack, struct buffer *scratch,
                                     struct imgpre_error *error)
{
    buffer_clear(scratch);

    void *chunk = buffer_extend(scratch, SOURCE_CHUNK);

    if (!chunk)
        return fail_memory(error);
    for (;;) {
        ssize_t count = read(stack->spool.sink.fd, chunk, SOURCE_CHUNK);

        if (count <= 0)
            return count == 0 ? IMGPRE_OK : output_fail(&stack->spool, errno, error);
        TRY(output_write(&stack->outputs[STACK_TENSOR], chunk, (size_t)count, error));
    }
}

static enum imgpre_status finish_tensor(struct stack *stack, struct buffer *scratch,
                                        struct imgpre_error *error)
{
    const struct output *output = seekable_output(stack);

    TRY(buffer_status(&stack->labels, error));
    TRY(tensor_header_format(scratch, &stack->header, error));
    TRY(output_write_at(output, scratch->data, scratch->size, 0, error));
    if (stack->header.has_labels)
        TRY(output_write_at(output, stack->labels.data, stack->labels.size,
                            row_offset(stack, stack->header.shape.sizes[0]), error));
    return stack->spool.is_open ? copy_spool(stack, scratch, error) : IMGPRE_OK;
}

static enum imgpre_status write_companions(struct stack *stack, const struct sidecar *sidecar,
                                           struct buffer *scratch, struct imgpre_error *error)
{
    const struct tensor_header labels = {
        .format = TENSOR_NPY, .shape = { IMGPRE_I64, 1, { stack->header.shape.sizes[0] } }
    };

    if (stack_has(stack, STACK_LABELS)) {
        buffer_clear(scratch);
        TRY(tensor_header_format(scratch, &labels, error));
        TRY(output_write(&stack->outputs[STACK_LABELS], scratch->data, scratch->size, error));
        TRY(output_write(&stack->outputs[STACK_LABELS], stack->labels.data, stack->labels.size,
                         error));
    }
    buffer_clear(scratch);
    sidecar_format(scratch, sidecar);
    TRY(buffer_status(scratch, error));
    return output_write(&stack->outputs[STACK_SIDECAR], scratch->data, scratch->size, error);
}

/* What stood beside the tensor being replaced goes with it, or it would pass for the new one's. */
static enum imgpre_status retire_old_files(const struct stack *stack, struct imgpre_error *error)
{
    const char *path = stack_path(stack, STACK_SIDECAR);
    struct arena arena = { 0 };
    struct namesake other;
    struct sidecar old;

    TRY(find_namesake(stack, &other, error));

    enum imgpre_status status = sidecar_read(&old, path, &arena, error);
    bool is_ours = status == IMGPRE_OK && old.recipe;

    arena_free(&arena);
    if (status == IMGPRE_ERR_MEMORY)
        return status;
    if (stack->is_bare && !is_ours)
        return IMGPRE_OK;
    if (!stack->is_bare)
        path = buffer_text(&stack->outputs[STACK_SIDECAR].path);
    if (unlink(path) != 0 && errno != ENOENT)
        return fail_errno(error, errno, path);
    if (stack->is_bare)
        unlink(stack_path(stack, STACK_MANIFEST));
    if (is_ours && old.has_labels && !other.extension && !stack_has(stack, STACK_LABELS) &&
        stack->header.format != TENSOR_SAFETENSORS)
        unlink(stack_path(stack, STACK_LABELS));
    return IMGPRE_OK;
}

enum imgpre_status stack_publish(struct stack *stack, struct sidecar *sidecar,
                                 struct imgpre_error *error)
{
    struct buffer scratch = { 0 };

    if (stack_has(stack, STACK_LABELS))
        TRY(stack_protect_labels(stack, sidecar->inputs, error));

    enum imgpre_status status = finish_tensor(stack, &scratch, error);

    sidecar->shape = stack->header.shape;
    if (status == IMGPRE_OK && stack_has(stack, STACK_SIDECAR))
        status = write_companions(stack, sidecar, &scratch, error);
    buffer_free(&scratch);
    TRY(status);

    /* Everything is on disk before anything old is touched. */
    for (enum stack_file file = 0; file < STACK_FILES; file++)
        TRY(output_flush(&stack->outputs[file], error));
    if (!stack->is_stream)
        TRY(retire_old_files(stack, error));
    for (enum stack_file file = 0; file < STACK_FILES; file++)
        TRY(output_publish(&stack->outputs[file], error));
    return IMGPRE_OK;
}

bool stack_is_complete(const struct stack *stack, const struct sidecar *sidecar)
{
    struct tensor_header header = stack->header;
    struct stat tensor;
    size_t size;

    header.shape = sidecar->shape;
    if (header.shape.rank == 0 || measure_header(&header, &size, NULL) != IMGPRE_OK ||
        stat(stack_path(stack, STACK_TENSOR), &tensor) != 0)
        return false;
    size = size_add(size,
                    size_mul(tensor_shape_count(&header.shape, 0), dtype_size(header.shape.dtype)));
    if (header.has_labels)
        size = size_add(size, size_mul((size_t)header.shape.sizes[0], sizeof(int64_t)));
    for (enum stack_file file = 0; file < STACK_FILES; file++) {
        if (stack_has(stack, file) && access(stack_path(stack, file), F_OK) != 0)
            return false;
    }
    return (uint64_t)tensor.st_size == size;
}

void stack_close(struct stack *stack)
{
    for (enum stack_file file = 0; file < STACK_FILES; file++) {
        output_discard(&stack->outputs[file]);
        buffer_free(&stack->paths[file]);
    }
    output_discard(&stack->spool);
    buffer_free(&stack->labels);
}
