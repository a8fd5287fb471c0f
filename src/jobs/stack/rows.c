/*
 * Where a stack's rows go. Each array grows in a file of its own, behind room for its header.
 * For .safetensors all but the first are nameless spools, which join it once the counts are known.
 */
#include "jobs/stack/rows.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/size.h"

enum { OFFSETS_AT_ONCE = 512 };

bool stack_needs_order(const struct stack *stack)
{
    return stack->is_stream && stack->format == TENSOR_RAW;
}

static bool is_kept(const struct stack *stack, int array)
{
    return stack->format == TENSOR_SAFETENSORS || stack_has(stack, (enum stack_file)array);
}

static struct output *seekable_output(struct stack *stack, int array)
{
    return stack->spools[array].is_open ? &stack->spools[array] : &stack->outputs[array];
}

static uint64_t row_offset(const struct stack *stack, int array, int64_t row)
{
    struct tensor_shape shape;

    /* Not the count of rows, which stack_add may be changing in another thread. */
    shape.dtype = stack->arrays.at[array].shape.dtype;
    shape.rank = stack->arrays.at[array].shape.rank;
    shape.sizes[0] = row;
    for (int axis = 1; axis < shape.rank; axis++)
        shape.sizes[axis] = stack->arrays.at[array].shape.sizes[axis];
    return stack->starts[array] + tensor_shape_bytes(&shape, 0);
}

static enum imgpre_status open_spool(struct stack *stack, int array, struct imgpre_error *error)
{
    struct output *spool = &stack->spools[array];
    const char *folder = getenv("TMPDIR");
    struct buffer path = { 0 };

    if (stack->is_stream)
        buffer_printf(&path, "%s/imgpre-spool", folder && *folder ? folder : "/tmp");
    else
        buffer_add_text(&path, buffer_text(&stack->outputs[STACK_TENSOR].path));

    enum imgpre_status status = buffer_status(&path, error);

    if (status == IMGPRE_OK)
        status = output_open(spool, buffer_text(&path), OUTPUT_ITEM, error);
    /* It is never published, and with no name not even kill -9 can leave it behind. */
    if (status == IMGPRE_OK)
        unlink(buffer_text(&spool->temporary.path));
    buffer_free(&path);
    return status;
}

static enum imgpre_status open_file(struct stack *stack, enum stack_file file,
                                    struct imgpre_error *error)
{
    bool is_array = (int)file < stack->arrays.count;

    if (stack_has(stack, file))
        TRY(output_open(&stack->outputs[file], stack_path(stack, file), stack->output_flags,
                        error));
    if (!is_array || !is_kept(stack, (int)file) || stack_needs_order(stack))
        return IMGPRE_OK;
    if (stack->is_stream || !stack_has(stack, file))
        TRY(open_spool(stack, (int)file, error));
    return IMGPRE_OK;
}

enum imgpre_status stack_open(struct stack *stack, unsigned output_flags,
                              struct imgpre_error *error)
{
    stack->output_flags = output_flags;
    for (enum stack_file file = 0; file < STACK_FILES; file++)
        TRY(open_file(stack, file, error));
    return IMGPRE_OK;
}

static enum imgpre_status lay_out_file(const struct stack *stack, const struct array_set *arrays,
                                       int array, struct tensor_layout *layout,
                                       struct imgpre_error *error)
{
    if (array == STACK_TENSOR)
        return tensor_layout_of(layout, stack->format, arrays, error);
    return tensor_layout_of(layout, TENSOR_NPY,
                            &(struct array_set){ .count = 1, .at = { arrays->at[array] } }, error);
}

/* `likely` has the counts that the arrays will probably reach. */
static enum imgpre_status start_arrays(struct stack *stack, const struct array_set *likely,
                                       struct imgpre_error *error)
{
    for (int array = 0; array < stack->arrays.count; array++) {
        struct tensor_layout layout = { 0 };

        if (stack_has(stack, (enum stack_file)array))
            TRY(lay_out_file(stack, likely, array, &layout, error));
        stack->starts[array] = layout.starts[0];
        if (stack->arrays.at[array].offsets_of && is_kept(stack, array))
            TRY(output_write_at(seekable_output(stack, array), &(int64_t){ 0 }, sizeof(int64_t),
                                stack->starts[array], error));
    }
    return IMGPRE_OK;
}

