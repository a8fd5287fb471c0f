#include "jobs/stack/files.h"

#include "base/path.h"

void stack_file_path(struct buffer *out, const char *path, enum stack_file file)
{
    buffer_printf(out, "%s%s", path, file == STACK_MANIFEST ? ".jsonl" : ".json");
}

void stack_array_path(struct buffer *out, const char *path, const char *name)
{
    buffer_printf(out, "%.*s.%s.npy", (int)(path_extension(path) - path), path, name);
}

enum imgpre_status stack_init(struct stack *stack, const char *path, enum tensor_format format,
                              struct imgpre_error *error)
{
    stack->is_stream = output_is_stream(path);
    stack->format = format;
    buffer_add_text(&stack->paths[STACK_TENSOR], path);
    for (enum stack_file file = STACK_MANIFEST; file < STACK_FILES; file++) {
        stack_file_path(&stack->paths[file], path, file);
        TRY(buffer_status(&stack->paths[file], error));
    }
    return buffer_status(&stack->paths[STACK_TENSOR], error);
}

enum imgpre_status stack_declare(struct stack *stack, const struct named_array *array,
                                 struct imgpre_error *error)
{
    int index = stack->arrays.count;

    TRY(array_set_add(&stack->arrays, array, error));
    if (index != STACK_TENSOR)
        stack_array_path(&stack->paths[index], stack_path(stack, STACK_TENSOR), array->name);
    return buffer_status(&stack->paths[index], error);
}

bool stack_has(const struct stack *stack, enum stack_file file)
{
    if (file == STACK_TENSOR)
        return true;
    if (stack->is_stream || stack->is_bare)
        return false;
    return file >= STACK_MANIFEST ||
           ((int)file < stack->arrays.count && stack->format != TENSOR_SAFETENSORS);
}

void stack_close(struct stack *stack)
{
    for (enum stack_file file = 0; file < STACK_FILES; file++) {
        output_discard(&stack->outputs[file]);
        buffer_free(&stack->paths[file]);
    }
    for (int array = 0; array < MAX_ARRAYS; array++) {
        output_discard(&stack->spools[array]);
        buffer_free(&stack->row_sizes[array]);
    }
    lock_release(&stack->lock);
}
