#include "jobs/stack/stack.h"

#include <errno.h>
#include <limits.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/path.h"
#include "io/file_id.h"

static const char *const namesake_extensions[] = { ".npy", ".raw", ".bin" };

enum { NAMESAKES = COUNT_OF(namesake_extensions) };

static int stem_length(const char *path)
{
    return (int)(path_extension(path) - path);
}

static bool has_file_for(const struct stack *stack, const char *name)
{
    int array = array_set_find(&stack->arrays, name);

    return array > 0 && stack_has(stack, (enum stack_file)array);
}

/* The sidecars of the other tensors of this stem, by extension; zero where there is none. */
struct namesakes {
    struct sidecar sidecars[NAMESAKES];
    struct arena arena;
};

static enum imgpre_status find_namesakes(const struct stack *stack, struct namesakes *found,
                                         struct imgpre_error *error)
{
    const char *own = stack_path(stack, STACK_TENSOR);

    for (int i = 0; i < NAMESAKES; i++) {
        char path[PATH_MAX];

        snprintf(path, sizeof path, "%.*s%s", stem_length(own), own, namesake_extensions[i]);
        if (!is_regular_file(path) || is_same_place(path, own))
            continue;
        snprintf(path, sizeof path, "%.*s%s.json", stem_length(own), own, namesake_extensions[i]);

        enum imgpre_status status = sidecar_read(&found->sidecars[i], path, &found->arena, error);

        if (status == IMGPRE_ERR_MEMORY)
            return status;
        if (status != IMGPRE_OK)
            found->sidecars[i] = (struct sidecar){ 0 };
    }
    return IMGPRE_OK;
}

/* An operator's recipe follows a bar, and leaves the other arrays as they were. */
static size_t chain_length(const char *recipe)
{
    const char *bar = strstr(recipe, " | ");

    return bar ? (size_t)(bar - recipe) : strlen(recipe);
}

static bool have_one_chain(const struct sidecar *a, const struct sidecar *b)
{
    size_t length = chain_length(a->recipe);

    return length == chain_length(b->recipe) && memcmp(a->recipe, b->recipe, length) == 0;
}

static enum imgpre_status check_namesake(const struct stack *stack, const struct sidecar *sidecar,
                                         const struct sidecar *other, const char *extension,
                                         struct imgpre_error *error)
{
    const char *own = stack_path(stack, STACK_TENSOR);

    for (int i = 1; i < other->arrays.count; i++) {
        const char *name = other->arrays.at[i].name;

        if (!has_file_for(stack, name))
            continue;
        /* Labels alone do not depend on the steps. */
        if (other->inputs == sidecar->inputs &&
            (strcmp(name, LABELS_ARRAY) == 0 || have_one_chain(other, sidecar)))
            continue;
        return fail(error, IMGPRE_ERR_ARGUMENT,
                    "%.400s holds the %s of %.*s%s, whose %s differ; remove that tensor, or choose "
                    "another name",
                    stack_path(stack, (enum stack_file)array_set_find(&stack->arrays, name)), name,
                    stem_length(own), own, extension,
                    other->inputs == sidecar->inputs ? "steps" : "items");
    }
    return IMGPRE_OK;
}

enum imgpre_status stack_protect_namesakes(const struct stack *stack, const struct sidecar *sidecar,
                                           struct imgpre_error *error)
{
    struct namesakes others = { 0 };

    if (!stack_has(stack, STACK_TENSOR + 1))
        return IMGPRE_OK;

    enum imgpre_status status = find_namesakes(stack, &others, error);

    for (int i = 0; i < NAMESAKES && status == IMGPRE_OK; i++)
        status = check_namesake(stack, sidecar, &others.sidecars[i], namesake_extensions[i], error);
    arena_free(&others.arena);
    return status;
}