static enum imgpre_status take_shapes(struct stack *stack, const struct array_set *first,
                                      int64_t results, struct imgpre_error *error)
{
    for (int i = 0; i < first->count; i++) {
        int array = array_set_find(&stack->arrays, first->at[i].name);

        if (array >= 0) {
            stack->arrays.at[array].shape = first->at[i].shape;
            continue;
        }
        TRY(stack_declare(stack, &first->at[i], error));
        TRY(open_file(stack, (enum stack_file)(stack->arrays.count - 1), error));
    }

    struct array_set likely = stack->arrays;

    for (int array = 0; array < likely.count && stack->expected_results > results; array++) {
        int64_t *rows = &likely.at[array].shape.sizes[0];
        int64_t start = likely.at[array].offsets_of ? 1 : 0;

        *rows = (*rows - start) / results * stack->expected_results + start;
    }
    array_set_empty(&stack->arrays);
    return start_arrays(stack, &likely, error);
}

enum imgpre_status stack_add(struct stack *stack, const struct array_set *arrays, int64_t results,
                             struct stack_place *place, struct imgpre_error *error)
{
    *place = (struct stack_place){ .result = stack->results };
    if (results == 0)
        return IMGPRE_OK;
    if (stack->results == 0)
        TRY(take_shapes(stack, arrays, results, error));

    for (int array = 0; array < stack->arrays.count; array++) {
        const struct named_array *so_far = &stack->arrays.at[array];

        place->rows[array] = so_far->shape.sizes[0] - (so_far->offsets_of ? 1 : 0);
    }
    TRY(array_set_join(&stack->arrays, arrays, error));
    stack->results += results;
    for (int array = 0; array < stack->arrays.count; array++)
        output_reserve(seekable_output(stack, array),
                       row_offset(stack, array, stack->arrays.at[array].shape.sizes[0]));
    return IMGPRE_OK;
}

static enum imgpre_status write_offsets(struct stack *stack, int array, int64_t row, size_t count,
                                        const int64_t *offsets, int64_t base,
                                        struct imgpre_error *error)
{
    uint64_t moved[OFFSETS_AT_ONCE];

    for (size_t done = 0; done < count; done += OFFSETS_AT_ONCE) {
        size_t length = min_size(count - done, OFFSETS_AT_ONCE);

        memcpy(moved, offsets + done, length * sizeof *moved);
        for (size_t i = 0; i < length; i++)
            moved[i] += (uint64_t)base;
        TRY(output_write_at(seekable_output(stack, array), moved, length * sizeof *moved,
                            row_offset(stack, array, row + (int64_t)done), error));
    }
    return IMGPRE_OK;
}

enum imgpre_status stack_write(struct stack *stack, const struct stack_place *place,
                               const char *name, int64_t first, int64_t count, const void *data,
                               struct imgpre_error *error)
{
    int array = array_set_find(&stack->arrays, name);

    if (array < 0 || !is_kept(stack, array) || count == 0)
        return IMGPRE_OK;

    const char *offsets_of = stack->arrays.at[array].offsets_of;
    int counted = offsets_of ? array_set_find(&stack->arrays, offsets_of) : -1;
    int64_t row = place->rows[array] + first;
    uint64_t offset = row_offset(stack, array, row);
    size_t size = (size_t)(row_offset(stack, array, row + count) - offset);

    if (counted >= 0)
        return write_offsets(stack, array, row, (size_t)count, data, place->rows[counted], error);
    if (!stack_needs_order(stack))
        return output_write_at(seekable_output(stack, array), data, size, offset, error);
    TRY(output_write(&stack->outputs[STACK_TENSOR], data, size, error));
    return output_flush(&stack->outputs[STACK_TENSOR], error);
}

