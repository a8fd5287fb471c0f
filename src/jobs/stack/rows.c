/*
 * Where a stack's rows go. Each array grows in a file of its own, behind room for its header.
 * For .safetensors all but the first are nameless spools, which join it once the counts are known.
 * A ragged array's rows lie end to end until then.
 */
#include "jobs/stack/rows.h"

#include <errno.h>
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

static enum imgpre_status open_spool(struct stack *stack, int array, struct imgpre_error *error)
{
    struct output *spool = &stack->spools[array];
    struct buffer path = { 0 };

    if (stack->is_stream)
        buffer_printf(&path, "%s/imgpre-spool", temporary_folder());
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
    if (!stack->is_stream)
        TRY(lock_take(&stack->lock, stack_path(stack, STACK_TENSOR), error));
    for (enum stack_file file = 0; file < STACK_FILES; file++)
        TRY(open_file(stack, file, error));
    return IMGPRE_OK;
}

/* Of one file. */
struct contents {
    enum tensor_format format;
    struct array_set arrays;
};

static struct contents contents_of(const struct stack *stack, const struct array_set *arrays,
                                   int first)
{
    if (first == STACK_TENSOR)
        return (struct contents){ stack->format, *arrays };
    return (struct contents){ TENSOR_NPY, { .count = 1, .at = { arrays->at[first] } } };
}

/* `likely` has the counts that the arrays will probably reach. */
static enum imgpre_status start_arrays(struct stack *stack, const struct array_set *likely,
                                       struct imgpre_error *error)
{
    for (int array = 0; array < stack->arrays.count; array++) {
        const struct contents contents = contents_of(stack, likely, array);
        struct tensor_layout layout = { 0 };

        if (stack_has(stack, (enum stack_file)array))
            TRY(tensor_layout_of(&layout, contents.format, &contents.arrays, error));
        stack->starts[array] = layout.starts[0];
        stack->ends[array] =
            layout.starts[0] + tensor_shape_bytes(&stack->arrays.at[array].shape, 0);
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

        if (array < 0) {
            array = stack->arrays.count;
            TRY(stack_declare(stack, &first->at[i], error));
            TRY(open_file(stack, (enum stack_file)array, error));
        }
        stack->arrays.at[array].shape = first->at[i].shape;
        stack->arrays.at[array].is_ragged = first->at[i].is_ragged && !stack_needs_order(stack);
    }

    struct array_set likely = stack->arrays;

    for (int array = 0; array < likely.count && stack->expected_results > results; array++) {
        int64_t *rows = &likely.at[array].shape.sizes[0];
        int64_t start = likely.at[array].offsets_of ? 1 : 0;
        int64_t all;

        if (!__builtin_mul_overflow((*rows - start) / results, stack->expected_results, &all))
            *rows = all + start;
    }
    array_set_empty(&stack->arrays);
    return start_arrays(stack, &likely, error);
}

/* Given the shape of the rows that the stack has just counted. */
static enum imgpre_status place_rows(struct stack *stack, int array,
                                     const struct tensor_shape *added, struct stack_place *place,
                                     struct imgpre_error *error)
{
    const struct named_array *whole = &stack->arrays.at[array];
    size_t row_size = tensor_shape_bytes(added, 1);

    /* The first of a result's offsets takes the place of the last one before it. */
    place->at[array].offset = stack->ends[array] - (whole->offsets_of ? row_size : 0);
    place->at[array].row = whole->shape.sizes[0] - added->sizes[0];
    place->at[array].row_size = row_size;
    stack->ends[array] = place->at[array].offset + tensor_shape_bytes(added, 0);

    for (int64_t row = 0; row < added->sizes[0] && whole->is_ragged; row++)
        buffer_add(&stack->row_sizes[array], &row_size, sizeof row_size);
    return buffer_status(&stack->row_sizes[array], error);
}

enum imgpre_status stack_add(struct stack *stack, const struct array_set *arrays, int64_t results,
                             struct stack_place *place, struct imgpre_error *error)
{
    *place = (struct stack_place){ .result = stack->results };
    if (results == 0)
        return IMGPRE_OK;
    if (stack->results == 0)
        TRY(take_shapes(stack, arrays, results, error));
    TRY(array_set_join(&stack->arrays, arrays, error));
    stack->results += results;
    for (int i = 0; i < arrays->count; i++)
        TRY(place_rows(stack, array_set_find(&stack->arrays, arrays->at[i].name),
                       &arrays->at[i].shape, place, error));
    return IMGPRE_OK;
}

static enum imgpre_status write_offsets(const struct output *output, uint64_t start, size_t count,
                                        const int64_t *offsets, int64_t base,
                                        struct imgpre_error *error)
{
    uint64_t moved[OFFSETS_AT_ONCE];