static void remove_unused_arrays(const struct stack *stack, const struct sidecar *old,
                                 const struct namesakes *others)
{
    for (int array = 1; array < old->arrays.count; array++) {
        const char *name = old->arrays.at[array].name;
        bool is_used = has_file_for(stack, name);
        struct buffer path = { 0 };

        for (int i = 0; i < NAMESAKES; i++)
            is_used |= array_set_find(&others->sidecars[i].arrays, name) > 0;
        stack_array_path(&path, stack_path(stack, STACK_TENSOR), name);
        if (!is_used && !path.failed)
            unlink(buffer_text(&path));
        buffer_free(&path);
    }
}

/* What stood beside the tensor being replaced goes with it, or it would pass for the new one's. */
static enum imgpre_status retire_old_files(const struct stack *stack, struct namesakes *others,
                                           struct imgpre_error *error)
{
    const char *path = stack_path(stack, STACK_SIDECAR);
    struct sidecar old;

    TRY(find_namesakes(stack, others, error));

    enum imgpre_status status = sidecar_read(&old, path, &others->arena, error);
    bool is_ours = status == IMGPRE_OK && old.recipe;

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
    if (is_ours && stack->format != TENSOR_SAFETENSORS)
        remove_unused_arrays(stack, &old, others);
    return IMGPRE_OK;
}

static enum imgpre_status write_sidecar(struct stack *stack, const struct sidecar *sidecar,
                                        struct imgpre_error *error)
{
    struct buffer text = { 0 };

    sidecar_format(&text, sidecar);

    enum imgpre_status status = buffer_status(&text, error);

    if (status == IMGPRE_OK)
        status = output_write(&stack->outputs[STACK_SIDECAR], text.data, text.size, error);
    buffer_free(&text);
    return status;
}

enum imgpre_status stack_publish(struct stack *stack, struct sidecar *sidecar,
                                 struct imgpre_error *error)
{
    struct namesakes others = { 0 };

    if (stack->results == 0)
        array_set_empty(&stack->arrays);
    sidecar->shape = stack->arrays.at[STACK_TENSOR].shape;
    sidecar->arrays = stack->arrays;
    sidecar->results = stack->results;
    TRY(stack_protect_namesakes(stack, sidecar, error));
    TRY(stack_finish_arrays(stack, error));
    if (stack_has(stack, STACK_SIDECAR))
        TRY(write_sidecar(stack, sidecar, error));

    /* Everything is on disk before anything old is touched. */
    for (enum stack_file file = 0; file < STACK_FILES; file++)
        TRY(output_flush(&stack->outputs[file], error));

    enum imgpre_status status =
        stack->is_stream ? IMGPRE_OK : retire_old_files(stack, &others, error);

    arena_free(&others.arena);
    TRY(status);
    for (enum stack_file file = 0; file < STACK_FILES; file++)
        TRY(output_publish(&stack->outputs[file], error));
    return IMGPRE_OK;
}

static bool has_whole_file(const char *path, enum tensor_format format,
                           const struct array_set *arrays)
{
    struct tensor_layout layout;
    struct stat file;

    return tensor_layout_of(&layout, format, arrays, NULL) == IMGPRE_OK && stat(path, &file) == 0 &&
           (uint64_t)file.st_size == layout.size;
}

bool stack_is_complete(const struct stack *stack, const struct sidecar *sidecar)
{
    const char *tensor = stack_path(stack, STACK_TENSOR);
    const struct array_set *stored = &sidecar->arrays;
    bool is_complete = stored->count > 0 && has_whole_file(tensor, stack->format, stored) &&
                       access(stack_path(stack, STACK_MANIFEST), F_OK) == 0;

    for (int array = 1; array < stack->arrays.count && is_complete; array++) {
        const struct named_array *declared = &stack->arrays.at[array];
        int twin = array_set_find(stored, declared->name);

        is_complete = twin > 0 && stored->at[twin].shape.dtype == declared->shape.dtype;
    }
    for (int array = 1; array < stored->count && stack->format != TENSOR_SAFETENSORS; array++) {
        const struct array_set alone = { .count = 1, .at = { stored->at[array] } };
        struct buffer path = { 0 };

        stack_array_path(&path, tensor, alone.at[0].name);
        is_complete &= !path.failed && has_whole_file(buffer_text(&path), TENSOR_NPY, &alone);
        buffer_free(&path);
    }
    return is_complete;
}
