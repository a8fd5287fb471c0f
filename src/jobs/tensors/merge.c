#include "jobs/tensors/merge.h"

#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/hash.h"
#include "base/path.h"
#include "jobs/tensors/manifest_reader.h"
#include "jobs/tensors/stack_copy.h"

enum { MOST_GAPS_NAMED = 20 };

/* Such as val.part-00000-of-00002.labels.npy. */
static bool is_other_array(const char *path)
{
    const char *extension = path_extension(path);
    const char *name = extension;

    while (name > path && name[-1] != '.')
        name--;
    if (strcmp(extension, ".npy") != 0 || name == path ||
        name + strspn(name, ARRAY_NAME_CHARACTERS) != extension)
        return false;

    char sidecar[PATH_MAX];

    snprintf(sidecar, sizeof sidecar, "%s.json", path);
    return access(sidecar, F_OK) != 0;
}

/* A shell pattern for the parts matches these as well. */
static bool is_companion(const char *path)
{
    return path_ends_with(path, ".json") || path_ends_with(path, ".jsonl") || is_other_array(path);
}

static enum imgpre_status open_part(struct tensor_input *part, const char *path,
                                    struct imgpre_error *error)
{
    TRY(tensor_input_open(part, path, NULL, NULL, error));
    if (!tensor_input_is_stack(part))
        return fail(error, IMGPRE_ERR_DATA,
                    "%s: no .json stands beside it, so it is no finished part of a --part run",
                    part->name);
    if (part->sidecar.part.count == 0)
        return fail(error, IMGPRE_ERR_DATA, "%s: a whole tensor, not a part of a --part run",
                    part->name);
    return IMGPRE_OK;
}

/* NULL if the two are parts of one run. */
static const char *find_mismatch(const struct sidecar *a, const struct sidecar *b)
{
    if (a->part.count != b->part.count)
        return "they count different numbers of parts";
    if (strcmp(a->recipe, b->recipe) != 0)
        return "their recipes differ";
    if (a->fingerprint != b->fingerprint)
        return "a file that their recipe reads changed between them";
    if (!sidecars_share_classes(a, b))
        return "their classes differ";
    if (a->inputs != b->inputs)
        return "their lists of inputs differ, in names, order or labels";
    /* Parts of version 1.0 do not tell. */
    if (a->contents && b->contents && a->contents != b->contents)
        return "their inputs have the same names, but differ in their sizes or bytes";
    return NULL;
}

/* A part with no results has seen no image, and so has no size. */
static enum imgpre_status add_arrays(struct merge *merge, const struct tensor_input *part,
                                     struct imgpre_error *error)
{
    struct sidecar *whole = &merge->whole;

    if (part->sidecar.results == 0)
        return IMGPRE_OK;
    if (!merge->first_with_rows) {
        merge->first_with_rows = part->path;
        TRY(array_set_copy(&whole->arrays, &part->sidecar.arrays, &merge->model.arena, error));
        array_set_empty(&whole->arrays);
    }

    enum imgpre_status status = array_set_join(&whole->arrays, &part->sidecar.arrays, error);

    if (status != IMGPRE_OK)
        error_prefix(error, "%.300s does not fit %.300s", part->name, merge->first_with_rows);
    whole->shape = whole->arrays.at[0].shape;
    whole->results += part->sidecar.results;
    return status;
}

static enum imgpre_status check_match(const struct merge *merge, const struct tensor_input *part,
                                      struct imgpre_error *error)
{
    const char *mismatch = find_mismatch(&merge->model.sidecar, &part->sidecar);

    if (!mismatch)
        return IMGPRE_OK;
    return fail(error, IMGPRE_ERR_DATA, "%.400s and %.400s are not parts of one run: %s",
                merge->model.name, part->name, mismatch);
}

static enum imgpre_status note_part(struct merge *merge, const struct tensor_input *part,
                                    struct imgpre_error *error)
{
    int index = part->sidecar.part.index;

