/* The former entry points, for a stack of images and labels alone. */
#include "jobs/stack/stack.h"

enum imgpre_status stack_name(struct stack *stack, const char *path, enum tensor_format format,
                              bool has_labels, struct imgpre_error *error)
{
    const struct named_array labels = { .name = LABELS_ARRAY, .shape = { IMGPRE_I64, 1, { 0 } } };

    TRY(stack_init(stack, path, format, error));
    TRY(stack_declare(stack, &(struct named_array){ .name = IMAGES_ARRAY }, error));
    return has_labels ? stack_declare(stack, &labels, error) : IMGPRE_OK;
}

enum imgpre_status stack_protect_labels(const struct stack *stack, uint64_t inputs,
                                        struct imgpre_error *error)
{
    return stack_protect_namesakes(stack, &(struct sidecar){ .recipe = "", .inputs = inputs },
                                   error);
}

enum imgpre_status stack_set_shape(struct stack *stack, const struct tensor_shape *shape,
                                   struct imgpre_error *error)
{
    (void)error;
    stack->arrays.at[0].shape = *shape;
    return IMGPRE_OK;
}

int64_t stack_add_row(struct stack *stack, int64_t label)
{
    struct array_set arrays = stack->arrays;
    struct stack_place place = { 0 };

    for (int i = 0; i < arrays.count; i++)
        arrays.at[i].shape.sizes[0] = 1;

    enum imgpre_status status = stack_add(stack, &arrays, 1, &place, NULL);

    if (status == IMGPRE_OK && arrays.count > 1)
        status = stack_write(stack, &place, LABELS_ARRAY, 0, 1, &label, NULL);
    if (status != IMGPRE_OK)
        stack->late_status = status;
    return place.result;
}

enum imgpre_status stack_write_rows(struct stack *stack, int64_t first, int64_t count,
                                    const void *data, struct imgpre_error *error)
{
    if (stack->late_status != IMGPRE_OK)
        return fail(error, stack->late_status, "cannot write %s", stack_path(stack, STACK_TENSOR));

    struct stack_place place = { 0 };

    place.at[0].offset = stack->starts[0];
    place.at[0].row_size = tensor_shape_bytes(&stack->arrays.at[0].shape, 1);
    return stack_write(stack, &place, IMAGES_ARRAY, first, count, data, error);
}
