#include "tensor/files/arrays.h"

#include <inttypes.h>
#include <string.h>

#include "base/dtype.h"
#include "base/size.h"

size_t tensor_shape_count(const struct tensor_shape *shape, int first_axis)
{
    size_t count = 1;

    for (int axis = first_axis; axis < shape->rank; axis++) {
        uint64_t size = (uint64_t)shape->sizes[axis];

        count = size_mul(count, size < SIZE_MAX ? (size_t)size : SIZE_MAX);
    }
    return count;
}

size_t tensor_shape_bytes(const struct tensor_shape *shape, int first_axis)
{
    return size_mul(tensor_shape_count(shape, first_axis), dtype_size(shape->dtype));
}

bool tensor_shapes_equal(const struct tensor_shape *a, const struct tensor_shape *b)
{
    return a->dtype == b->dtype && a->rank == b->rank &&
           memcmp(a->sizes, b->sizes, (size_t)a->rank * sizeof *a->sizes) == 0;
}

void tensor_shape_format(struct buffer *out, const struct tensor_shape *shape)
{
    if (shape->rank == 0)
        buffer_add_text(out, "scalar");
    for (int axis = 0; axis < shape->rank; axis++)
        buffer_printf(out, "%s%" PRId64, axis > 0 ? "x" : "", shape->sizes[axis]);
}

int array_set_find(const struct array_set *set, const char *name)
{
    for (int i = 0; i < set->count; i++) {
        if (strcmp(set->at[i].name, name) == 0)
            return i;
    }
    return -1;
}

enum imgpre_status array_set_add(struct array_set *set, const struct named_array *array,
                                 struct imgpre_error *error)
{
    if (array_set_find(set, array->name) >= 0)
        return fail(error, IMGPRE_ERR_ARGUMENT, "two arrays would both be named '%s'", array->name);
    if (set->count == MAX_ARRAYS)
        return fail(error, IMGPRE_ERR_LIMIT, "past the limit of %d arrays", MAX_ARRAYS);
    set->at[set->count++] = *array;
    return IMGPRE_OK;
}

static bool keep_name(const char **name, struct arena *arena)
{
    return !*name || (*name = arena_text(arena, *name, strlen(*name))) != NULL;
}

enum imgpre_status array_set_copy(struct array_set *copy, const struct array_set *set,
                                  struct arena *arena, struct imgpre_error *error)
{
    *copy = *set;
    for (int i = 0; i < copy->count; i++) {
        if (!keep_name(&copy->at[i].name, arena) || !keep_name(&copy->at[i].offsets_of, arena))
            return fail_memory(error);
    }
    return IMGPRE_OK;
}

void array_set_empty(struct array_set *set)
{
    for (int i = 0; i < set->count; i++)
        set->at[i].shape.sizes[0] = set->at[i].offsets_of ? 1 : 0;
}

bool array_sets_equal(const struct array_set *a, const struct array_set *b)
{
    for (int i = 0; i < a->count; i++) {
        int twin = array_set_find(b, a->at[i].name);

        if (twin < 0 || !tensor_shapes_equal(&a->at[i].shape, &b->at[twin].shape))
            return false;
    }
    return a->count == b->count;
}

static enum imgpre_status check_rows_alike(const struct named_array *array, struct tensor_shape own,
                                           struct imgpre_error *error)
{
    struct tensor_shape earlier = array->shape;
    struct buffer text = { 0 };

    earlier.sizes[0] = own.sizes[0] = 1;
    if (array->is_ragged)
        earlier.sizes[1] = own.sizes[1];
    if (tensor_shapes_equal(&earlier, &own))
        return IMGPRE_OK;

    tensor_shape_format(&text, &earlier);
    buffer_printf(&text, " %s but it has ", dtype_name(earlier.dtype));
    tensor_shape_format(&text, &own);
    error_set(error, "those before it have %s of %s %s, and a tensor needs one size and dtype",
              array->name, buffer_text(&text), dtype_name(own.dtype));
    buffer_free(&text);
    return IMGPRE_ERR_SHAPE;
}

enum imgpre_status array_set_join(struct array_set *set, const struct array_set *more,
                                  struct imgpre_error *error)
{
    int64_t totals[MAX_ARRAYS];

    for (int i = 0; i < more->count; i++) {
        if (array_set_find(set, more->at[i].name) < 0)
            return fail(error, IMGPRE_ERR_SHAPE, "it has %s, unlike those before it",
                        more->at[i].name);
    }
    for (int i = 0; i < set->count; i++) {
        const struct named_array *array = &set->at[i];
        int twin = array_set_find(more, array->name);

        if (twin < 0)
            return fail(error, IMGPRE_ERR_SHAPE, "it has no %s, unlike those before it",
                        array->name);
        TRY(check_rows_alike(array, more->at[twin].shape, error));

        /* The end of the earlier offsets is the start of the new ones. */
        int64_t rows = more->at[twin].shape.sizes[0] - (array->offsets_of ? 1 : 0);

        if (__builtin_add_overflow(array->shape.sizes[0], rows, &totals[i]))
            return fail(error, IMGPRE_ERR_LIMIT, "no tensor has that many %s", array->name);
    }
    for (int i = 0; i < set->count; i++) {
        int64_t *sizes = set->at[i].shape.sizes;
        const int64_t *added = more->at[array_set_find(more, set->at[i].name)].shape.sizes;

        sizes[0] = totals[i];
        if (set->at[i].is_ragged && added[1] > sizes[1])
            sizes[1] = added[1];
    }
    return IMGPRE_OK;
}