    TRY(check_match(merge, part, error));
    if (merge->paths[index])
        return fail(error, IMGPRE_ERR_DATA, "part %d is repeated: %.400s and %.400s", index,
                    merge->paths[index], part->name);
    TRY(add_arrays(merge, part, error));
    merge->paths[index] = part->path;
    merge->whole.items += part->sidecar.items;
    merge->whole.failed += part->sidecar.failed;
    merge->whole.has_record &= part->sidecar.has_record;
    /* Parts that were made from copies have stamps of their own. */
    if (part->sidecar.stamp != merge->model.sidecar.stamp)
        merge->whole.stamp += hash_next(part->sidecar.stamp, (uint64_t)index);
    tensor_input_protect(part, &merge->guard);
    return IMGPRE_OK;
}

static enum imgpre_status add_model(struct merge *merge, const char *path,
                                    struct imgpre_error *error)
{
    TRY(open_part(&merge->model, path, error));
    merge->count = merge->model.sidecar.part.count;
    merge->paths = (const char **)calloc((size_t)merge->count, sizeof *merge->paths);
    if (!merge->paths)
        return fail_memory(error);
    merge->whole = merge->model.sidecar;
    merge->whole.part = (struct part){ 0 };
    merge->whole.items = merge->whole.failed = 0;
    merge->whole.results = 0;
    return note_part(merge, &merge->model, error);
}

static enum imgpre_status add_part(struct merge *merge, const char *path,
                                   struct imgpre_error *error)
{
    struct tensor_input part;
    enum imgpre_status status = open_part(&part, path, error);

    if (status == IMGPRE_OK)
        status = note_part(merge, &part, error);
    tensor_input_close(&part);
    return status;
}

/* Names the missing parts as a job array takes them: "3,7-9". */
static enum imgpre_status check_complete(const struct merge *merge, struct imgpre_error *error)
{
    struct buffer list = { 0 };
    int missing = 0;
    int gaps = 0;

    for (int index = 0; index < merge->count; index++) {
        int first = index;

        if (merge->paths[index])
            continue;
        while (index + 1 < merge->count && !merge->paths[index + 1])
            index++;
        missing += index - first + 1;
        if (++gaps > MOST_GAPS_NAMED)
            continue;
        buffer_printf(&list, "%s%d", gaps > 1 ? "," : "", first);
        if (index > first)
            buffer_printf(&list, "-%d", index);
    }
    if (missing)
        error_set(error, "%s %s%s of %d %s missing; run %s again with --part K/%d --resume",
                  missing == 1 ? "part" : "parts", buffer_text(&list),
                  gaps > MOST_GAPS_NAMED ? " and more" : "", merge->count,
                  missing == 1 ? "is" : "are", missing == 1 ? "it" : "them", merge->count);
    buffer_free(&list);
    return missing ? IMGPRE_ERR_DATA : IMGPRE_OK;
}

enum imgpre_status merge_open(struct merge *merge, const char *const *inputs, size_t input_count,
                              struct imgpre_error *error)
{
    for (size_t i = 0; i < input_count; i++) {
        if (!is_companion(inputs[i]))
            TRY(merge->paths ? add_part(merge, inputs[i], error)
                             : add_model(merge, inputs[i], error));
    }
    if (!merge->paths)
        return fail(error, IMGPRE_ERR_ARGUMENT,
                    "name the parts' tensors, as in 'imgpre merge val.part-* -o val.npy'");
    TRY(check_complete(merge, error));
    if (!merge->first_with_rows)
        return fail(error, IMGPRE_ERR_DATA, "no part has a row: none of the inputs could be used");
    return IMGPRE_OK;
}

void merge_close(struct merge *merge)
{
    tensor_input_close(&merge->model);
    free((void *)merge->paths);
    guard_free(&merge->guard);
}