static enum imgpre_status read_back(const struct output *from, uint64_t offset, size_t size,
                                    struct buffer *chunk, struct imgpre_error *error)
{
    buffer_clear(chunk);
    if (!buffer_extend(chunk, size))
        return fail_memory(error);

    ssize_t count = pread(from->sink.fd, chunk->data, size, (off_t)offset);

    return count == (ssize_t)size ? IMGPRE_OK : output_fail(from, count < 0 ? errno : EIO, error);
}

/* To `start` in the tensor's file, which may be where it lies now. */
static enum imgpre_status move_array(struct stack *stack, int array, uint64_t start,
                                     struct buffer *chunk, struct imgpre_error *error)
{
    uint64_t old_start = stack->starts[array];
    uint64_t size = row_offset(stack, array, stack->arrays.at[array].shape.sizes[0]) - old_start;

    if (array == STACK_TENSOR && start == old_start)
        return IMGPRE_OK;
    for (uint64_t done = 0; done < size; done += chunk->size) {
        size_t length = size - done < SOURCE_CHUNK ? (size_t)(size - done) : SOURCE_CHUNK;
        uint64_t at = start > old_start ? size - done - length : done;

        TRY(read_back(seekable_output(stack, array), old_start + at, length, chunk, error));
        TRY(output_write_at(seekable_output(stack, STACK_TENSOR), chunk->data, length, start + at,
                            error));
    }
    return IMGPRE_OK;
}

static enum imgpre_status pour_spool(struct stack *stack, uint64_t size, struct buffer *chunk,
                                     struct imgpre_error *error)
{
    for (uint64_t done = 0; done < size; done += chunk->size) {
        size_t length = size - done < SOURCE_CHUNK ? (size_t)(size - done) : SOURCE_CHUNK;

        TRY(read_back(&stack->spools[STACK_TENSOR], done, length, chunk, error));
        TRY(output_write(&stack->outputs[STACK_TENSOR], chunk->data, length, error));
    }
    return IMGPRE_OK;
}

static enum imgpre_status finish_tensor(struct stack *stack, struct buffer *scratch,
                                        struct imgpre_error *error)
{
    const struct output *output = seekable_output(stack, STACK_TENSOR);
    struct tensor_layout layout;

    if (stack_needs_order(stack))
        return IMGPRE_OK;
    TRY(tensor_layout_of(&layout, stack->format, &stack->arrays, error));
    for (int array = 0; array < layout.count; array++) {
        TRY(move_array(stack, array, layout.starts[array], scratch, error));
        if (array != STACK_TENSOR)
            output_discard(&stack->spools[array]);
    }
    buffer_clear(scratch);
    TRY(tensor_header_write(scratch, stack->format, &stack->arrays, error));
    TRY(output_write_at(output, scratch->data, scratch->size, 0, error));
    if (ftruncate(output->sink.fd, (off_t)layout.size) != 0)
        return output_fail(output, errno, error);
    return stack->is_stream ? pour_spool(stack, layout.size, scratch, error) : IMGPRE_OK;
}

static enum imgpre_status finish_files(struct stack *stack, struct buffer *scratch,
                                       struct imgpre_error *error)
{
    if (stack->results == 0)
        TRY(start_arrays(stack, &stack->arrays, error));
    for (int array = 1; array < stack->arrays.count; array++) {
        const struct array_set alone = { .count = 1, .at = { stack->arrays.at[array] } };

        if (!stack_has(stack, (enum stack_file)array))
            continue;
        buffer_clear(scratch);
        TRY(tensor_header_write(scratch, TENSOR_NPY, &alone, error));
        TRY(output_write_at(&stack->outputs[array], scratch->data, scratch->size, 0, error));
    }
    return finish_tensor(stack, scratch, error);
}

enum imgpre_status stack_finish_arrays(struct stack *stack, struct imgpre_error *error)
{
    struct buffer scratch = { 0 };
    enum imgpre_status status = finish_files(stack, &scratch, error);

    buffer_free(&scratch);
    return status;
}