    for (size_t done = 0; done < count; done += OFFSETS_AT_ONCE) {
        size_t length = min_size(count - done, OFFSETS_AT_ONCE);

        memcpy(moved, offsets + done, length * sizeof *moved);
        for (size_t i = 0; i < length; i++)
            moved[i] += (uint64_t)base;
        TRY(output_write_at(output, moved, length * sizeof *moved, start + done * sizeof *moved,
                            error));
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
    uint64_t offset = place->at[array].offset + (uint64_t)first * place->at[array].row_size;
    size_t size = (size_t)count * place->at[array].row_size;

    if (counted >= 0)
        return write_offsets(seekable_output(stack, array), offset, (size_t)count, data,
                             place->at[counted].row, error);
    if (!stack_needs_order(stack))
        return output_share_at(seekable_output(stack, array), data, size, offset, error);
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

static size_t chunk_size(uint64_t left)
{
    return left < SOURCE_CHUNK ? (size_t)left : SOURCE_CHUNK;
}

/* The two may overlap. */
static enum imgpre_status move_bytes(const struct output *to, uint64_t start,
                                     const struct output *from, uint64_t old_start, uint64_t size,
                                     struct buffer *chunk, struct imgpre_error *error)
{
    if (to == from && start == old_start)
        return IMGPRE_OK;
    for (uint64_t done = 0; done < size; done += chunk->size) {
        size_t length = chunk_size(size - done);
        uint64_t at = start > old_start ? size - done - length : done;

        TRY(read_back(from, old_start + at, length, chunk, error));
        TRY(output_write_at(to, chunk->data, length, start + at, error));
    }
    return IMGPRE_OK;
}

static enum imgpre_status write_zeros(const struct output *to, uint64_t start, uint64_t size,
                                      struct buffer *chunk, struct imgpre_error *error)
{
    buffer_clear(chunk);
    if (size > 0 && !buffer_extend(chunk, chunk_size(size)))
        return fail_memory(error);
    for (uint64_t done = 0; done < size; done += chunk->size) {
        memset(chunk->data, 0, chunk->size);
        TRY(output_write_at(to, chunk->data, chunk_size(size - done), start + done, error));
    }
    return IMGPRE_OK;
}

/* From the last row back, so that none lands on one that has yet to move. */
static enum imgpre_status pad_ragged_rows(struct stack *stack, int array, struct buffer *chunk,
                                          struct imgpre_error *error)
{
    const struct output *output = seekable_output(stack, array);
    const size_t *sizes = stack->row_sizes[array].data;
    size_t longest = tensor_shape_bytes(&stack->arrays.at[array].shape, 1);
    uint64_t old_start = stack->ends[array];

    for (size_t row = stack->row_sizes[array].size / sizeof *sizes; row-- > 0;) {
        uint64_t start = stack->starts[array] + (uint64_t)row * longest;

        old_start -= sizes[row];
        TRY(move_bytes(output, start, output, old_start, sizes[row], chunk, error));
        TRY(write_zeros(output, start + sizes[row], longest - sizes[row], chunk, error));
    }
    return IMGPRE_OK;
}

static enum imgpre_status pour_spool(struct stack *stack, uint64_t size, struct buffer *chunk,
                                     struct imgpre_error *error)
{
    for (uint64_t done = 0; done < size; done += chunk->size) {
        TRY(read_back(&stack->spools[STACK_TENSOR], done, chunk_size(size - done), chunk, error));
        TRY(output_write(&stack->outputs[STACK_TENSOR], chunk->data, chunk->size, error));
    }
    return IMGPRE_OK;
}

/* The file of array `first`, which in a .safetensors file all the others follow. */
static enum imgpre_status finish_file(struct stack *stack, int first, struct buffer *scratch,
                                      struct imgpre_error *error)
{
    const struct output *output = seekable_output(stack, first);
    const struct contents contents = contents_of(stack, &stack->arrays, first);
    struct tensor_layout layout;

    TRY(tensor_layout_of(&layout, contents.format, &contents.arrays, error));
    for (int i = 0; i < layout.count; i++) {
        int array = first + i;

        TRY(pad_ragged_rows(stack, array, scratch, error));
        TRY(move_bytes(output, layout.starts[i], seekable_output(stack, array),
                       stack->starts[array], tensor_shape_bytes(&stack->arrays.at[array].shape, 0),
                       scratch, error));
        if (array != first)
            output_discard(&stack->spools[array]);
    }
    buffer_clear(scratch);
    TRY(tensor_header_write(scratch, contents.format, &contents.arrays, error));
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
    for (int array = 0; array < stack->arrays.count && !stack_needs_order(stack); array++) {
        if (stack_has(stack, (enum stack_file)array))
            TRY(finish_file(stack, array, scratch, error));
    }
    return IMGPRE_OK;
}

enum imgpre_status stack_finish_arrays(struct stack *stack, struct imgpre_error *error)
{
    struct buffer scratch = { 0 };
    enum imgpre_status status = finish_files(stack, &scratch, error);

    buffer_free(&scratch);
    return status;
}