static enum imgpre_status copy_part(const struct merge *merge, int index, struct tensor_input *part,
                                    struct stack *stack, struct imgpre_error *error)
{
    struct stack_place place;

    TRY(open_part(part, merge->paths[index], error));
    TRY(check_match(merge, part, error));
    if (part->sidecar.part.index != index)
        return fail(error, IMGPRE_ERR_DATA, "%s: it changed during the merge", part->name);
    TRY(stack_adopt(stack, part, &part->sidecar.arrays, NULL, &place, error));
    return stack_copy_array(stack, &place, IMAGES_ARRAY, &part->file, part->name, error);
}

static enum imgpre_status fill_stack(struct merge *merge, struct stack *stack, unsigned flags,
                                     struct imgpre_error *error)
{
    stack->expected_results = merge->whole.results;
    TRY(stack_open(stack, flags, error));
    for (int index = 0; index < merge->count; index++) {
        struct tensor_input part;
        enum imgpre_status status = copy_part(merge, index, &part, stack, error);

        tensor_input_close(&part);
        TRY(status);
    }
    if (!array_sets_equal(&stack->arrays, &merge->whole.arrays))
        return fail(error, IMGPRE_ERR_DATA, "a part changed during the merge");
    return stack_publish(stack, &merge->whole, error);
}

static enum imgpre_status ignore_line(void *context, const struct manifest_entry *entry,
                                      struct imgpre_error *error)
{
    (void)context;
    (void)entry;
    (void)error;
    return IMGPRE_OK;
}

static bool has_manifest(const struct stack *stack)
{
    struct tensor_input tensor;
    struct imgpre_error error;
    bool is_whole = tensor_input_open(&tensor, stack_path(stack, STACK_TENSOR), NULL, NULL,
                                      &error) == IMGPRE_OK &&
                    manifest_read(&tensor, ignore_line, NULL, &error) == IMGPRE_OK;

    tensor_input_close(&tensor);
    return is_whole;
}

static enum imgpre_status find_earlier_merge(struct merge *merge, const struct stack *stack,
                                             struct imgpre_error *error)
{
    const char *path = stack_path(stack, STACK_SIDECAR);
    const struct sidecar *whole = &merge->whole;
    struct sidecar old;

    TRY(sidecar_read(&old, path, &merge->model.arena, error));
    if (!old.recipe)
        return IMGPRE_OK;
    TRY(sidecar_check_recipe(&old, whole, path, error));
    merge->was_complete = !find_mismatch(&old, whole) && old.stamp == whole->stamp &&
                          has_manifest(stack) && array_sets_equal(&old.arrays, &whole->arrays) &&
                          stack_is_complete(stack, &old);
    return IMGPRE_OK;
}

enum imgpre_status merge_write(struct merge *merge, const struct batch_options *options,
                               enum tensor_format format, const struct observer *observer,
                               struct imgpre_error *error)
{
    const char *output = options->output ? options->output : "-";
    struct stack stack = { 0 };
    enum imgpre_status status = stack_init(&stack, output, format, error);

    for (int i = 0; i < merge->whole.arrays.count && status == IMGPRE_OK; i++)
        status = stack_declare(&stack, &merge->whole.arrays.at[i], error);
    for (enum stack_file file = 0; file < STACK_FILES && status == IMGPRE_OK; file++) {
        if (stack_has(&stack, file))
            status = guard_check(&merge->guard, stack_path(&stack, file), error);
    }
    if (status == IMGPRE_OK && options->resume)
        status = find_earlier_merge(merge, &stack, error);

    bool has_work = status == IMGPRE_OK && !merge->was_complete;

    for (int index = 0; index < merge->count && has_work && options->dry_run; index++)
        observer->planned(observer->context, merge->paths[index], output);
    if (has_work && !options->dry_run)
        status = fill_stack(merge, &stack, options->sync ? OUTPUT_SYNC : 0, error);
    stack_close(&stack);
    return status;
}
